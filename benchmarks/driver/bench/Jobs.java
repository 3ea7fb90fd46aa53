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

  private static final Path MPJ = Path.of("/usr/share/mpj");
  private static final Path LOG4J = Path.of("/usr/share/java/log4j-1.2.jar");
  private static final Path MPI4PY = Path.of("/usr/lib/python3/dist-packages/mpi4py");
  private static final Map<String, String> LOOPBACK =
      Map.of("OMPI_MCA_oob_tcp_if_include", "lo", "HYDRA_IFACE", "lo");

  private final int limitSeconds;

  Jobs(int rounds) {
    limitSeconds = 120 + 4 * rounds;
  }

  static String property(String name) {
    return System.getProperty("bench." + name, "");
  }

  static Path jar(Api api) {
    return Path.of(property("jar." + Options.name(api)));
  }

  /** Builds the library of C's loops against an MPI, and returns its path. */
  Path compileLoops(Mpi mpi) throws IOException {
    List<String> sources = List.of("jni.c", "loops.c", "heat.c");
    return compileLibrary(mpi, "loops-" + Options.name(mpi), sources, "hidden");
  }

  Path compileCounter() throws IOException {
    return compileLibrary(Mpi.OPENMPI, "count", List.of("count.c"), "default");
  }

  Path compileEmpty(Mpi mpi) throws IOException {
    return compile(mpi, "empty-" + Options.name(mpi), List.of("empty.c"));
  }

  private Path compileLibrary(Mpi mpi, String name, List<String> sources, String visibility)
      throws IOException {
    Path include = Path.of(System.getProperty("java.home"), "include");
    return compile(
        mpi,
        name + ".so",
        sources,
        "-shared",
        "-fPIC",
        "-fvisibility=" + visibility,
        "-I" + include,
        "-I" + include.resolve("linux"));
  }

  private Path compile(Mpi mpi, String name, List<String> sources, String... flags)
      throws IOException {
    List<String> command = new ArrayList<>(List.of(mpi.compiler().toString(), "-O2"));
    command.add("-Wl,-rpath," + mpi.launcher().resolveSibling("../lib"));
    command.addAll(List.of(flags));
    sources.forEach(source -> command.add(property("c") + "/" + source));
    command.addAll(List.of("-o", OUTPUT.resolve(name).toString()));
    run(command, Map.of());
    return OUTPUT.resolve(name);
  }

  void c(Mpi mpi, Path program) throws IOException {
    List<String> command = mpi.command();
    command.add(program.toString());
    run(command, Map.of());
  }

  /** Runs an API's classes on a jar. The arguments are further flags, a main class and its own. */
  List<String> java(Mpi mpi, Jdk jdk, Api api, Path jar, List<String> arguments)
      throws IOException {
    return java(mpi.command(), jdk, api, jar, arguments);
  }

  private List<String> java(List<String> command, Jdk jdk, Api api, Path jar, List<String> words)
      throws IOException {
    command.addAll(List.of(jdk.home() + "/bin/java", "--enable-native-access=ALL-UNNAMED"));
    command.addAll(List.of("-cp", jar + ":" + property("classes." + Options.name(api))));
    command.addAll(words);
    return run(command, Map.of());
  }

  /** Runs the mpiJava API's classes on any number of Open MPI's ranks, with a library preloaded. */
  List<String> preloaded(Path library, int ranks, Jdk jdk, List<String> arguments)
      throws IOException {
    List<String> command = Mpi.OPENMPI.command(ranks);
    command.addAll(List.of("--oversubscribe", "-x", "LD_PRELOAD=" + library));
    return java(command, jdk, Api.MPIJAVA, jar(Api.MPIJAVA), arguments);
  }

  /** Runs a main class under {@code mpi4j run}. */
  void command(Mpi mpi, Jdk jdk, Api api, String main) throws IOException {
    List<String> command = new ArrayList<>(List.of(property("mpi4j"), "run", "-n", "2"));
    command.addAll(List.of("--launcher", mpi.launcher().toString(), "--api", Options.name(api)));
    command.addAll(List.of("-cp", property("classes." + Options.name(api)), main));
    run(
        command,
        Map.of(
            "JAVA_HOME",
            jdk.home().toString(),
            "OMPI_MCA_btl",
            "self,vader",
            "UCX_TLS",
            "self,sm"));
  }

  /** Returns whether Debian's mpi4py is installed, which is built on Open MPI. */
  static boolean hasMpi4py() {
    return Mpi.OPENMPI.isInstalled() && Files.isDirectory(MPI4PY);
  }

  /** Runs a script of the folder {@code python} on Open MPI. */
  List<String> python(String script, List<String> arguments) throws IOException {
    List<String> command = Mpi.OPENMPI.command();
    command.addAll(List.of("/usr/bin/python3", property("python") + "/" + script));
    command.addAll(arguments);
    return run(command, Map.of());
  }

  /** Builds and runs a benchmark of the engine alone. */
  List<String> engineBench(String name) throws IOException {
    return run(List.of(property("testEngine"), "--release", "--quiet", "--bench", name), Map.of());
  }

  static boolean hasMpj() {
    return Files.isDirectory(MPJ) && Files.exists(LOG4J);
  }

  /** MPJ Express runs its ranks as threads. Debian's starts only with log4j beside its jars. */
  List<String> mpj(List<String> arguments) throws IOException {
    Path home = OUTPUT.resolve("mpj");
    for (String folder : List.of("lib", "conf")) {
      Path copy = Files.createDirectories(home.resolve(folder));
      try (Stream<Path> files = Files.list(MPJ.resolve(folder))) {
        for (Path file :
            Stream.concat(files, Stream.of(LOG4J)).filter(Files::isRegularFile).toList()) {
          Files.copy(file, copy.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
        }
      }
    }
    List<String> command = new ArrayList<>();
    command.add(System.getProperty("java.home") + "/bin/java");
    command.addAll(List.of("-jar", home.resolve("lib/starter.jar").toString(), "-np", "2"));
    command.addAll(List.of("-cp", property("classes.mpijava")));
    command.addAll(arguments);
    return run(command, Map.of("MPJ_HOME", home.toString()));
  }

  private List<String> run(List<String> command, Map<String, String> environment)
      throws IOException {
    List<String> limited = new ArrayList<>(List.of("timeout", Integer.toString(limitSeconds)));
    limited.addAll(command);
    ProcessBuilder builder = new ProcessBuilder(limited).redirectErrorStream(true);
    builder.environment().putAll(LOOPBACK);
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
