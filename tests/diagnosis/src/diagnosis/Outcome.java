package diagnosis;

/** What becomes of a program's job. */
enum Outcome {
  DEADLOCK("mpi4j: deadlock, ending the job"),
  DISAGREEMENT("mpi4j: the ranks disagree in a collective, ending the job"),
  WRONG_TYPE("mpi4j: data were received as another type than they were sent, ending the job"),
  /** It succeeds, with this headline. */
  WARNING("mpi4j: warning: a receiver names more than is sent"),
  /** It hangs, with this headline. */
  SUSPICION("mpi4j: suspected deadlock"),
  /** It fails by its own exit status or an uncaught exception. */
  FAILURE(null),
  /** Under the check, a call throws, and the job can go on. Such programs share a job. */
  REFUSED(null),
  /** It succeeds, and mpi4j prints nothing. */
  HEALTHY(null),
  /** It succeeds, but polls or has a live thread, so a slow run may be suspected. */
  HEALTHY_IF_SUSPECTED(null),
  /** It succeeds at once, with and without the check. Such programs share a job. */
  CORRECT(null);

  /** The start of the report, or null if there need be none. */
  final String headline;

  Outcome(String headline) {
    this.headline = headline;
  }
}
