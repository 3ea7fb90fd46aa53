package mpi4j;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/**
 * Moves encoded objects among all ranks, in two steps: lengths, then bytes. A rank that cannot
 * produce its objects says so in the first, and then every rank throws, so that none is stranded.
 */
final class ObjectExchange implements AutoCloseable {
  private static final int FAILED = -1;

  private final long comm;
  private final List<ByteBuffer> borrowed = new ArrayList<>();
  private Throwable failure;

  final int rank;
  final int size;

  ObjectExchange(long comm, int root) {
    this.comm = comm;
    rank = Communicators.rank(comm);
    size = Communicators.size(comm);
    if (Communicators.isInter(comm)) {
      throw Errors.raise(
          comm, ErrorClass.COMM, "collectives on objects need an intracommunicator", null);
    } else if (root < 0 || root >= size) {
      throw Errors.raise(
          comm, ErrorClass.ROOT, "root " + root + " is outside the ranks 0 to " + (size - 1), null);
    }
  }

  /** Returns the root's message. */
  ByteBuffer broadcast(Supplier<Object[]> objects, int root) {
    ByteBuffer own = rank == root ? encode(objects) : null;
    int[] length = {length(own)};
    move(Movement.BCAST, null, length, 1, Type.INT, root);
    ensureNoneFailed(length, root);
    ByteBuffer message = rank == root ? own : borrow(length[0]);
    move(Movement.BCAST, null, message, length[0], Type.BYTE, root);
    return message;
  }

  /** Returns each rank's message: everywhere if {@code toAll}, else at the root only. */
  ByteBuffer[] gather(Supplier<Object[]> objects, boolean toAll, int root) {
    ByteBuffer own = encode(objects);
    int[] lengths = new int[size];
    move(Movement.ALL_GATHER, new int[] {length(own)}, lengths, 1, Type.INT, root);
    ensureNoneFailed(lengths, FAILED);
    int[] starts = starts(lengths);
    ByteBuffer all = toAll || rank == root ? borrow(starts[size]) : null;
    Collectives.moveUneven(
        comm,
        toAll ? Movement.ALL_GATHER : Movement.GATHER,
        own,
        0,
        own.limit(),
        null,
        null,
        Type.BYTE,
        all,
        0,
        0,
        lengths,
        starts,
        Type.BYTE,
        root);
    return all == null ? null : split(all, starts);
  }

  /** Returns this rank's message from the root. */
  ByteBuffer scatter(IntFunction<Object[]> objects, int root) {
    int[] lengths = new int[size];
    ByteBuffer all = rank == root ? encodeEach(objects, lengths) : null;
    move(Movement.BCAST, null, lengths, size, Type.INT, root);
    ensureNoneFailed(lengths, root);
    ByteBuffer own = borrow(lengths[rank]);
    Collectives.moveUneven(
        comm,
        Movement.SCATTER,
        all,
        0,
        0,
        lengths,
        starts(lengths),
        Type.BYTE,
        own,
        0,
        lengths[rank],
        null,
        null,
        Type.BYTE,
        root);
    return own;
  }

  /** Returns each rank's message for this one. */
  ByteBuffer[] allToAll(IntFunction<Object[]> objects) {
    int[] sent = new int[size];
    int[] lengths = new int[size];
    ByteBuffer outgoing = encodeEach(objects, sent);
    move(Movement.ALL_TO_ALL, sent, lengths, 1, Type.INT, 0);
    ensureNoneFailed(lengths, FAILED);
    int[] starts = attempt(() -> starts(lengths));
    agree();
    ByteBuffer all = borrow(starts[size]);
    Collectives.moveUneven(
        comm,
        Movement.ALL_TO_ALL,
        outgoing,
        0,
        0,
        sent,
        starts(sent),
        Type.BYTE,
        all,
        0,
        0,
        lengths,
        starts,
        Type.BYTE,
        0);
    return split(all, starts);
  }

  /** Returns the work's result, or null after keeping its failure for the next exchange. */
  <T> T attempt(Supplier<T> work) {
    try {
      return failure == null ? work.get() : null;
    } catch (RuntimeException | Error e) {
      failure = e;
      return null;
    }
  }

  /** Throws on every rank if an attempt has failed on any. */
  void agree() {
    int[] outcomes = new int[size];
    move(Movement.ALL_GATHER, new int[] {failure == null ? 0 : FAILED}, outcomes, 1, Type.INT, 0);
    ensureNoneFailed(outcomes, FAILED);
  }

  @Override
  public void close() {
    borrowed.forEach(Scratch::release);
  }

  private void move(
      Movement movement, Object sendbuf, Object recvbuf, int count, Type type, int root) {
    Collectives.move(comm, movement, sendbuf, 0, count, type, recvbuf, 0, count, type, root);
  }

  private ByteBuffer encode(Supplier<Object[]> objects) {
    ByteBuffer message = attempt(() -> ObjectMessage.encode(comm, objects.get(), false));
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

  private ByteBuffer borrow(int bytes) {
    ByteBuffer memory = Scratch.allocate(bytes);
    borrowed.add(memory);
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
        throw Errors.raise(
            comm, ErrorClass.COUNT, "the objects of all ranks together take more than 2 GiB", null);
      }
    }
    return starts;
  }

  private ByteBuffer[] split(ByteBuffer all, int[] starts) {
    ByteBuffer[] messages = new ByteBuffer[size];
    Arrays.setAll(messages, from -> all.slice(starts[from], starts[from + 1] - starts[from]));
    return messages;
  }

  /** The lengths come from {@code root}, or each from its rank if that is negative. */
  private void ensureNoneFailed(int[] lengths, int root) {
    for (int i = 0; i < lengths.length; i++) {
      if (lengths[i] == FAILED) {
        throw failure != null
            ? Errors.rethrow(failure)
            : Errors.raise(
                comm,
                ErrorClass.OTHER,
                "the call failed on rank " + (root < 0 ? i : root) + ", whose exception tells why",
                null);
      }
    }
  }
}
