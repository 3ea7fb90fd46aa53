package diagnosis;

import java.util.List;
import mpi4j.support.Job;

/** Makes the jobs that run programs. */
final class Jobs {
  static final String STANDSTILL = "MPI4J_STANDSTILL_SECONDS";
  static final String CHECK = "-Dmpi4j.check=true";
  static final long STANDSTILL_MILLIS = 200;

  /** Several times as long as a verdict takes. */
  static final long PAST_A_VERDICT_MILLIS = 7 * STANDSTILL_MILLIS;

  /** Longer than a suspicion takes. */
  static final long PAST_A_SUSPICION_MILLIS = 27 * STANDSTILL_MILLIS;

  private Jobs() {}

  static Job of(Case only) {
    return of(List.of(only));
  }

  /** Returns one job for all the cases, with the settings of the first. */
  static Job of(List<Case> cases) {
    Program first = cases.get(0).program();
    String[] names = cases.stream().map(Case::toString).toArray(String[]::new);
    Job job = impatient(Job.of(Main.class, names)).ranks(first.ranks());
    return first.check() || first.is() == Outcome.REFUSED ? job.jvmOptions(CHECK) : job;
  }

  /** Shortens the waits of the diagnosis, and that of Open MPI's launcher when a job fails. */
  static Job impatient(Job job) {
    return job.environment(STANDSTILL, Double.toString(STANDSTILL_MILLIS / 1000.0))
        .environment("OMPI_MCA_odls_base_sigkill_timeout", "0")
        // Jobs run side by side, and each would take the same cores and spin on them.
        .environment("OMPI_MCA_hwloc_base_binding_policy", "none")
        .environment("OMPI_MCA_mpi_yield_when_idle", "1");
  }
}
