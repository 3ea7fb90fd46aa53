package mpi4j;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * An MPI launcher with which to start ranks.
 *
 * @param executable its path, with links kept, since launchers act by the name that they are run as
 * @param isOpenMpi whether it takes Open MPI's options, and not those of MPICH's Hydra
 */
public record Mpiexec(Path executable, boolean isOpenMpi) {
  /**
   * Returns the launcher that {@code -Dmpi4j.launcher} or {@code MPI4J_LAUNCHER} names, else the
   * first on the path.
   *
   * @throws IOException if there is none, with a message that says what to do
   */
  public static Mpiexec find() throws IOException {
    String named = System.getProperty("mpi4j.launcher", System.getenv("MPI4J_LAUNCHER"));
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

  /** Returns the start of a command for so many ranks, also for root and beyond the cores. */
  public List<String> command(int ranks) {
    List<String> command =
        new ArrayList<>(List.of(executable.toString(), "-n", Integer.toString(ranks)));
    if (isOpenMpi) {
      command.addAll(List.of("--oversubscribe", "--allow-run-as-root"));
    }
    return command;
  }
}
