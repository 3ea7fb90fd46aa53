package bench;

import static bench.Stopwatch.median;
import static bench.Table.format;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Measures what holds for a whole process, by separate jobs that take turns. */
final class Processes {
  private static final int REPEATS = 5;
  private static final Map<String, String> OUR_SETTING =
      Map.of("OMPI_MCA_pml_ob1_max_rdma_per_request", "0");

  private Processes() {}

  static Table startUp(Jobs jobs, List<Mpi> mpis, Jdk jdk, List<Api> apis) throws IOException {
    Table table =
        new Table(
            "Start-up",
            List.of(
                "Jar", "MPI", "C's MPI_Init, ms", "From main until Init returns, ms", "Added, ms"));
    for (Mpi mpi : mpis) {
      Path program = jobs.compileProgram(mpi);
      double[] inC = new double[REPEATS];
      double[][] inJava = new double[Api.values().length][REPEATS];
      for (int i = 0; i < REPEATS; i++) {
        inC[i] = times(jobs.c(mpi, program, Map.of(), List.of()))[0];
        for (Api api : apis) {
          inJava[api.ordinal()][i] =
              times(jobs.java(mpi, jdk, api, Jobs.jar(api), List.of("bench.Init")))[0];
        }
      }
      for (Api api : apis) {
        double c = median(inC) / 1e6;
        double java = median(inJava[api.ordinal()]) / 1e6;
        table.add(
            List.of(
                Jobs.jar(api).getFileName().toString(),
                mpi.title,
                format("%.0f", c),
                format("%.0f", java),
                format("%.0f", java - c)));
      }
    }
    return table;
  }

  static Table setting(Jobs jobs) throws IOException {
    Path program = jobs.compileProgram(Mpi.OPENMPI);
    Size[] sizes = Size.values();
    List<String> bytes = Arrays.stream(sizes).map(size -> Integer.toString(size.bytes)).toList();
    double[][] without = new double[sizes.length][REPEATS];
    double[][] with = new double[sizes.length][REPEATS];
    for (int i = 0; i < REPEATS; i++) {
      double[] plain = times(jobs.c(Mpi.OPENMPI, program, Map.of(), bytes));
      double[] set = times(jobs.c(Mpi.OPENMPI, program, OUR_SETTING, bytes));
      // The first time is that of Init.
      for (int size = 0; size < sizes.length; size++) {
        without[size][i] = plain[size + 1];
        with[size][i] = set[size + 1];
      }
    }
    Table table =
        new Table(
            "C with and without our setting of Open MPI",
            List.of("Ping-pong", "Without, us", "With, us", "Ratio"));
    for (int size = 0; size < sizes.length; size++) {
      table.add(
          List.of(
              sizes[size].title,
              format("%,.2f", median(without[size]) / 1e3),
              format("%,.2f", median(with[size]) / 1e3),
              format("%.2f", median(with[size]) / median(without[size]))));
    }
    return table;
  }

  private static double[] times(List<String> lines) {
    return lines.stream()
        .filter(line -> line.startsWith("time "))
        .mapToDouble(line -> Double.parseDouble(line.substring("time ".length())))
        .toArray();
  }
}
