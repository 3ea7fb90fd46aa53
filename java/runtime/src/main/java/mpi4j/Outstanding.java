package mpi4j;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Every transfer that may be unfinished. The list keeps their direct buffers alive, and sweeping it
 * completes the requests that the program has dropped, so that their memory comes back.
 */
final class Outstanding {
  private static final int LEAST_BEFORE_SWEEP = 256;

  /** A few transfers can hold much memory, so their bytes prompt a sweep too. */
  private static final long LEAST_BYTES_BEFORE_SWEEP = 16 << 20;

  private static final Object LOCK = new Object();
  private static Transfer[] transfers = new Transfer[LEAST_BEFORE_SWEEP];
  private static int count;
  private static int countBeforeSweep = LEAST_BEFORE_SWEEP;
  private static long bytesSinceSweep;

  /** The thread that called Init adds here, and takes the lock only when this is full. */
  private static final Transfer[] INBOX = new Transfer[LEAST_BEFORE_SWEEP];

  private static final AtomicInteger ARRIVED = new AtomicInteger();
  private static int collected;

  /** Transfers that the program has freed, and whose data it may learn of by any other message. */
  private static volatile Transfer[] released;

  private Outstanding() {}

  static void add(Transfer transfer) {
    boolean isInitThread = Lifecycle.isInitThread();
    int at = ARRIVED.get();
    if (isInitThread && at < INBOX.length) {
      INBOX[at] = transfer;
      ARRIVED.lazySet(at + 1);
      return;
    }
    boolean full;
    synchronized (LOCK) {
      collect();
      if (isInitThread) {
        collected = 0;
        ARRIVED.set(0);
      }
      append(transfer);
      full = count >= countBeforeSweep;
    }
    if (full) {
      sweep(false);
    }
  }

  /** Completes the list from the inbox. */
  private static void collect() {
    for (int end = ARRIVED.get(); collected < end; collected++) {
      append(INBOX[collected]);
      INBOX[collected] = null;
    }
  }

  private static void append(Transfer transfer) {
    if (count == transfers.length) {
      transfers = Arrays.copyOf(transfers, 2 * count);
    }
    transfers[count++] = transfer;
  }

  /** Notes that a new transfer holds so many bytes. */
  static void weigh(long bytes) {
    if (bytes < LEAST_BYTES_BEFORE_SWEEP / LEAST_BEFORE_SWEEP) {
      return;
    }
    boolean heavy;
    synchronized (LOCK) {
      bytesSinceSweep += bytes;
      heavy = bytesSinceSweep >= LEAST_BYTES_BEFORE_SWEEP;
      bytesSinceSweep = heavy ? 0 : bytesSinceSweep;
    }
    if (heavy) {
      sweep(true);
    }
  }

  /** Tests the transfers that have survived a sweep before, or all, and forgets the finished. */
  static void sweep(boolean all) {
    List<Transfer> due = new ArrayList<>();
    synchronized (LOCK) {
      collect();
      for (int i = 0; i < count; i++) {
        if (!transfers[i].isDone() && (all || transfers[i].aged)) {
          due.add(transfers[i]);
        }
        transfers[i].aged = true;
      }
    }
    Transfer.complete(due.toArray(new Transfer[0]), Transfer.Until.TESTED);
    synchronized (LOCK) {
      Transfer[] left = unfinished(transfers, count);
      count = left.length;
      countBeforeSweep = Math.max(LEAST_BEFORE_SWEEP, 2 * count);
      transfers = Arrays.copyOf(left, countBeforeSweep);
    }
  }

  static Transfer[] allUnfinished() {
    synchronized (LOCK) {
      collect();
      return unfinished(transfers, count);
    }
  }

  static void awaitBuffered() {
    for (Transfer transfer : allUnfinished()) {
      if (transfer.buffered) {
        transfer.await();
      }
    }
  }

  static void addReleased(Transfer transfer) {
    synchronized (LOCK) {
      Transfer[] more =
          released == null ? new Transfer[1] : Arrays.copyOf(released, released.length + 1);
      more[more.length - 1] = transfer;
      released = more;
    }
  }

  /** Call after whatever could tell the program that a freed receive has its data. */
  static void deliverReleased() {
    Transfer[] due = released;
    if (due != null) {
      Transfer.complete(due, Transfer.Until.TESTED);
      synchronized (LOCK) {
        Transfer[] left = released == null ? null : unfinished(released, released.length);
        released = left == null || left.length == 0 ? null : left;
      }
    }
  }

  private static Transfer[] unfinished(Transfer[] all, int length) {
    Transfer[] left = new Transfer[length];
    int kept = 0;
    for (int i = 0; i < length; i++) {
      if (!all[i].isDone()) {
        left[kept++] = all[i];
      }
    }
    return Arrays.copyOf(left, kept);
  }
}
