package mpi4j;

import java.nio.Buffer;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/**
 * One started request of the engine. Whichever thread finds it finished delivers its data and
 * stores its outcome here, where it stays until the program asks.
 */
final class Transfer {
  /** How long {@link #complete} goes on. */
  enum Until {
    TESTED,
    ANY,
    ALL
  }

  /** Work that follows a transfer, also one that failed or was cancelled. */
  interface Sequel {
    /**
     * {@code bytes} is negative if no message arrived. What this throws is the transfer's failure.
     */
    void run(long bytes);
  }

  static final Transfer SENT = finished(Numbering.ANY_SOURCE);
  static final Transfer FROM_NOBODY = finished(Numbering.PROC_NULL);

  // What the bridge reports in place of a length.
  private static final long UNFINISHED = -1;
  private static final long CANCELLED = -2;
  private static final long FAILED = -3;

  /** A plain write of a volatile field would stall the processor once for each request. */
  private static final AtomicIntegerFieldUpdater<Transfer> DONE =
      AtomicIntegerFieldUpdater.newUpdater(Transfer.class, "done");

  private final long owner;
  private final long handle;

  /** The array to deliver into, or the direct memory that must outlive MPI's use of it. */
  private Object memory;

  private Sequel sequel;
  private volatile int done;
  private long bytes;
  private int source = Numbering.ANY_SOURCE;
  private int tag = Numbering.ANY_TAG;
  private String error;
  private Throwable failure;

  /** Whether a sweep has passed over this before. Guarded by {@link Outstanding}. */
  boolean aged;

  /** Whether this is the copy behind a buffered send. */
  boolean buffered;

  private Transfer(long owner, long handle, Object memory, Sequel sequel) {
    this.owner = owner;
    this.handle = handle;
    this.memory = memory;
    this.sequel = sequel;
  }

  private static Transfer finished(int source) {
    Transfer transfer = new Transfer(Handles.NULL, Handles.NULL, null, null);
    transfer.source = source;
    transfer.done = 1;
    return transfer;
  }

  /** Takes over a new request, whose errors follow the handler of {@code owner}. */
  static Transfer begin(long owner, long handle, Object memory, Sequel sequel) {
    Transfer transfer = new Transfer(owner, handle, memory, sequel);
    Outstanding.add(transfer);
    return transfer;
  }

  /** Takes over the copy behind a send that has returned. */
  static void beginBuffered(long owner, long handle, SendMode mode) {
    begin(owner, handle, null, null).buffered = mode == SendMode.BUFFERED;
  }

  boolean isDone() {
    return done != 0;
  }

  /** Returns whether this has finished, after giving it a chance to. */
  boolean test() {
    complete(new Transfer[] {this}, Until.TESTED);
    return isDone();
  }

  /** Waits until this has finished, and throws if it failed. */
  void await() {
    if (!isDone()) {
      complete(new Transfer[] {this}, Until.ALL);
    }
    check(Numbering.UNDEFINED);
  }

  void cancel() {
    if (!isDone()) {
      Requests.cancel(handle);
    }
  }

  /** Leaves this to finish by itself. */
  void release(boolean mayBeStaged) {
    if (!isDone()) {
      Requests.release(handle);
      Object target = memory;
      if (target != null && (mayBeStaged || sequel != null || !(target instanceof Buffer))) {
        Outstanding.addReleased(this);
      }
    }
  }

  /** Returns the status of a finished transfer, or throws its failure. */
  <S> S status(int index, Type type, int count, StatusFactory<S> factory) {
    check(index);
    return factory.create(source, tag, Math.max(bytes, 0), bytes == CANCELLED, index, type, count);
  }

  private void check(int index) {
    if (error != null) {
      throw Errors.raise(owner, tag, index < 0 ? error : "request " + index + ": " + error, null);
    } else if (failure != null) {
      throw Errors.rethrow(failure);
    }
  }

  /** Advances transfers, of which null ones are skipped. */
  static void complete(Transfer[] transfers, Until until) {
    Until inNativeCode = Blocking.isVirtual() ? Until.TESTED : until;
    // Another thread may have been given a completion and not yet have stored it.
    while (!advance(transfers, until, inNativeCode) && until != Until.TESTED) {
      Thread.yield();
    }
  }

  /** Returns whether the goal has been reached. */
  private static boolean advance(Transfer[] transfers, Until goal, Until inNativeCode) {
    Transfer[] pending = new Transfer[transfers.length];
    int count = 0;
    for (Transfer transfer : transfers) {
      if (transfer != null && !transfer.isDone()) {
        pending[count++] = transfer;
      } else if (transfer != null && goal == Until.ANY) {
        inNativeCode = Until.TESTED;
        goal = Until.TESTED;
      }
    }
    if (count == 0) {
      return true;
    }
    long[] slots = new long[2 * count];
    Object[] arrays = new Object[count];
    for (int i = 0; i < count; i++) {
      slots[2 * i] = pending[i].handle;
      arrays[i] = pending[i].memory;
    }
    String[] errors = Requests.complete(slots, arrays, inNativeCode.ordinal());
    int finished = 0;
    for (int i = 0; i < count; i++) {
      if (slots[2 * i] != UNFINISHED) {
        pending[i].finish(
            slots[2 * i], slots[2 * i + 1], slots[2 * i] == FAILED ? errors[i] : null);
        finished++;
      }
    }
    return goal == Until.TESTED || finished >= (goal == Until.ALL ? count : 1);
  }

  /** With an error, {@code envelope} is its class, which {@link #tag} then holds. */
  private void finish(long length, long envelope, String message) {
    bytes = length;
    error = message;
    if (length != CANCELLED) {
      source = (int) (envelope >> 32);
      tag = (int) envelope;
    }
    if (sequel != null) {
      try {
        sequel.run(length);
      } catch (RuntimeException | Error e) {
        failure = e;
      }
      sequel = null;
    }
    memory = null;
    DONE.lazySet(this, 1);
  }
}
