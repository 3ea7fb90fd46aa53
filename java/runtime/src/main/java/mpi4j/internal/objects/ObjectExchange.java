package mpi4j.internal.objects;

import static mpi4j.internal.Operation.ALLGATHER;
import static mpi4j.internal.Operation.ALLGATHERV;
import static mpi4j.internal.Operation.ALLREDUCE;
import static mpi4j.internal.Operation.ALLTOALL;
import static mpi4j.internal.Operation.ALLTOALLV;
import static mpi4j.internal.Operation.BCAST;
import static mpi4j.internal.Operation.GATHER;
import static mpi4j.internal.Operation.GATHERV;
import static mpi4j.internal.Operation.REDUCE;
import static mpi4j.internal.Operation.SCATTER;
import static mpi4j.internal.Operation.SCATTERV;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import mpi4j.internal.Call;
import mpi4j.internal.Communicators;
import mpi4j.internal.Datatype;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.Errors;
import mpi4j.internal.Op;
import mpi4j.internal.Operation;
import mpi4j.internal.Span;
import mpi4j.internal.TypedCall;

/**
 * Moves encoded objects among all ranks, in two steps: lengths, then bytes. A rank that cannot
 * produce its objects says so in the first, and then every rank throws, so that none is stranded.
 */
final class ObjectExchange implements AutoCloseable {
  private static final int FAILED = -1;

  /** From so many bytes or elements in all, the ranks make sure that each has found memory. */
  static final int MUCH = 1 << 20;

  /** So much of a failure's text goes to the other ranks. */
  private static final int REASON_CHARS = 500;

  private final List<ByteBuffer> borrowed = new ArrayList<>();
  private final boolean isTyped;
  private boolean hasBegun;
  private Throwable failure;

  final long comm;
  final int rank;
  final int size;

  /** That of a typed call. Any other has the span of its {@link Call}. */
  private Span span;

  ObjectExchange(long comm, Operation operation, int root) {
    this(comm, root, false);
    boolean hasRoot =
        List.of(BCAST, GATHER, GATHERV, SCATTER, SCATTERV, REDUCE).contains(operation);
    hasBegun = Communicators.beginObjects(comm, operation, hasRoot ? root : -1);
  }

