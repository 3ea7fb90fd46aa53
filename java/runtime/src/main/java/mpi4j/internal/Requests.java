package mpi4j.internal;

import java.util.Arrays;
import java.util.function.LongUnaryOperator;
import mpi4j.internal.Completion.Goal;

/**
 * The calls on requests. A request is active from its start until its completion has been reported.
 * In arrays, null stands for an inactive one.
 */
@SuppressWarnings("try") // A span is only closed.
public final class Requests {
  static {
    Bridge.bind(Requests.class);
  }

  /** In place of an index: no request is active. */
  public static final int NONE = Completion.NONE;

  private Requests() {}

  /** Returns a request that was never active, for code that has no API's. */
  public static Request create() {
    return new Request();
  }

  /** Has work follow a request that is about to be started. */
  public static <R extends Request> R whenComplete(R request, OnComplete work) {
    ((Request) request).onComplete = work;
    return request;
  }

  /** As {@link #whenComplete}, after any other work. The step gets and returns the length. */
  public static Request thenConvert(Request request, LongUnaryOperator step) {
    OnComplete first = request.onComplete;
    // The first may correct the length.
    OnComplete last = bytes -> request.bytes = step.applyAsLong(bytes < 0 ? bytes : request.bytes);
    return whenComplete(request, first == null ? last : OnComplete.both(first, last));
  }

  /** Returns whether a request has been started and its completion not yet reported. */
  public static boolean isActive(Request request) {
    return request.isActive;
  }

  /** Returns whether a request is persistent and has not been freed. */
  public static boolean isPersistent(Request request) {
    return request.persistence != null;
  }

  /** {@code MPI_Start}. */
  public static void start(Request request) {
    try (Span span = Span.of("start", "Start")) {
      Persistence persistence = request.persistence;
      if (persistence == null) {
        throw Errors.raise(ErrorClass.REQUEST, "the request has been freed");
      } else if (request.isActive && !Completion.test(request)) {
        throw Errors.raise(
            persistence.comm(), ErrorClass.REQUEST, "the request is still active", null);
      } else if (request.isActive) {
        take(request, Numbering.UNDEFINED, StatusFactory.NONE);
      }
      persistence.start(request);
    }
  }

  /** {@code MPI_Startall}. */
  public static void startAll(Request[] requests) {
    try (Span span = Span.of("startAll", "Startall")) {
      for (Request request : requests) {
        if (request != null) {
          start(request);
        }
      }
    }
  }

  /** {@code MPI_Cancel}. It does nothing to an inactive request. */
  public static void cancel(Request request) {
    if (request.isActive) {
      cancelTransfer(request);
    }
  }

  /** Asks for the transfer behind a request to be cancelled, also if that has been freed. */
  public static void cancelTransfer(Request request) {
    long handle = request.handle();
    request.endCheck(false);
    if (handle != Handles.NULL) {
      cancel0(handle);
    }
  }

  /** Returns whether the transfer behind a request has finished, after giving it a chance to. */
  public static boolean testTransfer(Request request) {
    return Completion.test(request);
  }

  /** {@code MPI_Request_free}. An active transfer goes on. */
  public static void free(Request request) {
    long handle = request.isActive ? request.handle() : Handles.NULL;
    Persistence persistence = request.persistence;
    request.isActive = false;
    request.persistence = null;
    request.endCheck(false);
    long[] freed = handle != Handles.NULL && Lifecycle.isRunning() ? free0(handle) : null;
    if (freed != null && (freed[2] != 0 || request.onComplete != null)) {
      FreedReceives.add(request, freed[0], freed[1] != 0);
    } else if (handle != Handles.NULL && request.holdsArena) {
      // A send, which the program may likewise learn to have arrived, and then close the arena.
      FreedReceives.add(request, 0, false);
    }
    if (persistence != null) {
      persistence.free();
    }
  }

  /** {@code MPI_Wait}. */
  public static <S> S await(Request request, StatusFactory<S> factory) {
    try (Span span = Span.of("waitFor", "Wait")) {
      Lifecycle.ensureRunning();
      if (request.isActive) {
        Completion.await(request);
      }
      FreedReceives.deliver();
      return take(request, Numbering.UNDEFINED, factory);
    }
  }

  /** Returns whether {@link #await} would return at once. */
  public static boolean isReady(Request request) {
    try (Span span = Span.of("test", "Test")) {
      Lifecycle.ensureRunning();
      boolean ready = !request.isActive || Completion.test(request);
      FreedReceives.deliver();
      return ready;
    }
  }

