package mpi4j.junit;

/** Where tests run: on ranks that we start, or on those of the job that this process is in. */
interface Venue extends AutoCloseable {
  /** Runs the tests of one class on one number of ranks, until the report is complete. */
  void run(Report report);

  /** Ends MPI on the ranks that were started for the tests. */
  @Override
  void close();
}
