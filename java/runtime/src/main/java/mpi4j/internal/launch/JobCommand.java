package mpi4j.internal.launch;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import mpi4j.internal.loader.Boot;
import mpi4j.internal.loader.DebuggedRank;
import mpi4j.internal.loader.Host;
import mpi4j.internal.loader.Launcher;
import mpi4j.internal.loader.Loader;
import mpi4j.internal.loader.Mpiexec;
import mpi4j.internal.loader.RankEnvironment;
import mpi4j.internal.loader.Scheduler;

/**
 * The command that starts a job of JVMs like this one.
 *
 * <p>A rank is {@code sh -c 'java ...'}. The MPI launcher thus sees one opaque word, where it would
 * split the program's arguments at a colon, take some for its own and, in Open MPI 4, rewrite those
 * of a program named java. And the JVM calls the program's own main, with no wrapper around.
 *
 * @param hosts the ranks of each host, or none to leave the hosts to the launcher
 * @param launcherOptions the user's words for the launcher
 * @param debugged the rank that waits for a debugger, or null
 * @param javaArguments what follows {@code java} and our own options, as text for the shell
 */
public record JobCommand(
    int ranks,
    Map<String, Integer> hosts,
    List<String> launcherOptions,
    DebuggedRank debugged,
    String javaArguments) {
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

  /** Refuses a rank to debug that the job does not have. */
  public JobCommand {
    if (debugged != null && debugged.rank() >= ranks) {
      throw new IllegalArgumentException(
          "there is no rank " + debugged.rank() + " to debug: the last is " + (ranks - 1));
    }
  }

  /** Returns the ranks of a job whose user has given no number. */
  public static int defaultRanks() throws IOException {
    int announced = Launcher.announcedRanks();
    boolean isKnown = announced > 1 || Launcher.role() == Launcher.Role.ONLY_RANK;
    return isKnown ? announced : Allocation.ranks();
  }

  /** Replaces this process by a command. Whatever the JVM has open is closed. */
  public static void exec(List<String> command) throws IOException {
    Loader.loadBoot();
    System.out.flush();
    System.err.flush();
    String failure = Boot.exec(String.join("\0", command).getBytes(Host.CHARSET));
    throw new IOException("cannot run " + command.get(0) + ": " + failure);
  }

  /** Throws if the rank that is to wait for a debugger could not. */
  public void checkDebugged() throws IOException {
    if (debugged != null && staysOnThisHost()) {
      debugged.ensurePortIsFree();
    }
  }

  /** Returns the command with which a launcher starts all ranks. */
  public List<String> under(Mpiexec mpiexec) throws IOException {
    List<String> command = mpiexec.command(ranks);
    command.addAll(placing(mpiexec));
    if (!userBinds(mpiexec)) {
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

  /** Returns the command of one rank, for a process that a launcher has started already. */
  public List<String> ofThisRank(Path folder) throws IOException {
    String start = debugSetUp() + "exec " + java(CORES + Allocation.coresOfThisRank());
    return Shell.running(Shell.join(List.of("cd", folder.toString())) + " || exit; " + start);
  }

  private List<String> placing(Mpiexec mpiexec) throws IOException {
    if (mpiexec.isEmbedded()) {
      for (String host : hosts.keySet()) {
        if (!host.matches("localhost|127\\.[0-9.]+") && !host.equalsIgnoreCase(Host.name())) {
          throw new IOException(
              "the embedded MPICH runs on this host alone. To use "
                  + host
                  + ", install Open MPI or MPICH on every host");
        }
      }
      return List.of();
    }
    // Unless it was built for the scheduler, Open MPI would put all ranks on this host.
    boolean needsSlots =
        hosts.isEmpty() && mpiexec.isOpenMpi() && !hasOption("-H|--?(host|machinefile|rankfile).*");
    Map<String, Integer> placed = needsSlots ? Allocation.slots() : hosts;
    return placed.isEmpty() ? List.of() : mpiexec.placing(placed);
  }

  /**
   * A JVM sizes its collector, compilers and thread pools by the cores that it sees. So each is
   * told its share of the host's, unless the user binds the ranks to cores.
   */
  private String rankScript(Mpiexec mpiexec) throws IOException {
    String setUp = RankEnvironment.script(launcherOptions);
    String cores = "";
    if (staysOnThisHost()) {
      cores = CORES + Math.max(1, Runtime.getRuntime().availableProcessors() / ranks);
    } else if (!userBinds(mpiexec)) {
      setUp += "share=$((" + CORES_OF_HOST + " / " + RANKS_ON_HOST + ")); " + YIELD_IF_CROWDED;
      cores = CORES + "$((share > 0 ? share : 1))";
    }
    return setUp
        + debugSetUp()
        + (mpiexec.isOpenMpi()
            ? "exec " + java(cores)
            : OUTLIVE_SIGNALS + java(cores) + " || " + ABORT_HYDRA_JOB);
  }

  private String debugSetUp() throws IOException {
    return debugged == null ? "" : DebugScript.of(debugged);
  }

  private String java(String cores) {
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    List<String> options = new ArrayList<>(List.of("--enable-native-access=ALL-UNNAMED"));
    options.addAll(collectorOptions());
    return Shell.join(List.of(java.toString()))
        + cores
        + (debugged == null ? " " : " " + DebugScript.JVM_OPTION + " ")
        + Shell.join(options)
        + " "
        + javaArguments;
  }

  /**
   * From JDK 22 on, G1 lets large arrays go without a copy in most calls, but a JVM that sees one
   * core picks Serial. This option changes only that default, so a collector that the user names
   * anywhere still holds. JDK 26 warns of it.
   */
  private static List<String> collectorOptions() {
    int release = Runtime.version().feature();
    return release >= 22 && release < 26
        ? List.of("-XX:+AlwaysActAsServerClassMachine")
        : List.of();
  }

  private boolean staysOnThisHost() {
    return hosts.isEmpty() && launcherOptions.isEmpty() && Scheduler.current() == null;
  }

  private boolean userBinds(Mpiexec mpiexec) {
    boolean byVariable =
        mpiexec.isIntels()
            && System.getenv().keySet().stream().anyMatch(name -> name.startsWith("I_MPI_PIN"))
            && !System.getenv().getOrDefault("I_MPI_PIN", "").matches("(?i)0|no|off|disable");
    return byVariable || hasOption("(?i)--?(bind.*|cpu-.*|rankfile|rf)|.*:pe=.*|I_MPI_PIN.*");
  }

  private boolean hasOption(String pattern) {
    return launcherOptions.stream().anyMatch(word -> word.matches(pattern));
  }
}