  /** {@code MPI_Request_get_status}: returns null if unfinished, and leaves the request active. */
  public static <S> S peek(Request request, StatusFactory<S> factory) {
    try (Span span = Span.of("getStatus")) {
      if (!isReady(request)) {
        return null;
      }
      return request.isActive ? request.status(Numbering.UNDEFINED, factory) : factory.empty();
    }
  }

  /**
   * Finds a finished request for {@code MPI_Waitany} and {@code MPI_Testany}, which stays active
   * until {@link #take}. Returns its index, {@link #NONE}, or less if none has finished and it must
   * not wait.
   */
  public static int any(Request[] requests, boolean blocks) {
    try (Span span = blocks ? Span.of("waitAny", "Waitany") : Span.of("testAny", "Testany")) {
      return settle(requests, Goal.ANY, blocks);
    }
  }

  /**
   * {@code MPI_Waitsome} and {@code MPI_Testsome}. Returns null if no request is active, and else
   * the statuses of those that have finished, each with its index.
   */
  public static <S> S[] some(Request[] requests, boolean blocks, StatusFactory<S> factory) {
    try (Span span = blocks ? Span.of("waitSome", "Waitsome") : Span.of("testSome", "Testsome")) {
      if (settle(requests, Goal.SOME, blocks) == NONE) {
        return null;
      }
      int[] indices = new int[Math.min(requests.length, Long.SIZE)];
      int found = 0;
      for (int i = 0; i < requests.length; i++) {
        if (requests[i] != null && requests[i].isActive && requests[i].isFinished()) {
          indices = found < indices.length ? indices : Arrays.copyOf(indices, requests.length);
          indices[found++] = i;
        }
      }
      return takeAll(requests, indices, found, factory);
    }
  }

  /**
   * {@code MPI_Waitall} and {@code MPI_Testall}. Returns null, with no request changed, if some are
   * unfinished and it must not wait. The status of an inactive request is null.
   */
  public static <S> S[] all(Request[] requests, boolean blocks, StatusFactory<S> factory) {
    try (Span span = blocks ? Span.of("waitAll", "Waitall") : Span.of("testAll", "Testall")) {
      boolean finished = settle(requests, Goal.ALL, blocks) == NONE;
      return finished ? takeAll(requests, null, requests.length, factory) : null;
    }
  }

  /** Reports the completion of a finished request, which may have an index in an array. */
  public static <S> S take(Request request, int index, StatusFactory<S> factory) {
    if (!request.isActive) {
      return factory.empty();
    }
    request.isActive = false;
    return request.status(index, factory);
  }

  /** Waits until every buffered send has been delivered, as {@code MPI_Buffer_detach} does. */
  public static void flushBufferedSends() {
    try (Span span = Span.ofCaller()) {
      Lifecycle.ensureRunning();
      for (Request request : Outstanding.allUnfinished()) {
        if (request.isBuffered) {
          Completion.await(request);
          request.ensureSucceeded(Numbering.UNDEFINED);
        }
      }
    }
  }

  /**
   * Takes the requests at the first indices, or all for null. If any failed it throws the first
   * failure, with the others suppressed, and all are inactive even so.
   */
  private static <S> S[] takeAll(
      Request[] requests, int[] indices, int count, StatusFactory<S> factory) {
    S[] statuses = factory.newArray(count);
    RuntimeException failure = null;
    for (int i = 0; i < count; i++) {
      Request request = requests[indices == null ? i : indices[i]];
      try {
        if (request != null && request.isActive) {
          S status = take(request, indices == null ? Numbering.UNDEFINED : indices[i], factory);
          if (status != null) {
            statuses[i] = status;
          }
        }
      } catch (RuntimeException e) {
        if (failure == null) {
          failure = e;
        } else if (failure != e) {
          failure.addSuppressed(e);
        }
      }
    }
    if (failure != null) {
      throw failure;
    }
    return statuses;
  }

  private static int settle(Request[] requests, Goal goal, boolean blocks) {
    Lifecycle.ensureRunning();
    int found = blocks ? Completion.await(requests, goal) : Completion.test(requests, goal);
    FreedReceives.deliver();
    return found;
  }

  private static native void cancel0(long request);

  /**
   * Returns null if the request has nothing to deliver. Else it returns the fields of the engine's
   * {@code Freed}: the serial number, 1 if the receive is short, and 1 if its data are staged.
   */
  private static native long[] free0(long request);
}
