package bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Starts the benchmark's processes, each under a time limit. Gradle's properties say where things
 * are.
 */
final class Jobs {
  static final Path OUTPUT = Path.of(property("output"));

  private static final String TIME_LIMIT_SECONDS = "120";

  private Jobs() {}

  static String property(String name) {
    return System.getProperty("bench." + name, "");
  }

  /** Builds the C loops against an MPI, as a library and as a program. */
  static void compile(String mpi) throws IOException {
    Path launcher = Path.of(property("launcher." + mpi));
    Path include = Path.of(System.getProperty("java.home"), "include");
    List<String> command =
        new ArrayList<>(
            List.of(
                launcher
                    .resolveSibling(
                        launcher.getFileName().toString().replaceFirst("mpiexec|mpirun", "mpicc"))
                    .toString(),
                "-O2",
                "-fPIC",
                "-Wl,-rpath," + launcher.resolveSibling("../lib"),
                "-I" + include,
                "-I" + include.resolve("linux"),
                property("c") + "/baseline.c",
                property("c") + "/heat.c",
                "-o",
                program(mpi)));
    run(command, Map.of());
    command.set(command.size() - 1, program(mpi) + ".so");
    command.add("-shared");
    run(command, Map.of());
  }

  static List<String> c(String mpi, Map<String, String> environment, List<String> arguments)
      throws IOException {
    List<String> command = launcher(mpi);
    command.add(program(mpi));
    command.addAll(arguments);
    return run(command, environment);
  }

  /** Runs sections of {@code Rank} with the calls of an API on a jar. */
  static List<String> java(
      String mpi, String jdk, String api, String jar, String sections, String... flags)
      throws IOException {
    List<String> command = launcher(mpi);
    command.addAll(
        List.of(
            jdk + "/bin/java",
            "--enable-native-access=ALL-UNNAMED",
            "-Dbench.baseline=" + program(mpi) + ".so"));
    command.addAll(List.of(flags));
    command.addAll(List.of("-cp", jar + ":" + property("classes." + api), "bench.Rank", sections));
    return run(command, Map.of());
  }

  /** MPJ Express runs its ranks as threads. Debian's starts only with log4j beside its jars. */
  static List<String> mpj(Path installed, Path log4j) throws IOException {
    Path home = OUTPUT.resolve("mpj");
    for (String folder : List.of("lib", "conf")) {
      Path copy = Files.createDirectories(home.resolve(folder));
      try (Stream<Path> files = Files.list(installed.resolve(folder))) {
        for (Path file :
            Stream.concat(files, Stream.of(log4j)).filter(Files::isRegularFile).toList()) {
          Files.copy(file, copy.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
        }
      }
    }
    String java = System.getProperty("java.home") + "/bin/java";
    String starter = home.resolve("lib/starter.jar").toString();
    return run(
        List.of(
            java,
            "-jar",
            starter,
            "-np",
            "2",
            "-cp",
            property("classes.mpijava"),
            "bench.Rank",
            "arrays"),
        Map.of("MPJ_HOME", home.toString()));
  }

  private static String program(String mpi) {
    return OUTPUT.resolve("baseline-" + mpi).toString();
  }

  /** Open MPI binds each of two ranks to a core unasked, and MPICH is told to. */
  private static List<String> launcher(String mpi) {
    List<String> command = new ArrayList<>(List.of(property("launcher." + mpi), "-n", "2"));
    command.addAll(
        mpi.equals("openmpi")
            ? List.of("--allow-run-as-root", "--mca", "btl", "self,vader")
            : List.of("-bind-to", "core", "-genv", "UCX_TLS", "self,sm"));
    return command;
  }

  private static List<String> run(List<String> command, Map<String, String> environment)
      throws IOException {
    List<String> limited = new ArrayList<>(List.of("timeout", TIME_LIMIT_SECONDS));
    limited.addAll(command);
    ProcessBuilder builder = new ProcessBuilder(limited).redirectErrorStream(true);
    builder.environment().putAll(environment);
    Process process = builder.start();
    process.getOutputStream().close();
    List<String> lines = process.inputReader().lines().toList();
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(String.join(" ", command) + " failed:\n" + String.join("\n", lines));
    }
    return lines;
  }
}
