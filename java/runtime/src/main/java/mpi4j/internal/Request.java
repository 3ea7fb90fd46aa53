package mpi4j.internal;

import java.lang.invoke.VarHandle;
import java.nio.Buffer;

/**
 * A request of the engine, and the buffers that must outlive it. Whichever thread finds it finished
 * delivers its data and stores its outcome here, where it stays until the program asks.
 *
 * <p>Each API's request extends this, so that starting one makes one object and an array of them
 * needs no copy. It adds no public member to theirs: {@link Requests} has the calls.
 */
public class Request {
  /** Stands for the length of a cancelled receive. */
  private static final long CANCELLED = -1;

  /** Whether it has been started, and its completion has not been reported to the program. */
  boolean isActive;

  /** Whether it sends the copy of a send that has returned. */
  boolean isCopy;

  /** Whether that send was a buffered one. */
  boolean isBuffered;

  /** Whether it keeps an arena open until it is found finished. */
  boolean holdsArena;

  /** Whether a sweep has passed over it since its start. */
  boolean isAged;

  long owner;
  long bytes;

  /** The source and the tag: as they were asked for, and once it has finished as they are. */
  long envelope;

  Persistence persistence;
  OnComplete onComplete;
  Check check;

  /** The engine's, or null once the outcome is here. */
  private long handle;

  /** The array to deliver into, or direct memory that must outlive MPI's use of it. */
  private Object memory;

  /** What {@link #onComplete} has thrown, or the engine's {@link Failure}. */
  private Object failure;

  // Those of a receive, for its status.
  private Datatype type;
  private int count;

  private record Failure(int errorClass, String text) {}

  /** Holds a collective's direct send buffer. */
  private record Keeper(Object memory, OnComplete next) implements OnComplete {
    @Override
    public void run(long bytes) {
      if (next != null) {
        next.run(bytes);
      }
    }
  }

  /** Makes one that was never active. */
  protected Request() {}

  final void expect(Datatype type, int count) {
    this.type = type;
    this.count = count;
  }

  /** Takes over a request that the engine has started. */
  final void begin(
      long handle,
      long owner,
      long from,
      Object sent,
      Object got,
      Reducer reducer,
      ArenaHold holds) {
    this.owner = owner;
    envelope = from;
    failure = null;
    isAged = false;
    if (reducer != null) {
      onComplete = onComplete == null ? reducer : OnComplete.both(reducer, onComplete);
    }
    holdsArena = holds != null;
    if (holdsArena) {
      onComplete = holds.after(onComplete);
    }
    if (got != null) {
      memory = got;
      if (sent instanceof Buffer) {
        onComplete = new Keeper(sent, onComplete);
      }
    } else if (sent instanceof Buffer) {
      memory = sent;
    }
    VarHandle.releaseFence();
    this.handle = handle;
  }

  /** Takes the outcome of a call that needed no request of the engine. */
  final void finishAtOnce(long owner, long envelope, long bytes) {
    this.owner = owner;
    failure = null;
    finish(envelope, bytes);
  }

  /** Returns the engine's handle. Once that is null, a fence must precede reading the outcome. */
  final long handle() {
    return handle;
  }

  final boolean isFinished() {
    boolean finished = handle == Handles.NULL;
    VarHandle.acquireFence();
    return finished;
  }

  final Object memory() {
    return memory;
  }

  final void cancelled() {
    finish(Frame.pair(Numbering.ANY_SOURCE, Numbering.ANY_TAG), CANCELLED);
  }

  final void fail(int errorClass, String text) {
    failure = new Failure(errorClass, text);
    cancelled();
  }

  final void fail(Throwable cause) {
    failure = cause;
    cancelled();
  }

  final void finish(long envelope, long bytes) {
    this.envelope = envelope;
    this.bytes = bytes;
    if (onComplete != null) {
      runOnComplete();
    }
    memory = null;
    VarHandle.releaseFence();
    handle = Handles.NULL;
  }

  private void runOnComplete() {
    boolean isNoted = FreedReceives.noteDelivering();
    try {
      onComplete.run(bytes);
    } catch (RuntimeException | Error e) {
      failure = failure == null ? e : failure;
    }
    if (isNoted) {
      FreedReceives.forgetDelivering();
    }
    onComplete = null;
  }

  /** Notes that the program has heard of its end, or with {@code isDone} false has given it up. */
  final void endCheck(boolean isDone) {
    Check ended = check;
    check = null;
    if (ended != null && isDone) {
      ended.conclude(owner);
    } else if (ended != null) {
      ended.forget();
    }
  }

  /** Throws the failure of a finished request, which may have an index in an array. */
  final void ensureSucceeded(int index) {
    if (failure instanceof Failure it) {
      throw Errors.raise(
          owner, it.errorClass, index < 0 ? it.text : "request " + index + ": " + it.text, null);
    } else if (failure != null) {
      throw Errors.rethrow((Throwable) failure);
    }
  }

  /** Returns the status of a finished request, or throws its failure. */
  final <S> S status(int index, StatusFactory<S> factory) {
    if (Check.IS_ON) {
      endCheck(true);
    }
    if (failure != null) {
      ensureSucceeded(index);
    }
    return factory.create(
        Frame.first(envelope),
        Frame.second(envelope),
        Math.max(bytes, 0),
        bytes == CANCELLED,
        index,
        type,
        count);
  }
}
