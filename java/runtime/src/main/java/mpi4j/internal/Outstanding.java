package mpi4j.internal;

import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The requests of one frame that may be unfinished. The list keeps their direct buffers alive, and
 * sweeping it completes those that the program has dropped, so that their memory comes back. Only
 * the holder of the frame changes it, and any thread may read it.
 */
public final class Outstanding {
  private static final int LEAST_BEFORE_SWEEP = 256;
  private static final List<Outstanding> ALL = new CopyOnWriteArrayList<>();

  /** Other threads may still read this when a sweep has replaced it. */
  private volatile Request[] requests = new Request[LEAST_BEFORE_SWEEP];

  private int count;
  private Request lastCopy;

  Outstanding() {
    ALL.add(this);
  }

  void add(Request request) {
    Request[] list = requests;
    // Most programs complete their latest requests before they start more.
    int at = count;
    while (at > 0 && list[at - 1].isFinished()) {
      at--;
    }
    VarHandle.releaseFence();
    list[at] = request;
    count = at + 1;
    if (count == list.length) {
      sweep(false);
    }
  }

  /**
   * Adds the send of a copy, for which nobody waits. The one before has mostly finished, and
   * testing it lets the next copy use memory that is still in the cache.
   */
  void addCopy(Request send) {
    if (lastCopy != null) {
      Completion.test(lastCopy);
    }
    lastCopy = send;
    add(send);
  }

  /** Tests the requests that have survived a sweep before, or all, and forgets the finished. */
  void sweep(boolean all) {
    Set<Request> left = unfinishedOf(List.of(this));
    List<Request> due = new ArrayList<>();
    for (Request request : left) {
      if (all || request.isAged) {
        due.add(request);
      }
      request.isAged = true;
    }
    try {
      Completion.test(due.toArray(new Request[0]), Completion.Goal.SWEEP);
      left = unfinishedOf(List.of(this));
    } finally {
      requests = left.toArray(new Request[Math.max(LEAST_BEFORE_SWEEP, 2 * left.size())]);
      count = left.size();
    }
  }

  /** Returns the unfinished requests of all frames. */
  public static Set<Request> allUnfinished() {
    return unfinishedOf(ALL);
  }

  /** A persistent request is listed again at each start, and so may be there several times. */
  private static Set<Request> unfinishedOf(List<Outstanding> lists) {
    Set<Request> unfinished = new LinkedHashSet<>();
    for (Outstanding list : lists) {
      for (Request request : list.requests) {
        if (request != null && !request.isFinished()) {
          unfinished.add(request);
        }
      }
    }
    return unfinished;
  }

  /** Tests them all, so that what the program has dropped no longer holds anything. */
  static void testAll() {
    Set<Request> unfinished = allUnfinished();
    if (!unfinished.isEmpty()) {
      Completion.test(unfinished.toArray(new Request[0]), Completion.Goal.SWEEP);
    }
  }

  static Request find(long handle) {
    return allUnfinished().stream().filter(request -> request.handle() == handle).findAny().get();
  }
}
