package bench;

import static bench.Table.format;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Measures what the diagnosis costs: that which is always on, and {@code --check}. */
final class Diagnosis {
  private static final String[] CHOICE = {
    "rows=ping-pong,isend,bcast,allreduce,alltoallv,iallreduce",
    "storages=double,direct",
    "sizes=small,middle,large"
  };

  /** From this size on, the checks are to take less time than the call. */
  private static final String MIDDLE = "-Dbench.middleBytes=" + (64 << 10);

  private Diagnosis() {}

  static Table alwaysOn(Jobs jobs) throws IOException {
    Table table = new Table("What every call does for the diagnosis", List.of("Call", "ns"));
    for (String line : jobs.engineBench("always_on")) {
      if (line.startsWith("cost\t")) {
        table.add(List.of(line.split("\t")).subList(1, 3));
      }
    }
    return table;
  }

  /** The jobs with and without the checks each have C's loops to compare with. */
  static Table check(Jobs jobs, Mpi mpi, Jdk jdk) throws IOException {
    List<Case> cases = new Options(CHOICE).cases(Api.OPENMPI);
    String baseline = "baseline=" + jobs.compileLoops(mpi);
    Results results = new Results();
    for (String checks : List.of("false", "true")) {
      List<String> arguments =
          List.of(
              "-Dmpi4j.check=" + checks,
              MIDDLE,
              "bench.Rank",
              baseline,
              CHOICE[0],
              CHOICE[1],
              CHOICE[2]);
      results.add(
          checks, cases, jobs.java(mpi, jdk, Api.OPENMPI, Jobs.jar(Api.OPENMPI), arguments));
    }
    List<String> head =
        List.of("Row", "Storage", "64 B, us more", "64 KiB, times as long", "2 MiB, times as long");
    Table table = new Table("What --check costs, on " + mpi.title, head);
    for (Case first : cases.stream().filter(one -> one.size() == Size.SMALL).toList()) {
      List<String> cells = new ArrayList<>(List.of(first.row().title(), first.storage().title));
      for (Size size : Size.USUAL) {
        Case one = new Case(first.row(), first.storage(), size);
        Figure without = results.columns.get("false").get(one);
        Figure with = results.columns.get("true").get(one);
        double cost =
            size == Size.SMALL
                ? (with.added() - without.added()) / 1e3
                : with.ratio() / without.ratio();
        cells.add(format("%.2f", cost));
      }
      table.add(cells);
    }
    return table;
  }
}
