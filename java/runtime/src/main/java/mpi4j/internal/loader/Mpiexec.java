package mpi4j.internal.loader;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * An MPI launcher with which to start ranks.
 *
 * @param executable its path, with links kept, since launchers act by the name that they are run as
 * @param isOpenMpi whether it takes Open MPI's options, and not those of MPICH's Hydra
 */
public record Mpiexec(Path executable, boolean isOpenMpi) {
  /** The system property that names the launcher. */
  public static final String PROPERTY = "mpi4j.launcher";

  /**
   * Returns the launcher that {@code -Dmpi4j.launcher} or {@code MPI4J_LAUNCHER} names, else the
   * first on the path.
   *
   * @throws IOException if there is none, with a message that says what to do
   */
  public static Mpiexec find() throws IOException {
    String named = System.getProperty(PROPERTY, System.getenv("MPI4J_LAUNCHER"));
    List<String> names =
        named == null || named.isEmpty() ? List.of("mpiexec", "mpirun") : List.of(named);
    for (String name : names) {
      for (String folder : System.getenv().getOrDefault("PATH", "").split(":")) {
        Path file = (name.contains("/") ? Path.of(name) : Path.of(folder, name)).toAbsolutePath();
        if (Files.isRegularFile(file) && Files.isExecutable(file)) {
          return new Mpiexec(file, Launcher.OPEN_MPI.equals(Launcher.at(file).family()));
        }
      }
    }
    throw new IOException(
        "cannot find the MPI launcher "
            + String.join(" or ", names)
            + ": install Open MPI or MPICH, load your cluster's MPI module, or name a launcher in"
            + " MPI4J_LAUNCHER");
  }

  /** Returns whether this process is a rank of a job that some launcher has started. */
  public static boolean startedThisProcess() {
    return Launcher.ofThisProcess() != null || Launcher.announcedRanks() > 1;
  }

  /** Returns the start of a command for so many ranks, also for root and beyond the cores. */
  public List<String> command(int ranks) {
    List<String> command =
        new ArrayList<>(List.of(executable.toString(), "-n", Integer.toString(ranks)));
    if (isOpenMpi) {
      command.addAll(List.of("--oversubscribe", "--allow-run-as-root"));
    }
    return command;
  }

  /** Returns the options that put so many ranks on each host. */
  public List<String> placing(Map<String, Integer> ranksByHost) {
    StringJoiner hosts = new StringJoiner(",");
    ranksByHost.forEach((host, ranks) -> hosts.add(host + ":" + ranks));
    return List.of(isOpenMpi ? "--host" : "-hosts", hosts.toString());
  }

  /** Returns the options that let a rank's threads use all of its host's cores, as Hydra does. */
  public List<String> unbound() {
    return isOpenMpi ? List.of("--bind-to", "none") : List.of();
  }

  /** Returns the options that take environment variables to other hosts. Hydra takes them all. */
  public List<String> exporting(List<String> variables) {
    return isOpenMpi
        ? variables.stream().flatMap(name -> List.of("-x", name).stream()).toList()
        : List.of();
  }
}
