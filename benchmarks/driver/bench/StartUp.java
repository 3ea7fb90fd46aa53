package bench;

import static bench.Stopwatch.median;
import static bench.Table.format;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Times empty jobs from start to exit. They take turns. */
final class StartUp {
  private static final int REPEATS = 9;

  private interface Job {
    void run() throws IOException;
  }

  private StartUp() {}

  static Table measure(Jobs jobs, Mpi mpi, Jdk jdk, List<Api> apis) throws IOException {
    Path program = jobs.compileEmpty(mpi);
    Map<String, Job> kinds = new LinkedHashMap<>();
    kinds.put("C", () -> jobs.c(mpi, program));
    for (Api api : apis) {
      Path jar = Jobs.jar(api);
      kinds.put(
          jar.getFileName().toString(),
          () -> jobs.java(mpi, jdk, api, jar, List.of("bench.Empty")));
      kinds.put(
          jar.getFileName() + " under mpi4j run", () -> jobs.command(mpi, jdk, api, "bench.Empty"));
    }
    double[][] millis = new double[kinds.size()][REPEATS];
    for (int i = 0; i < REPEATS; i++) {
      int kind = 0;
      for (Job job : kinds.values()) {
        long start = System.nanoTime();
        job.run();
        millis[kind++][i] = (System.nanoTime() - start) / 1e6;
      }
    }
    Table table =
        new Table("An empty job on " + mpi.title, List.of("Program", "ms", "ms more than C"));
    int kind = 0;
    for (String name : kinds.keySet()) {
      double time = median(millis[kind++]);
      table.add(List.of(name, format("%.0f", time), format("%.0f", time - median(millis[0]))));
    }
    return table;
  }
}
