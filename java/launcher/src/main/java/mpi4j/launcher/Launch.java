package mpi4j.launcher;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import mpi4j.internal.Settings;
import mpi4j.internal.launch.JobCommand;
import mpi4j.internal.launch.Shell;
import mpi4j.internal.loader.DebuggedRank;
import mpi4j.internal.loader.Launcher;
import mpi4j.internal.loader.Loader;
import mpi4j.internal.loader.Mpiexec;
import mpi4j.internal.loader.RankEnvironment;

/** A job as the user asks for it on the command line. */
final class Launch {
  private static final Set<String> JVM_OPTIONS_WITH_VALUE =
      Set.of(
          "--upgrade-module-path",
          "--add-modules",
          "--limit-modules",
          "--add-reads",
          "--add-exports",
          "--add-opens",
          "--patch-module",
          "--enable-native-access",
          "--source");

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
  private String modulePath;
  private Path folder = Path.of("").toAbsolutePath();
  private boolean namesJar;
  private String module;
  private boolean prints;
  private boolean runs = true;
  private Program program;
  private DebuggedRank debugged;

  /** Reads an option that all commands have. Those that it does not know are the JVM's. */
  void readOption(String option, Words words) {
    switch (option) {
      case "-n", "-np", "--np" -> ranks = Words.count(option, words.valueOf(option));
      case "-cp", "-classpath", "--class-path" -> userClassPath = words.valueOf(option);
      case "-p", "--module-path" -> modulePath = words.valueOf(option);
      case "-wdir", "--wdir" -> folder = existingFolder(words.valueOf(option));
      case "-jar" -> namesJar = true;
      case "-v", "--verbose" -> prints = true;
      case "--dry-run" -> runs = false;
      default -> {
        if (option.matches("(--class-path|-Djava\\.class\\.path)=.*")) {
          userClassPath = option.substring(option.indexOf('=') + 1);
        } else if (option.startsWith("--module-path=")) {
          modulePath = option.substring(option.indexOf('=') + 1);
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
    if (parts[0].equals(Mpiexec.PROPERTY) || parts[0].equals(Loader.TMPDIR)) {
      // This JVM needs these too.
      System.setProperty(parts[0], value);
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

  /** Reads {@code MODULE[/CLASS]}, and its arguments to the end of the line. */
  void readModule(Words words) {
    module = words.next("the module to run");
    arguments.addAll(words.rest());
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
    ranks = ranks > 0 ? ranks : Settings.ranks(properties);
    ranks = ranks > 0 ? ranks : JobCommand.defaultRanks();
    boolean isRank = isRank();
    Mpiexec mpiexec = isRank ? null : Settings.launcher();
    JobCommand job = job();
    List<String> command = isRank ? job.ofThisRank(folder) : job.under(mpiexec);
    if (!runs) {
      System.out.println(Shell.join(command));
      return 0;
    }
    if (prints) {
      System.err.println(Shell.join(command));
    }
    if (isRank) {
      // A child would not inherit the launcher's connection.
      JobCommand.exec(command);
    }
    job.checkDebugged();
    return Child.run(command, folder);
  }

  /**
   * Under {@code srun} or {@code mpiexec}, this process is one rank of the job. A lone task may ask
   * for more, and then starts them.
   */
  private boolean isRank() {
    int started = Launcher.announcedRanks();
    Launcher.Role role = Launcher.role();
    boolean hasOthers = role == Launcher.Role.AMONG_OTHERS;
    if (started > 1 && ranks != started) {
      throw new UsageException(
          "%d ranks are asked for, but a launcher has started this command as a job of %d"
              .formatted(ranks, started));
    } else if (hasOthers && !launcherOptions.isEmpty()) {
      throw new UsageException("a launcher has started this command, so give the options to it");
    }
    return hasOthers || ranks == 1 && role != Launcher.Role.NONE;
  }

  private JobCommand job() throws IOException {
    List<String> words = new ArrayList<>();
    if (mpjDevice != null) {
      words.add("-Dmpi4j.mpjArguments=true");
    }
    words.addAll(module == null ? classWords() : moduleWords());
    String prefix =
        mpjDevice == null ? "" : " " + RankEnvironment.rank() + " " + ranks + " " + mpjDevice;
    String java =
        Shell.join(words) + prefix + (arguments.isEmpty() ? "" : " " + Shell.join(arguments));
    Map<String, Integer> hosts = machines == null ? Map.of() : machines.place(ranks);
    try {
      return new JobCommand(ranks, hosts, launcherOptions, debugged, java);
    } catch (IllegalArgumentException e) {
      throw new UsageException(e.getMessage());
    }
  }

  private List<String> classWords() throws IOException {
    List<String> classPath = classPath();
    ModulePath modules = modulePath == null ? null : new ModulePath(modulePath, folder);
    List<String> words = new ArrayList<>(program.jvmOptions());
    List<String> ours = new ArrayList<>(List.of(Installation.grid().toString()));
    ApiJar onPath = modules == null ? null : modules.api();
    if (onPath != null) {
      words.addAll(modules.options(onPath));
    } else {
      ApiJar provided = api != null ? api : ApiDetector.detect(program, classPath, folder);
      ours.add(0, provided.path().toString());
      words.addAll(modules == null ? List.of() : List.of("--module-path", modulePath));
    }
    // Ours come first, to hide an original that the class path or a fat jar still has.
    classPath.addAll(0, ours);
    words.addAll(jvmOptions);
    words.addAll(List.of("-cp", String.join(":", classPath), program.main()));
    return words;
  }

  private List<String> moduleWords() throws IOException {
    if (modulePath == null) {
      throw new UsageException("-m needs a module path: give it with -p");
    }
    ModulePath modules = new ModulePath(modulePath, folder);
    String mainClass = modules.mainClass(module);
    ApiJar onPath = modules.api();
    ApiJar provided = onPath != null ? onPath : api;
    List<String> words = modules.options(provided != null ? provided : modules.detect(mainClass));
    words.addAll(jvmOptions);
    if (userClassPath != null) {
      words.addAll(List.of("-cp", userClassPath));
    }
    words.addAll(List.of("--module", module));
    return words;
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

  private static Path existingFolder(String name) {
    if (!Files.isDirectory(Path.of(name))) {
      throw new UsageException("there is no folder " + name);
    }
    return Path.of(name).toAbsolutePath();
  }
}