  /** Begins a typed call, each of whose messages is one {@link Value}. */
  ObjectExchange(long comm, TypedCall call, int root) {
    this(comm, root, true);
    span = Span.of(call, comm);
    try {
      hasBegun = Communicators.beginObjects(comm, call, call.hasRoot() ? root : -1);
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  private ObjectExchange(long comm, int root, boolean isTyped) {
    this.comm = comm;
    this.isTyped = isTyped;
    rank = Communicators.rank(comm);
    size = Communicators.size(comm);
    if (Communicators.isInter(comm)) {
      String calls = isTyped ? "typed collectives" : "collectives on objects";
      throw refusal(ErrorClass.COMM, calls + " need an intracommunicator");
    } else if (root < 0 || root >= size) {
      throw refusal(ErrorClass.ROOT, "root " + root + " is outside the ranks 0 to " + (size - 1));
    }
  }

  /** Returns the root's message. */
  ByteBuffer broadcast(Supplier<Object[]> objects, int root) {
    ByteBuffer own = rank == root ? encode(objects) : null;
    int[] length = {length(own)};
    Call.of(BCAST, comm).receive(length, 0, 1, Datatype.INT).root(root).run();
    ensureSucceeded(length, root);
    ByteBuffer room = borrowOnAll(rank != root, length[0], length[0]);
    ByteBuffer message = rank == root ? own : room;
    Call.of(BCAST, comm).receive(message, 0, length[0], Datatype.BYTE).root(root).run();
    return message;
  }

  /** Returns each rank's message: everywhere if {@code toAll}, else at the root only. */
  ByteBuffer[] gather(Supplier<Object[]> objects, boolean toAll, int root) {
    ByteBuffer own = encode(objects);
    int[] lengths = tell(ALLGATHER, new int[] {length(own)}, 1);
    int[] starts = starts(lengths);
    ByteBuffer all = borrowOnAll(toAll || rank == root, starts[size], starts[size]);
    Call.of(toAll ? ALLGATHERV : GATHERV, comm)
        .send(own, 0, own.limit(), Datatype.BYTE)
        .receive(all, 0, lengths, starts, Datatype.BYTE)
        .root(root)
        .run();
    return all == null ? null : split(all, starts);
  }

  /** Returns this rank's message from the root. */
  ByteBuffer scatter(IntFunction<Object[]> objects, int root) {
    int[] lengths = new int[size];
    ByteBuffer all = rank == root ? encodeEach(objects, lengths) : null;
    Call.of(BCAST, comm).receive(lengths, 0, size, Datatype.INT).root(root).run();
    ensureSucceeded(lengths, root);
    int[] starts = starts(lengths);
    ByteBuffer own = borrowOnAll(true, lengths[rank], starts[size]);
    Call.of(SCATTERV, comm)
        .send(all, 0, lengths, starts, Datatype.BYTE)
        .receive(own, 0, lengths[rank], Datatype.BYTE)
        .root(root)
        .run();
    return own;
  }

  /** Returns each rank's message for this one. */
  ByteBuffer[] allToAll(IntFunction<Object[]> objects) {
    int[] sent = new int[size];
    ByteBuffer outgoing = encodeEach(objects, sent);
    int[] lengths = tell(ALLTOALL, sent, 1);
    int[] starts = attempt(() -> starts(lengths));
    ByteBuffer all = attempt(() -> borrow(starts[size]));
    agree();
    int[] sentStarts = starts(sent);
    Call.of(ALLTOALLV, comm)
        .send(outgoing, 0, sent, sentStarts, Datatype.BYTE)
        .receive(all, 0, lengths, starts, Datatype.BYTE)
        .run();
    return split(all, starts);
  }

  /** Opens a channel on all ranks, or throws on all if an attempt has failed on any. */
  Channel openChannel() {
    return new Channel(comm, tell(ALLGATHER, new int[] {ObjectTransfers.newTag()}, 1));
  }

  /** Returns the work's result, or null after keeping its failure for the next exchange. */
  <T> T attempt(Supplier<T> work) {
    try {
      return failure == null ? work.get() : null;
    } catch (Throwable e) {
      fail(e);
      return null;
    }
  }

  /** Keeps a failure for the next exchange. Some languages' lambdas throw checked ones too. */
  void fail(Throwable cause) {
    failure = cause;
  }

  /** Throws on every rank if an attempt has failed on any. */
  void agree() {
    least();
  }

  /** As {@link #agree}, and returns the least of each number over all ranks, at the same index. */
  int[] least(int... numbers) {
    int[] all = Arrays.copyOf(numbers, numbers.length + 1);
    all[numbers.length] = failure == null ? size : rank;
    Call.of(ALLREDUCE, comm).inPlace().receive(all, 0, all.length, Datatype.INT).op(Op.MIN).run();
    if (all[numbers.length] < size) {
      throw failureOf(all[numbers.length]);
    }
    return all;
  }

  /**
   * Gives each rank some numbers, or with ALLGATHER all ranks the same, and returns those from each
   * in a row. The first must not be negative. It throws on all if an attempt has failed on any.
   */
  int[] tell(Operation operation, int[] given, int each) {
    int[] got = new int[size * each];
    if (failure != null) {
      Arrays.fill(given, FAILED);
    }
    Call.of(operation, comm)
        .send(given, 0, each, Datatype.INT)
        .receive(got, 0, each, Datatype.INT)
        .run();
    for (int from = 0; from < size; from++) {
      if (got[from * each] == FAILED) {
        throw failureOf(from);
      }
    }
    return got;
  }

  RuntimeException refusal(int errorClass, String message) {
    return Errors.raise(comm, errorClass, message, null);
  }

  @Override
  @SuppressWarnings("try") // A span is only closed.
  public void close() {
    try (Span ending = span) {
      if (hasBegun) {
        Communicators.endObjects(comm);
      }
    }
    for (int i = 0; i < borrowed.size(); i++) {
      Scratch.release(borrowed.get(i));
    }
  }

  /** Returns a message that lasts until {@link #close}, or null as {@link #attempt} does. */
  ByteBuffer encode(Supplier<Object[]> objects) {
    ByteBuffer message =
        attempt(
            () -> {
              Object[] given = objects.get();
              return ObjectMessage.encode(comm, isTyped ? Value.of(given[0]) : given, false);
            });
    if (message != null) {
      borrowed.add(message);
    }
    return message;
  }

  /** Returns the messages for all ranks side by side, and fills in their lengths. */
  private ByteBuffer encodeEach(IntFunction<Object[]> objects, int[] lengths) {
    ByteBuffer[] messages = new ByteBuffer[size];
    Arrays.setAll(messages, to -> encode(() -> objects.apply(to)));
    Arrays.setAll(lengths, to -> length(messages[to]));
    ByteBuffer all = attempt(() -> borrow(starts(lengths)[size]));
    if (all == null) {
      Arrays.fill(lengths, FAILED);
    } else {
      Arrays.stream(messages).forEach(all::put);
    }
    return all;
  }

  /** Returns scratch memory that lasts until {@link #close}. */
  ByteBuffer borrow(int bytes) {
    ByteBuffer memory = Scratch.allocate(bytes);
    borrowed.add(memory);
    return memory;
  }

  /**
   * As {@link #borrow} on the ranks that need it, and else null. If the call moves much in all, a
   * rank that lacks the memory makes every rank throw.
   */
  private ByteBuffer borrowOnAll(boolean isNeeded, int bytes, int inAll) {
    if (inAll < MUCH) {
      return isNeeded ? borrow(bytes) : null;
    }
    ByteBuffer memory = isNeeded ? attempt(() -> borrow(bytes)) : null;
    agree();
    return memory;
  }

  private static int length(ByteBuffer message) {
    return message == null ? FAILED : message.limit();
  }

  /** Returns where each block starts, and their total behind them. */
  private int[] starts(int[] lengths) {
    int[] starts = new int[size + 1];
    for (int i = 0; i < size; i++) {
      starts[i + 1] = starts[i] + lengths[i];
      if (starts[i + 1] < 0) {
        throw refusal(ErrorClass.COUNT, "the objects of all ranks together take more than 2 GiB");
      }
    }
    return starts;
  }

  private ByteBuffer[] split(ByteBuffer all, int[] starts) {
    ByteBuffer[] messages = new ByteBuffer[size];
    Arrays.setAll(messages, from -> all.slice(starts[from], starts[from + 1] - starts[from]));
    return messages;
  }

  /** Throws if the root has sent a failure in place of its lengths. */
  private void ensureSucceeded(int[] lengths, int root) {
    if (lengths[0] == FAILED) {
      throw failureOf(root);
    }
  }

  /**
   * All ranks call this together, and learn the culprit's reason. Whichever of them ends the job
   * first can then tell it.
   */
  private RuntimeException failureOf(int culprit) {
    char[] reason = new char[REASON_CHARS];
    if (rank == culprit) {
      String text = Errors.textOf(failure);
      text.getChars(0, Math.min(text.length(), reason.length), reason, 0);
    }
    Call.of(BCAST, comm).receive(reason, 0, reason.length, Datatype.CHAR).root(culprit).run();
    return failure != null
        ? Errors.rethrow(failure)
        : refusal(
            ErrorClass.OTHER,
            "the call failed on rank " + culprit + ": " + new String(reason).trim());
  }
}
