package mpi4j.internal.loader;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * What the process can tell of an MPI launcher.
 *
 * @param family the ABI family that goes with it, or null if it could start any
 * @param executable its program, or null if that cannot be found
 */
public record Launcher(String family, Path executable) {
  static final String OPEN_MPI = "openmpi";
  static final String MPICH = "mpich";

  /** Returns the launcher that started this process, or null. */
  static Launcher ofThisProcess() {
    boolean openMpi = System.getenv("OMPI_COMM_WORLD_SIZE") != null;
    boolean hydra =
        System.getenv("MPI_LOCALNRANKS") != null || System.getenv("HYDI_CONTROL_FD") != null;
    if (!openMpi && !hydra) {
      return null;
    }
    try {
      for (String process = parentOf("self"); !process.equals("0"); process = parentOf(process)) {
        Launcher launcher = at(Path.of("/proc", process, "exe"));
        if (launcher.family != null) {
          return launcher;
        }
      }
    } catch (IOException hidden) {
      // The ancestors belong to another user, so the environment is all that we have.
    }
    return new Launcher(openMpi ? OPEN_MPI : MPICH, null);
  }

  /** Returns the {@code mpiexec} on the path, or null. */
  static Launcher onPath() {
    for (String folder : System.getenv().getOrDefault("PATH", "").split(":")) {
      try {
        return at(Path.of(folder, "mpiexec"));
      } catch (IOException absent) {
        // Try the next folder.
      }
    }
    return null;
  }

  /** Returns the number of ranks that a launcher says it started, or 1. */
  public static int announcedRanks() {
    String size = System.getenv().getOrDefault("OMPI_COMM_WORLD_SIZE", System.getenv("PMI_SIZE"));
    size = size != null ? size : System.getenv("SLURM_STEP_NUM_TASKS");
    return size == null ? 1 : Integer.parseInt(size);
  }

  /** Tells a launcher by its program. Open MPI 5's has a plain name, but its tools beside it. */
  static Launcher at(Path link) throws IOException {
    Path executable = link.toRealPath();
    String name = executable.getFileName().toString();
    boolean openMpi =
        name.startsWith("orte")
            || name.startsWith("prte")
            || name.equals("mpirun") && Files.exists(executable.resolveSibling("ompi_info"));
    return new Launcher(openMpi ? OPEN_MPI : name.contains("hydra") ? MPICH : null, executable);
  }

  private static String parentOf(String process) throws IOException {
    try (InputStream file = new FileInputStream("/proc/" + process + "/stat")) {
      String stat = new String(file.readAllBytes(), StandardCharsets.ISO_8859_1);
      return stat.substring(stat.lastIndexOf(')')).split(" ")[2];
    }
  }
}
