package mpi4j.launcher;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import mpi4j.internal.Settings;
import mpi4j.internal.loader.DebuggedRank;
import mpi4j.internal.loader.Mpiexec;
import mpi4j.internal.loader.RankEnvironment;

/**
 * A job as the user asks for it, and the command that starts it.
 *
 * <p>A rank is {@code sh -c 'java ...'}. The MPI launcher thus sees one opaque word, where it would
 * split the program's arguments at a colon, take some for its own and, in Open MPI 4, rewrite those
 * of a program named java. And the JVM calls the program's own main, with no wrapper around.
 */
final class Launch {
  private static final Set<String> JVM_OPTIONS_WITH_VALUE =
      Set.of(
          "-p",
          "--module-path",
          "--upgrade-module-path",
          "--add-modules",
          "--limit-modules",
          "--add-reads",
          "--add-exports",
          "--add-opens",
          "--patch-module",
          "--enable-native-access",
          "--source");

  // What the launchers tell a rank, as words of the shell.
  private static final String RANK = '"' + RankEnvironment.RANK + '"';
  private static final String RANKS_ON_HOST =
      "${OMPI_COMM_WORLD_LOCAL_SIZE:-${MPI_LOCALNRANKS:-1}}";

  /** nproc would answer with OpenMP's settings. */
  private static final String CORES_OF_HOST = "$(unset OMP_NUM_THREADS OMP_THREAD_LIMIT; nproc)";

  private static final String CORES = " -XX:ActiveProcessorCount=";

  /** Open MPI believes the slots that it is given, and would spin on a host with fewer cores. */
  private static final String YIELD_IF_CROWDED =
      "[ $share -gt 0 ] || export OMPI_MCA_mpi_yield_when_idle=${OMPI_MCA_mpi_yield_when_idle:-1};"
          + " ";

  /**
   * Hydra (MPICH 4.0) overlooks a rank that fails before Init, and leaves the others waiting in
   * theirs. This tells it in its own protocol. Only bash can write to a descriptor above 9.
   */
  private static final String ABORT_HYDRA_JOB =
      "{ status=$?; [ -z \"$PMI_FD\" ] ||"
          + " bash -c \"echo cmd=abort exitcode=$status >&$PMI_FD\" 2>/dev/null; exit $status; }";

  /**
   * Hydra kills every rank outright once it sees that one has died of a signal. So the shell must
   * outlive a signal that ends the job, or the JVMs' shutdown hooks would be cut short.
   */
  private static final String OUTLIVE_SIGNALS = "trap : TERM INT; ";

  /** Zero until the user gives a number. */
  int ranks;

  /** Null to detect it. */
  ApiJar api;

  /** Null to leave the hosts to the MPI launcher. */
  Machines machines;

  /** If not null, main gets the rank, the number of ranks and this in front of its arguments. */
  String mpjDevice;

  /** Whether the working folder is on the class path also when the user gives one. */
  boolean searchesFolder;

  final List<String> launcherOptions = new ArrayList<>();
  final List<String> arguments = new ArrayList<>();

  private final List<String> jvmOptions = new ArrayList<>();

  /** The ranks' system properties. This JVM has those of {@code JAVA_TOOL_OPTIONS} too. */
  private final Properties properties = new Properties(System.getProperties());

  private String userClassPath = System.getenv("CLASSPATH");
  private Path folder = Path.of("").toAbsolutePath();
  private boolean namesJar;
  private boolean prints;
  private boolean runs = true;
  private Program program;
  private DebuggedRank debugged;

  /** Reads an option that all commands have. Those that it does not know are the JVM's. */
  void readOption(String option, Words words) {
    switch (option) {
      case "-n", "-np", "--np" -> ranks = Words.count(option, words.valueOf(option));
      case "-cp", "-classpath", "--class-path" -> userClassPath = words.valueOf(option);
      case "-wdir", "--wdir" -> folder = existingFolder(words.valueOf(option));
      case "-jar" -> namesJar = true;
      case "-v", "--verbose" -> prints = true;
      case "--dry-run" -> runs = false;
      default -> {
        if (option.matches("(--class-path|-Djava\\.class\\.path)=.*")) {
          userClassPath = option.substring(option.indexOf('=') + 1);
        } else if (option.startsWith("-D")) {
          readProperty(option);
        } else if (JVM_OPTIONS_WITH_VALUE.contains(option)) {
          jvmOptions.addAll(List.of(option, words.valueOf(option)));
        } else {
          jvmOptions.add(option);
        }
      }
    }
  }

  private void readProperty(String option) {
    String[] parts = option.substring("-D".length()).split("=", 2);
    String value = parts.length == 2 ? parts[1] : "";
    properties.setProperty(parts[0], value);
    if (parts[0].equals(Mpiexec.PROPERTY)) {
      System.setProperty(Mpiexec.PROPERTY, value);
    } else if (parts[0].equals(DebuggedRank.PROPERTY)) {
      debug("-D" + DebuggedRank.PROPERTY, value);
    }
    jvmOptions.add(option);
  }

  /** Reads the value of an option that names the rank to debug. */
  void debug(String option, String value) {
    try {
      debugged = DebuggedRank.parse(option, value);
    } catch (IllegalArgumentException e) {
      throw new UsageException(e.getMessage());
    }
  }

