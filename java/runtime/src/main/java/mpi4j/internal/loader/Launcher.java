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

  static final String[] RANK_VARIABLES = {
    "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMI_ID", "PMIX_RANK", "PALS_RANKID", "ALPS_APP_PE"
  };

  // Fields of /proc/PID/stat, counted from the end of the program's name.
  private static final int PARENT = 2;
  private static final int TERMINAL = 5;

  /** What a launcher has made of a process. */
  public enum Role {
    /** No launcher has given it a rank. */
    NONE,
    /** The one task of a scheduler's step, as of {@code srun -n 1}. It may start a job itself. */
    LONE_TASK,
    /** The rank of {@code mpiexec -n 1}. */
    ONLY_RANK,
    /** A rank of a job that has others, or whose launcher does not say. */
    AMONG_OTHERS;

    /** Returns whether the process belongs to a job, and so need not start one. */
    public boolean isRank() {
      return this == ONLY_RANK || this == AMONG_OTHERS;
    }
  }

  /** Returns the launcher that started this process, if it is Open MPI's or Hydra. Else null. */
  static Launcher ofThisProcess() {
    String family = familyInEnvironment();
    if (family == null) {
      return null;
    }
    try {
      for (String id = stat("self", PARENT); !id.equals("0"); id = stat(id, PARENT)) {
        Launcher launcher = at(Path.of("/proc", id, "exe"));
        if (launcher.family != null) {
          return launcher;
        }
      }
    } catch (IOException hidden) {
      // The ancestors belong to another user, so the environment is all that we have.
    }
    return new Launcher(family, null);
  }

  /** Returns what a launcher has made of this process. */
  public static Role role() {
    boolean isMpiexec = familyInEnvironment() != null;
    if (announcedRanks() > 1) {
      return Role.AMONG_OTHERS;
    } else if (!isMpiexec && (givenRank() == null || isInSlurmTerminal())) {
      return Role.NONE;
    } else if (announcedSize() == null) {
      return Role.AMONG_OTHERS;
    }
    return isMpiexec ? Role.ONLY_RANK : Role.LONE_TASK;
  }

  /** Returns the rank that a launcher says this process has, or null. */
  static String givenRank() {
    return Variables.first(RANK_VARIABLES);
  }

  /** Returns the number of ranks that a launcher says it started, or 1. */
  public static int announcedRanks() {
    String size = announcedSize();
    return size == null || familyInEnvironment() == null && isInSlurmTerminal()
        ? 1
        : Integer.parseInt(size);
  }

  /** Tells a launcher by its program. Open MPI 5's has a plain name, but its tools beside it. */
  static Launcher at(Path link) throws IOException {
    Path executable = link.toRealPath();
    String name = executable.getFileName().toString();
    if (name.contains("hydra")) {
      return new Launcher(MPICH, executable);
    }
    boolean openMpi =
        name.startsWith("orte")
            || name.startsWith("prte")
            || name.endsWith(".openmpi")
            || (name.equals("mpirun") || name.equals("mpiexec"))
                && Files.exists(executable.resolveSibling("ompi_info"));
    return new Launcher(openMpi ? OPEN_MPI : null, executable);
  }

  private static String announcedSize() {
    return Variables.first("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS");
  }

  private static String familyInEnvironment() {
    if (Variables.first("OMPI_COMM_WORLD_SIZE") != null) {
      return OPEN_MPI;
    }
    return Variables.first("MPI_LOCALNRANKS", "HYDI_CONTROL_FD") != null ? MPICH : null;
  }

  /**
   * The shell of {@code srun --pty} has the variables of a task, but what it starts is no rank. The
   * tasks of another {@code srun} in it inherit those variables, and have no terminal.
   */
  private static boolean isInSlurmTerminal() {
    try {
      return Variables.first("SLURM_PTY_PORT") != null && !stat("self", TERMINAL).equals("0");
    } catch (IOException noProc) {
      return false;
    }
  }

  private static String stat(String process, int field) throws IOException {
    try (InputStream file = new FileInputStream("/proc/" + process + "/stat")) {
      String stat = new String(file.readAllBytes(), StandardCharsets.ISO_8859_1);
      return stat.substring(stat.lastIndexOf(')')).split(" ")[field];
    }
  }
}
