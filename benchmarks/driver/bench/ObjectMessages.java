package bench;

import static bench.Table.format;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Sets the rows of objects that were measured beside mpi4py's time for the like. */
final class ObjectMessages {
  private ObjectMessages() {}

  static Table againstMpi4py(Jobs jobs, Results results) throws IOException {
    List<String> head = new ArrayList<>(List.of("Row", "mpi4py, Open MPI"));
    head.addAll(results.ours);
    Table table = new Table("Microseconds for one message of objects", head);
    List<Case> cases = results.cases(one -> one.row().loop.startsWith("object"));
    if (cases.isEmpty() || !Jobs.hasMpi4py()) {
      return table;
    }
    List<String> lines = jobs.python("objects.py", List.of());
    for (Case one : cases) {
      String start = "time\t" + one.row().name() + "\t";
      List<String> cells = new ArrayList<>(List.of(one.row().name()));
      cells.add(
          lines.stream()
              .filter(line -> line.startsWith(start))
              .map(line -> format("%,.1f", Double.parseDouble(line.substring(start.length()))))
              .findAny()
              .orElse(""));
      for (String column : results.ours) {
        Figure figure = results.columns.get(column).get(one);
        cells.add(figure == null ? "" : format("%,.1f", figure.java() / 1e3));
      }
      table.add(cells);
    }
    return table;
  }
}
