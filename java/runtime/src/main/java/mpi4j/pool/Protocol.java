package mpi4j.pool;

/**
 * The messages of a pool, each a {@code Bundle}.
 *
 * <p>A worker first sends an outcome, that of its set-up, whose value is its number of threads.
 * Rank 0 then sends orders, which start with one of the numbers below. It sends a batch only to a
 * rank with a free thread, so no batch waits behind another, and no send waits for a task.
 *
 * <p>A batch gets one or more replies. Each has the batch's number, how many of its tasks the
 * worker keeps, the microseconds that they have taken or {@link #UNFINISHED}, and the next tasks'
 * outcomes. An outcome is {@link #RESULT} and a value, or what {@link Failure} writes.
 */
final class Protocol {
  /** Then its number, the number of its tasks, its function, and their inputs. */
  static final int BATCH = 0;

  /** Then the number of a batch and the index of a task in it, or {@link #ALL} for either. */
  static final int INTERRUPT = 1;

  /** The last order, once all batches have finished. */
  static final int RELEASE = 2;

  /** In place of a batch's function: that of the last batch for this rank. */
  static final byte[] SAME_FUNCTION = {};

  static final int ALL = -1;
  static final int UNFINISHED = -1;
  static final int RESULT = -1;

  /** A message takes no more inputs or outcomes once it is this long. */
  static final int FULL_BYTES = 256 << 10;

  private Protocol() {}
}
