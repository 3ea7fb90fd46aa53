package mpi4j.internal.loader;

/** The batch systems, each with the variables by which a process knows that it is in a job. */
public enum Scheduler {
  SLURM("Slurm", "SLURM_JOB_ID", "SLURM_JOBID"),
  PBS("PBS", "PBS_JOBID", "PBS_NODEFILE"),
  LSF("LSF", "LSB_JOBID"),
  GRID_ENGINE("Grid Engine", "PE_HOSTFILE", "SGE_JOB_SPOOL_DIR"),
  FLUX("Flux", "FLUX_JOB_ID", "FLUX_URI");

  private final String title;
  private final String[] variables;

  Scheduler(String title, String... variables) {
    this.title = title;
    this.variables = variables;
  }

  /** Returns the scheduler in whose allocation this process is, or null. */
  public static Scheduler current() {
    for (Scheduler scheduler : values()) {
      if (Variables.first(scheduler.variables) != null) {
        return scheduler;
      }
    }
    return null;
  }

  @Override
  public String toString() {
    return title;
  }
}
