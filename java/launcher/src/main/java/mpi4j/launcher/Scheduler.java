package mpi4j.launcher;

import java.util.stream.Stream;

/** The batch system that may have started this command. The MPI launchers read its hosts. */
final class Scheduler {
  private Scheduler() {}

  /** Returns whether this is an allocation of Slurm, PBS, LSF or Grid Engine. */
  static boolean hasAllocation() {
    return Stream.of("SLURM_JOB_ID", "SLURM_JOBID", "PBS_NODEFILE", "LSB_JOBID", "PE_HOSTFILE")
        .anyMatch(name -> System.getenv(name) != null);
  }

  /** Returns Slurm's number of tasks, else the cores that this process may use. */
  static int defaultRanks() {
    String tasks = System.getenv("SLURM_NTASKS");
    return tasks != null
        ? Words.count("SLURM_NTASKS", tasks)
        : Runtime.getRuntime().availableProcessors();
  }
}
