package mpi4j.launcher;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import mpi4j.internal.loader.Scheduler;

/** {@code mpjrun.sh} and {@code starter.jar}, with the options of MPJ Express. */
public final class Mpjrun {
  private static final String MULTICORE = "multicore";
  private static final List<String> DEVICES =
      List.of(MULTICORE, "niodev", "hybdev", "mxdev", "native");
  private static final Set<String> YARN_OPTIONS =
      Set.of(
          "-yarn",
          "-amMem",
          "-amCores",
          "-containerMem",
          "-containerCores",
          "-yarnQueue",
          "-appName",
          "-amPriority",
          "-mpjContainerPriority",
          "-hdfsFolder",
          "-debugYarn");

  private Mpjrun() {}

  /** Runs the command, and exits with its status. */
  public static void main(String[] args) throws InterruptedException {
    Command.main("mpjrun.sh", args, Mpjrun::run);
  }

  private static int run(Words words) throws IOException, InterruptedException {
    Launch launch = new Launch();
    String device = null;
    Path machinesFile = Machines.DEFAULT_FILE;
    while (words.hasOption()) {
      String option = words.option();
      switch (option) {
        case "-h", "-help", "--help" -> {
          return Command.help("mpjrun");
        }
        case "-dev" -> device = knownDevice(words.valueOf(option));
        case "-machinesfile" -> machinesFile = Path.of(words.valueOf(option));
        // These set up MPJ Express's daemons and devices, whose work the MPI library does here.
        case "-dport", "-psl", "-mxboardnum" -> words.valueOf(option);
        case "-src" -> {}
        case "-debug" ->
            throw new UsageException("-debug is not supported: give -Dmpi4j.debug=RANK[:PORT]");
        case "-profile" ->
            throw new UsageException(
                option + " is not supported: give the JVM an -agentlib option");
        default -> {
          if (YARN_OPTIONS.contains(option)) {
            throw new UsageException(option + " is not supported: jobs run on MPI, not on YARN");
          }
          launch.readOption(option, words);
        }
      }
    }
    launch.readProgram(words);
    takeLateRanks(launch);

    boolean isCluster = device != null && !device.equals(MULTICORE);
    if (Scheduler.current() != null) {
      launch.machines = MULTICORE.equals(device) ? Machines.thisHost() : null;
    } else if (isCluster) {
      launch.machines = Machines.read(machinesFile);
    }
    launch.mpjDevice = isCluster ? device : "smpdev";
    launch.api = ApiJar.MPIJAVA;
    launch.searchesFolder = true;
    return launch.run();
  }

  /** IDEs put the class first. No other option is ever taken from the program's arguments. */
  private static void takeLateRanks(Launch launch) {
    int at = launch.arguments.indexOf("-np");
    if (launch.ranks == 0 && at >= 0 && at + 1 < launch.arguments.size()) {
      launch.ranks = Words.count("-np", launch.arguments.get(at + 1));
      launch.arguments.subList(at, at + 2).clear();
    }
  }

  private static String knownDevice(String name) {
    if (!DEVICES.contains(name)) {
      throw new UsageException(
          "-dev must be one of " + String.join(", ", DEVICES) + ", but is '" + name + "'");
    }
    return name;
  }
}
