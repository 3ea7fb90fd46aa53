package bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Runs every benchmark job, and writes the tables and plots. */
public final class Bench {
  private static final List<String> MPIS = List.of("openmpi", "mpich");
  private static final Map<String, String> NAMES = Map.of("openmpi", "Open MPI", "mpich", "MPICH");
  private static final String SECTIONS = "arrays,direct,rate,column,kernels,objects,noise";
  private static final List<String> COUNTS = List.of("1", "128", "8192", "131072", "2097152");
  private static final int REPEATS = 5;
  private static final int SMALL_COUNT = 128;
  private static final int FIRST_JDK_THAT_PINS_REGIONS = 22;

  private final Results results = new Results();
  private final List<String> mpis =
      MPIS.stream().filter(mpi -> !Jobs.property("launcher." + mpi).isEmpty()).toList();
  private final List<String> jdks = List.of(Jobs.property("jdks").split(","));

  private Bench() {}

  /** Takes no arguments. */
  public static void main(String[] args) throws IOException {
    Files.createDirectories(Jobs.OUTPUT);
    new Bench().run();
  }

  private void run() throws IOException {
    for (String mpi : mpis) {
      Jobs.compile(mpi);
      for (String jdk : mpi.equals(mpis.get(0)) ? jdks : jdks.subList(0, 1)) {
        ours(mpi, jdk, "mpijava");
        ours(mpi, jdk, "openmpi");
      }
    }
    others();
    String report =
        "Time over the baseline's: the median of the rounds, and half of the range between their"
            + " quartiles.\n"
            + section("Arrays", results.table(List.of("array")))
            + section(
                "Small arrays in nanoseconds: the job's own baseline, and what Java adds",
                results.costs(row -> row.storage().equals("array") && row.count() <= SMALL_COUNT))
            + section("Direct buffers", results.table(List.of("direct")))
            + section(
                "Arrays with another thread alive, under G1", results.table(List.of("threads")))
            + section(
                "Arrays that must be copied, against C with one copy on each side",
                results.table(List.of("copied")))
            + section(
                "Kernels, objects and a whole program",
                results.table(List.of("kernel", "objects", "program", "C")))
            + section("Start-up", startUp())
            + (mpis.contains("openmpi")
                ? section("C with and without our setting of Open MPI", setting())
                : "");
    Files.writeString(Jobs.OUTPUT.resolve("results.md"), report);
    for (String title : List.of("Ping-pong", "Allreduce")) {
      Files.writeString(
          Jobs.OUTPUT.resolve(title.toLowerCase(Locale.ROOT) + ".svg"),
          Plot.of(results, title, "array"));
    }
    System.out.println(report + "\nThe tables and plots are in " + Jobs.OUTPUT);
  }

  private static String section(String title, String table) {
    return "\n### " + title + "\n\n" + table;
  }

  private static String jarName(String api) {
    return Path.of(Jobs.property("jar." + api)).getFileName().toString();
  }

  private void ours(String mpi, String jdk, String api) throws IOException {
    int version = version(jdk);
    String column = jarName(api) + ", JDK " + version + ", " + NAMES.get(mpi);
    String jar = Jobs.property("jar." + api);
    System.err.println("Measuring " + column);
    // The last section starts a thread, which turns pinning off under a bound rank's collector.
    results.add(
        column,
        Jobs.java(
            mpi, jdk, api, jar, SECTIONS + (api.equals("mpijava") ? ",heat" : "") + ",copied"));
    if (version >= FIRST_JDK_THAT_PINS_REGIONS) {
      results.add(column, Jobs.java(mpi, jdk, api, jar, "threads", "-XX:+UseG1GC"));
    }
  }

  private void others() throws IOException {
    String other = Jobs.property("other");
    if (!other.isEmpty()) {
      System.err.println("Measuring " + other);
      results.add(
          "Other mpi.jar", Jobs.java(mpis.get(0), jdks.get(0), "openmpi", other, "arrays,direct"));
    }
    Path mpj = Path.of("/usr/share/mpj");
    Path log4j = Path.of("/usr/share/java/log4j-1.2.jar");
    if (Files.isDirectory(mpj) && Files.exists(log4j)) {
      System.err.println("Measuring MPJ Express");
      List<String> lines = Jobs.mpj(mpj, log4j);
      // Its launcher reports success whatever happens.
      List<String> causes = lines.stream().filter(line -> line.startsWith("Caused by")).toList();
      causes.forEach(System.err::println);
      if (causes.isEmpty()) {
        results.add("MPJ Express", lines);
        results.rebase("MPJ Express", results.columns.iterator().next());
      }
    }
    if (!results.columns.contains("MPJ Express")) {
      System.err.println(
          "MPJ Express is left out: Debian's libmpj-java is missing, or its run failed");
    }
  }

  private static int version(String jdk) throws IOException {
    return Integer.parseInt(
        Files.readString(Path.of(jdk, "release"))
            .replaceAll("(?s).*JAVA_VERSION=\"(\\d+).*", "$1"));
  }

  private String startUp() throws IOException {
    StringBuilder table =
        new StringBuilder(
            "| Jar | MPI | C's MPI_Init, ms | From main until Init returns, ms | Added, ms |\n"
                + "|---|---|---|---|---|\n");
    for (String mpi : mpis) {
      double[][] times = new double[3][REPEATS];
      List<String> apis = List.of("mpijava", "openmpi");
      for (int i = 0; i < REPEATS; i++) {
        times[2][i] = times(Jobs.c(mpi, Map.of(), List.of()))[0];
        for (int api = 0; api < apis.size(); api++) {
          times[api][i] =
              times(
                  Jobs.java(
                      mpi,
                      jdks.get(0),
                      apis.get(api),
                      Jobs.property("jar." + apis.get(api)),
                      "start"))[0];
        }
      }
      for (int api = 0; api < apis.size(); api++) {
        double c = median(times[2]) / 1e6;
        double java = median(times[api]) / 1e6;
        table.append(
            String.format(
                Locale.ROOT,
                "| %s | %s | %.0f | %.0f | %.0f |%n",
                jarName(apis.get(api)),
                NAMES.get(mpi),
                c,
                java,
                java - c));
      }
    }
    return table.toString();
  }

  /** A setting holds for a whole process, so these jobs take turns. */
  private String setting() throws IOException {
    double[][][] times = new double[2][COUNTS.size()][REPEATS];
    for (int i = 0; i < 2 * REPEATS; i++) {
      double[] job =
          times(
              Jobs.c(
                  "openmpi",
                  i % 2 == 0 ? Map.of() : Map.of("OMPI_MCA_pml_ob1_max_rdma_per_request", "0"),
                  COUNTS));
      for (int size = 0; size < COUNTS.size(); size++) {
        times[i % 2][size][i / 2] = job[size + 1];
      }
    }
    StringBuilder table =
        new StringBuilder("| Ping-pong | Without, us | With, us | Ratio |\n|---|---|---|---|\n");
    for (int size = 0; size < COUNTS.size(); size++) {
      double without = median(times[0][size]) / 1e3;
      double with = median(times[1][size]) / 1e3;
      String name = new Results.Row("", "", Integer.parseInt(COUNTS.get(size))).size();
      table.append(
          String.format(
              Locale.ROOT, "| %s | %,.2f | %,.2f | %.2f |%n", name, without, with, with / without));
    }
    return table.toString();
  }

  private static double[] times(List<String> lines) {
    return lines.stream()
        .filter(line -> line.startsWith("time "))
        .mapToDouble(line -> Double.parseDouble(line.substring("time ".length())))
        .toArray();
  }

  private static double median(double[] values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }
}
