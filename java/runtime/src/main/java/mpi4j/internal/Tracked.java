package mpi4j.internal;

import java.lang.ref.Cleaner;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A handle that is freed when its holder has been collected. The cleaner only queues it: the next
 * thread to make such a handle frees it, and even that calls no MPI.
 */
public class Tracked {
  /** These objects are small and what they hold is not, so their number must prompt collections. */
  private static final int LEAST_BEFORE_COLLECTION = 1 << 15;

  static final String CLEANER_THREAD = "mpi4j-cleaner";

  private static final AtomicInteger LIVE = new AtomicInteger();
  private static volatile int leastSinceCollection;

  final long handle;
  private final Claim claim;
  private final Cleaner.Cleanable cleanable;

  /** Its thread starts with the first handle that needs it. */
  static final class Collector {
    static final Cleaner CLEANER =
        Cleaner.create(work -> new Thread(null, work, CLEANER_THREAD, 0, false));
    static final Queue<Long> COLLECTED = new ConcurrentLinkedQueue<>();
  }

  /** The cleaner runs this once: when the holder has been collected, or is freed. */
  private static final class Claim implements Runnable {
    final long handle;
    boolean isFreed;

    Claim(long handle) {
      this.handle = handle;
    }

    @Override
    public void run() {
      if (isFreed) {
        release(handle);
      } else {
        Collector.COLLECTED.add(handle);
      }
    }
  }

  /** Takes over a handle, unless it is predefined. */
  Tracked(long handle, boolean predefined) {
    this.handle = handle;
    claim = predefined ? null : new Claim(handle);
    cleanable = predefined ? null : Collector.CLEANER.register(this, claim);
    if (!predefined) {
      makeRoom();
    }
  }

  /** Returns whether this exists from the start, and so is never freed. */
  public final boolean isPredefined() {
    return claim == null;
  }

  /** Frees the handle, unless it is freed or predefined. */
  public final void free() {
    if (claim != null) {
      claim.isFreed = true;
      cleanable.clean();
    }
  }

  private static void makeRoom() {
    for (Long dead = Collector.COLLECTED.poll(); dead != null; dead = Collector.COLLECTED.poll()) {
      release(dead);
    }
    int live = LIVE.incrementAndGet();
    if (live < leastSinceCollection) {
      leastSinceCollection = live;
    } else if (live >= Math.max(LEAST_BEFORE_COLLECTION, 2 * leastSinceCollection)) {
      leastSinceCollection = live;
      System.gc();
    }
  }

  private static void release(long handle) {
    LIVE.decrementAndGet();
    Environment.release(handle);
  }
}
