package mpi4j.internal;

import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Buffers over window memory. Each keeps its pages mapped until it and its slices have been
 * collected, whatever has become of the window.
 */
final class Leases {
  /** These buffers are small and what they hold is not, so its size must prompt collections. */
  private static final long BYTES_BEFORE_COLLECTION = 256 << 20;

  private static final AtomicLong ORPHANED_BYTES = new AtomicLong();

  /** Its thread starts with the first lease. */
  private static final class Collector {
    static final Cleaner CLEANER =
        Cleaner.create(work -> new Thread(null, work, Tracked.CLEANER_THREAD, 0, false));
  }

  private Leases() {}

  static ByteBuffer take(long window, int rank, long offset, long bytes, boolean toEnd) {
    long[] id = new long[1];
    ByteBuffer memory = Windows.lease(window, rank, offset, bytes, toEnd, id);
    Collector.CLEANER.register(memory, () -> Windows.endLease(id[0]));
    return memory.order(ByteOrder.nativeOrder());
  }

  /** Notes that a window has been freed which had lent so many bytes. */
  static void orphan(long bytes) {
    ORPHANED_BYTES.addAndGet(bytes);
  }

  /** Gives the memory of freed windows a chance to come back, if there is much of it. */
  static void reclaim() {
    if (ORPHANED_BYTES.get() >= BYTES_BEFORE_COLLECTION) {
      ORPHANED_BYTES.set(0);
      System.gc();
    }
  }
}