  /** Reads the program, and its arguments to the end of the line. */
  void readProgram(Words words) throws IOException {
    String name = words.next("the program to run");
    program = namesJar ? Program.ofJar(name, folder) : Program.named(name, folder);
    arguments.addAll(words.rest());
  }

  /** Runs the job, and returns its exit status. */
  int run() throws IOException, InterruptedException {
    String objection = Settings.objection(properties);
    if (objection != null) {
      throw new UsageException(objection);
    }
    ranks = ranks > 0 ? ranks : Scheduler.defaultRanks();
    if (debugged != null && debugged.rank() >= ranks) {
      throw new UsageException(
          "there is no rank " + debugged.rank() + " to debug: the last is " + (ranks - 1));
    }
    List<String> command = command(Settings.launcher());
    if (!runs) {
      System.out.println(Shell.join(command));
      return 0;
    }
    if (debugged != null && staysOnThisHost()) {
      debugged.ensurePortIsFree();
    }
    if (prints) {
      System.err.println(Shell.join(command));
    }
    return Child.run(command, folder);
  }

  private List<String> command(Mpiexec mpiexec) throws IOException {
    List<String> command = mpiexec.command(ranks);
    if (machines != null) {
      command.addAll(mpiexec.placing(machines.place(ranks)));
    }
    if (!userBinds()) {
      command.addAll(mpiexec.unbound());
    }
    command.addAll(
        mpiexec.exporting(
            System.getenv().keySet().stream().filter(name -> name.startsWith("MPI4J_")).toList()));
    command.addAll(RankEnvironment.options(mpiexec, launcherOptions));
    command.addAll(launcherOptions);
    command.addAll(Shell.running(rankScript(mpiexec)));
    return command;
  }

  /**
   * A JVM sizes its collector, compilers and thread pools by the cores that it sees. So each is
   * told its share of the host's, unless the user binds the ranks to cores.
   */
  private String rankScript(Mpiexec mpiexec) throws IOException {
    String setUp = RankEnvironment.script(launcherOptions);
    String java = Shell.join(List.of(Installation.jdkTool("java").toString()));
    if (staysOnThisHost()) {
      java += CORES + Math.max(1, Runtime.getRuntime().availableProcessors() / ranks);
    } else if (!userBinds()) {
      setUp += "share=$((" + CORES_OF_HOST + " / " + RANKS_ON_HOST + ")); " + YIELD_IF_CROWDED;
      java += CORES + "$((share > 0 ? share : 1))";
    }
    if (debugged != null) {
      setUp += DebugScript.of(debugged);
      java += " " + DebugScript.JVM_OPTION;
    }
    java += " " + javaArguments();
    return setUp
        + (mpiexec.isOpenMpi()
            ? "exec " + java
            : OUTLIVE_SIGNALS + java + " || " + ABORT_HYDRA_JOB);
  }

  private String javaArguments() throws IOException {
    List<String> classPath = classPath();
    ApiJar provided = api != null ? api : ApiDetector.detect(program, classPath, folder);
    // Ours comes first, to hide an original that the class path or a fat jar still has.
    classPath.add(0, provided.path().toString());

    List<String> words = new ArrayList<>(List.of("--enable-native-access=ALL-UNNAMED"));
    words.addAll(collectorOptions());
    if (mpjDevice != null) {
      words.add("-Dmpi4j.mpjArguments=true");
    }
    words.addAll(program.jvmOptions());
    words.addAll(jvmOptions);
    words.addAll(List.of("-cp", String.join(":", classPath), program.main()));
    String prefix = mpjDevice == null ? "" : " " + RANK + " " + ranks + " " + mpjDevice;
    return Shell.join(words) + prefix + (arguments.isEmpty() ? "" : " " + Shell.join(arguments));
  }

  /**
   * From JDK 22 on, G1 lets large arrays go without a copy in all calls, but a JVM that sees one
   * core picks Serial. This option changes only that default, so a collector that the user names
   * anywhere still holds. JDK 26 warns of it.
   */
  private static List<String> collectorOptions() {
    int release = Runtime.version().feature();
    return release >= 22 && release < 26
        ? List.of("-XX:+AlwaysActAsServerClassMachine")
        : List.of();
  }

  private List<String> classPath() {
    List<String> entries = new ArrayList<>(program.classPath());
    if (userClassPath != null) {
      entries.addAll(List.of(userClassPath.split(":", -1)));
    }
    // java refuses a source file whose class is also on the class path.
    boolean clashes =
        program.isSource() && Files.exists(folder.resolve(program.sourceClass() + ".class"));
    if (!clashes && (searchesFolder || entries.isEmpty())) {
      entries.add(".");
    }
    return entries;
  }

  private boolean staysOnThisHost() {
    return machines == null && launcherOptions.isEmpty() && !Scheduler.hasAllocation();
  }

  private boolean userBinds() {
    return launcherOptions.stream()
        .anyMatch(word -> word.matches("(?i)--?(bind.*|cpu-.*|rankfile|rf)|.*:pe=.*"));
  }

  private static Path existingFolder(String name) {
    if (!Files.isDirectory(Path.of(name))) {
      throw new UsageException("there is no folder " + name);
    }
    return Path.of(name).toAbsolutePath();
  }
}
