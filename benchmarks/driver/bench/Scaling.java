package bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Shows how what we add to a collective grows. It is counted, since the ranks share the cores. */
final class Scaling {
  private Scaling() {}

  static Table measure(Jobs jobs, Jdk jdk) throws IOException {
    Path counter = jobs.compileCounter();
    Map<String, List<String>> rows = new LinkedHashMap<>();
    List<String> head = new ArrayList<>(List.of("Collective"));
    for (int ranks : List.of(4, 8, 16)) {
      head.add(ranks + " ranks");
      List<String> arguments = List.of("-Xint", "bench.Counted", counter.toString());
      for (String line : jobs.preloaded(counter, ranks, jdk, arguments)) {
        String[] fields = line.split("\t");
        if (fields[0].equals("count")) {
          rows.computeIfAbsent(fields[1], name -> new ArrayList<>(List.of(name))).add(fields[2]);
        }
      }
    }
    Table table =
        new Table("The busiest rank's transfers, and the root's instructions outside them", head);
    rows.values().forEach(table::add);
    return table;
  }
}
