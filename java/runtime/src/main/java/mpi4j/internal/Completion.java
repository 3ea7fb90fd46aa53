package mpi4j.internal;

import java.lang.invoke.VarHandle;
import java.nio.LongBuffer;

/** Has the engine test or wait for requests, and stores in each what it reports of them. */
final class Completion {
  /** In place of an index: no request is wanted any more. */
  static final int NONE = -1;

  /** In place of an index: none has finished. */
  static final int PENDING = -2;

  /** As {@link #PENDING}, but another thread is testing some of them, or has finished one. */
  static final int BUSY = -3;

  private static final int INDEX = Constants.word("report.INDEX");
  private static final int BYTES = Constants.word("report.BYTES");
  private static final int ENVELOPE = Constants.word("report.ENVELOPE");
  private static final int DETAIL = Constants.word("report.DETAIL");
  private static final int REPORT_WORDS = Constants.word("report.SIZE");
  private static final int DONE = Constants.small("ending.DONE");
  private static final int CANCELLED = Constants.small("ending.CANCELLED");
  private static final int UNDELIVERED = Constants.small("ending.UNDELIVERED");

  /** Which requests of an array matter, and how many must finish. */
  enum Goal {
    /** One that is active. No other is tested once one has finished. */
    ANY,
    /** As many of the active ones as can, and at least one. */
    SOME,
    /** All that are active. */
    ALL,
    /** As many as can, also those that the program has freed. */
    SWEEP
  }

  private Completion() {}

  /** Returns whether a request has finished, after giving it a chance to. */
  static boolean test(Request request) {
    if (!request.isFinished()) {
      advance(null, request, Goal.ALL, Dispatch.NONBLOCKING, null);
    }
    return request.isFinished();
  }

  static void await(Request request) {
    if (!request.isFinished()) {
      await(null, request, Goal.ALL);
    }
  }

  /**
   * Tests requests, of which null ones are skipped. Returns the index of one that has finished, or
   * {@link #NONE}, which is the only good answer for {@link Goal#ALL}, or else why it cannot.
   */
  static int test(Request[] requests, Goal goal) {
    return advance(requests, null, goal, Dispatch.NONBLOCKING, null);
  }

  /** As {@link #test(Request[], Goal)}, until the goal is reached. */
  static int await(Request[] requests, Goal goal) {
    return await(requests, null, goal);
  }

  private static int await(Request[] many, Request one, Goal goal) {
    Backoff backoff = Carriers.isVirtual() ? new Backoff() : null;
    while (true) {
      int found =
          advance(
              many, one, goal, backoff == null ? Dispatch.BLOCKING : Dispatch.YIELDING, backoff);
      if (found >= NONE) {
        return found;
      } else if (backoff != null) {
        backoff.pause();
      } else {
        // Another thread has been given a completion, and is about to store it.
        Thread.yield();
      }
    }
  }

  /** Makes one call of the engine, for an array of requests or else for one. */
  private static int advance(Request[] many, Request one, Goal goal, int form, Backoff backoff) {
    Frame frame = Frame.take();
    try {
      int count = many == null ? 1 : many.length;
      long[] handles = frame.handles(count);
      int unfinished = 0;
      int found = NONE;
      for (int i = 0; i < count; i++) {
        Request request = many == null ? one : many[i];
        long handle = Handles.NULL;
        if (request != null && (request.isActive || many == null || goal == Goal.SWEEP)) {
          handle = request.handle();
          if (handle != Handles.NULL) {
            unfinished++;
          } else if (goal == Goal.ANY) {
            VarHandle.acquireFence();
            return i;
          } else if (goal != Goal.ALL) {
            found = i;
          }
        }
        handles[i] = handle;
      }
      VarHandle.acquireFence();
      if (unfinished == 0) {
        return found;
      }

      LongBuffer list = frame.list((1L + REPORT_WORDS) * count);
      if (many == null) {
        list.put(0, handles[0]);
      } else {
        list.put(0, handles, 0, count);
      }
      int code = goal == Goal.ALL ? Operation.WAITALL.code : Operation.WAITSOME.code;
      frame.put(Frame.ORDER, code | (found >= 0 ? Dispatch.NONBLOCKING : form) << Frame.FORM);
      frame.put(Frame.OWNER, Handles.NULL);
      frame.put(Frame.POSITION, count);
      if (backoff != null) {
        backoff.writeTo(frame);
      }
      long result = Dispatch.call(frame.address, null, null, null);
      if (backoff != null) {
        backoff.readFrom(frame);
      }

      int reports = (int) (result >> Dispatch.FLAG_BITS);
      if (reports > 0) {
        int least = storeAll(frame, list, reports, many, one);
        found = found < 0 ? least : Math.min(found, least);
      }
      if (goal == Goal.ALL ? reports == unfinished : found >= 0) {
        return goal == Goal.ALL ? NONE : found;
      }
      return (result & Dispatch.BUSY) != 0 ? BUSY : PENDING;
    } finally {
      frame.release();
    }
  }

  /**
   * Stores the reports that follow the handles in the list, and returns the least of their indices.
   * A request with more work to do may run a program's code, so the plain ones go first.
   */
  private static int storeAll(
      Frame frame, LongBuffer list, int reports, Request[] many, Request one) {
    int count = many == null ? 1 : many.length;
    long[] handles = frame.handles(count);
    int least = count;
    for (int pass = 0, left = reports; left > 0; pass++) {
      for (int i = 0; i < reports; i++) {
        int report = count + i * REPORT_WORDS;
        int index = Frame.first(list.get(report + INDEX));
        if (handles[index] == Handles.NULL) {
          continue;
        }
        Request request = many == null ? one : many[index];
        if (request == null || request.handle() != handles[index]) {
          // Another thread has changed the program's array meanwhile.
          request = Outstanding.find(handles[index]);
        }
        if (pass > 0 || left == 1 || request.onComplete == null) {
          handles[index] = Handles.NULL;
          left--;
          store(frame, list, report, request);
          least = Math.min(least, index);
        }
      }
    }
    return least;
  }

  /** Stores the report at a word of the list in its request. */
  private static void store(Frame frame, LongBuffer list, int report, Request request) {
    int ending = Frame.second(list.get(report + INDEX));
    long detail = list.get(report + DETAIL);
    try {
      if (ending == DONE && detail != 0) {
        frame.writeBack(detail, request.memory());
      } else if (ending == UNDELIVERED) {
        Object array = request.memory();
        detail = Dispatch.deliver(frame.address, (int) detail, array, Storage.shape(array));
        ending = detail < 0 ? DONE : ending;
      }
      if (ending == DONE) {
        request.finish(list.get(report + ENVELOPE), list.get(report + BYTES));
      } else if (ending == CANCELLED) {
        request.cancelled();
      } else {
        request.fail(
            Dispatch.failureClass(frame.address, (int) detail),
            Dispatch.failureText(frame.address, (int) detail));
      }
    } catch (VirtualMachineError e) {
      // The engine has ended this request and the others of its batch, so they must finish here.
      request.fail(e);
    }
  }
}
