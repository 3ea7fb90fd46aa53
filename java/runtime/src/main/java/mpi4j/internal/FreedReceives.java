package mpi4j.internal;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Receives that the program has freed, and whose data still have to be copied to their arrays. It
 * may learn by any other message that they have arrived, so each such call delivers them.
 *
 * <p>MPI tells of a request only when asked. But short receives with the same source and tag finish
 * in order, so of each such queue only the first is asked about.
 */
final class FreedReceives {
  /** The requests of each queue, by serial number. Guarded by itself. */
  private static final Map<Object, TreeMap<Long, Request>> QUEUES = new HashMap<>();

  private static final Request[] CHANGED = {};

  /** The first of each queue, or null if there is none, or {@link #CHANGED}. */
  private static volatile Request[] heads;

  /**
   * The threads that may be in a program's {@code readObject}, which can call MPI or take locks.
   */
  private static final Set<Thread> DELIVERING = ConcurrentHashMap.newKeySet();

  private record Envelope(long comm, long sourceAndTag) {}

  private FreedReceives() {}

  static void add(Request request, long serial, boolean isShort) {
    // Should it finish meanwhile its envelope changes, but then it leaves any queue at once.
    Object key = isShort ? new Envelope(request.owner, request.envelope) : request;
    synchronized (QUEUES) {
      QUEUES.computeIfAbsent(key, any -> new TreeMap<>()).put(serial, request);
      heads = CHANGED;
    }
  }

  static boolean arePending() {
    return heads != null;
  }

  /** Call after whatever could tell the program that a freed receive has its data. */
  static void deliver() {
    if (arePending()) {
      deliverAll();
    }
  }

  private static void deliverAll() {
    for (Request[] due = heads; due != null; due = heads) {
      int found = Completion.test(due, Completion.Goal.SWEEP);
      if (found == Completion.PENDING) {
        return;
      } else if (found == Completion.BUSY) {
        if (DELIVERING.stream().anyMatch(FreedReceives::mayWaitForThisThread)) {
          return;
        }
        Thread.yield();
      } else {
        findHeads();
      }
    }
  }

  /** Notes that this thread is about to run a request's last step, unless that cannot matter. */
  static boolean noteDelivering() {
    return arePending() && DELIVERING.add(Thread.currentThread());
  }

  static void forgetDelivering() {
    DELIVERING.remove(Thread.currentThread());
  }

  private static boolean mayWaitForThisThread(Thread thread) {
    return thread == Thread.currentThread() || thread.getState() != Thread.State.RUNNABLE;
  }

  private static void findHeads() {
    synchronized (QUEUES) {
      for (TreeMap<Long, Request> queue : QUEUES.values()) {
        while (!queue.isEmpty() && queue.firstEntry().getValue().isFinished()) {
          queue.pollFirstEntry();
        }
      }
      QUEUES.values().removeIf(Map::isEmpty);
      Request[] first =
          QUEUES.values().stream().map(it -> it.firstEntry().getValue()).toArray(Request[]::new);
      heads = first.length == 0 ? null : first;
    }
  }
}
