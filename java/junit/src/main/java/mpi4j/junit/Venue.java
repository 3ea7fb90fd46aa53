package mpi4j.junit;

import java.util.List;

/** Where tests run: on ranks that we start, or on those of the job that this process is in. */
interface Venue extends AutoCloseable {
  /** Returns the test classes in the order in which to run them. */
  default List<Node> order(List<Node> classes) {
    return classes;
  }

  /** Runs the tests of one class on one number of ranks, until the report is complete. */
  void run(Report report);

  @Override
  default void close() {}
}
