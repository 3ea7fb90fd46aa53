package bench;

import static bench.Table.format;

import java.io.IOException;
import java.util.List;

/** Measures typed calls against the same written by hand, and records against mpi4py's. */
final class TypedCalls {
  private static final String RECORDS = "100000";
  private static final String ROUNDS = "101";

  private TypedCalls() {}

  static Table measure(Jobs jobs, Mpi mpi, Jdk jdk) throws IOException {
    List<String> head = List.of("Call", "Typed, us", "Against", "Its us", "Ratio");
    Table table = new Table("Typed calls, on " + mpi.title + " and JDK " + jdk.version(), head);
    List<String> arguments = List.of("bench.TypedRank", ROUNDS, RECORDS);
    for (String[] call : rows(jobs.java(mpi, jdk, Api.OPENMPI, Jobs.jar(Api.OPENMPI), arguments))) {
      Figure figure = Figure.parse(call[1]);
      table.add(cells(call[0], "By hand", figure));
      if (call[0].endsWith("records") && mpi == Mpi.OPENMPI && Jobs.hasMpi4py()) {
        for (String[] way : rows(jobs.python("exchange.py", List.of(RECORDS, ROUNDS)))) {
          table.add(cells(call[0], way[0], figure.against(Double.parseDouble(way[1]))));
        }
      }
    }
    return table;
  }

  /** Returns the lines that have a name and a result. */
  private static List<String[]> rows(List<String> lines) {
    return lines.stream().map(line -> line.split("\t")).filter(it -> it.length == 2).toList();
  }

  private static List<String> cells(String call, String other, Figure figure) {
    return List.of(
        call,
        format("%.2f", figure.java() / 1e3),
        other,
        format("%.2f", figure.c() / 1e3),
        format("%.2f", figure.ratio()));
  }
}
