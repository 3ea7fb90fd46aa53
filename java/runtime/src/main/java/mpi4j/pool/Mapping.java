package mpi4j.pool;

import java.util.concurrent.atomic.AtomicInteger;

/** The function that some tasks share, and what has been learned of them. */
final class Mapping {
  /** A batch should take this long, which makes its two messages a small part. */
  private static final int BATCH_MICROS = 2000;

  private static final int LARGEST_BATCH = 4096;
  private static final int GROWTH = 4;

  final byte[] function;

  private final AtomicInteger finished = new AtomicInteger();
  private volatile int batchSize = 1;

  Mapping(byte[] function) {
    this.function = function;
  }

  int batchSize() {
    return batchSize;
  }

  /** Notes how long the tasks of a batch have taken. */
  void learn(int tasks, int micros) {
    long fitting = (long) tasks * BATCH_MICROS / Math.max(micros, 1);
    batchSize = (int) Math.max(1, Math.min(fitting, Math.min(GROWTH * batchSize, LARGEST_BATCH)));
  }

  void noteFinished() {
    finished.incrementAndGet();
  }

  int finished() {
    return finished.get();
  }
}
