package mpi4j.internal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;

/**
 * A moment in which all virtual threads that have long been waiting stand still.
 *
 * <p>A carrier stays with one of the scheduler's queues until that is empty, so threads that keep
 * yielding or waking would starve those in the others. Hence each wait that has lasted a whole
 * period joins a rest at the start of the next. The first to come ends it when no more do.
 */
final class Rest {
  private static final long PERIOD_NANOS = 16_000_000;
  private static final long QUIET_NANOS = 250_000;

  private static final AtomicReference<Rest> CURRENT = new AtomicReference<>();

  private final CompletableFuture<Void> end = new CompletableFuture<>();
  private volatile boolean hasGrown;

  private Rest() {}

  /** Returns the number of this period. */
  static long period() {
    return System.nanoTime() / PERIOD_NANOS;
  }

  /** Returns when the rest is over. */
  static void join() {
    Rest own = new Rest();
    Rest current = CURRENT.compareAndExchange(null, own);
    if (current != null) {
      current.hasGrown = true;
      current.end.join();
      return;
    }
    try {
      do {
        own.hasGrown = false;
        park(QUIET_NANOS);
      } while (own.hasGrown);
    } finally {
      CURRENT.set(null);
      own.end.complete(null);
    }
  }

  /** Parks this thread, also if it is interrupted. */
  static void park(long nanos) {
    boolean isInterrupted = Thread.interrupted();
    LockSupport.parkNanos(nanos);
    if (isInterrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
