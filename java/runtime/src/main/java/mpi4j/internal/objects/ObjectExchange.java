package mpi4j.internal.objects;

import static mpi4j.internal.Operation.ALLGATHER;
import static mpi4j.internal.Operation.ALLGATHERV;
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
import mpi4j.internal.Operation;

/**
 * Moves encoded objects among all ranks, in two steps: lengths, then bytes. A rank that cannot
 * produce its objects says so in the first, and then every rank throws, so that none is stranded.
 */
final class ObjectExchange implements AutoCloseable {
  private static final int FAILED = -1;

  private final long comm;
  private final List<ByteBuffer> borrowed = new ArrayList<>();
  private final boolean hasBegun;
  private Throwable failure;

  final int rank;
  final int size;

  ObjectExchange(long comm, Operation operation, int root) {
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
    boolean hasRoot =
        List.of(BCAST, GATHER, GATHERV, SCATTER, SCATTERV, REDUCE).contains(operation);
    hasBegun = Communicators.beginObjects(comm, operation, hasRoot ? root : -1);
  }

  /** Returns the root's message. */
  ByteBuffer broadcast(Supplier<Object[]> objects, int root) {
    ByteBuffer own = rank == root ? encode(objects) : null;
    int[] length = {length(own)};
    Call.of(BCAST, comm).receive(length, 0, 1, Datatype.INT).root(root).run();
    ensureNoneFailed(length, root);
    ByteBuffer message = rank == root ? own : borrow(length[0]);
    Call.of(BCAST, comm).receive(message, 0, length[0], Datatype.BYTE).root(root).run();
    return message;
  }

  /** Returns each rank's message: everywhere if {@code toAll}, else at the root only. */
  ByteBuffer[] gather(Supplier<Object[]> objects, boolean toAll, int root) {
    ByteBuffer own = encode(objects);
    int[] lengths = new int[size];
    exchange(ALLGATHER, new int[] {length(own)}, lengths);
    ensureNoneFailed(lengths, FAILED);
    int[] starts = starts(lengths);
    ByteBuffer all = toAll || rank == root ? borrow(starts[size]) : null;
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
    ensureNoneFailed(lengths, root);
    ByteBuffer own = borrow(lengths[rank]);
    int[] starts = starts(lengths);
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
    int[] lengths = new int[size];
    ByteBuffer outgoing = encodeEach(objects, sent);
    exchange(ALLTOALL, sent, lengths);
    ensureNoneFailed(lengths, FAILED);
    int[] starts = attempt(() -> starts(lengths));
    agree();
    ByteBuffer all = borrow(starts[size]);
    int[] sentStarts = starts(sent);
    Call.of(ALLTOALLV, comm)
        .send(outgoing, 0, sent, sentStarts, Datatype.BYTE)
        .receive(all, 0, lengths, starts, Datatype.BYTE)
        .run();
    return split(all, starts);
  }

  /** Opens a channel on all ranks, or throws on all if an attempt has failed on any. */
  Channel openChannel() {
    int[] tags = new int[size];
    exchange(ALLGATHER, new int[] {failure == null ? ObjectTransfers.newTag() : FAILED}, tags);
    ensureNoneFailed(tags, FAILED);
    return new Channel(comm, tags);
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
    exchange(ALLGATHER, new int[] {failure == null ? 0 : FAILED}, outcomes);
    ensureNoneFailed(outcomes, FAILED);
  }

  @Override
  public void close() {
    if (hasBegun) {
      Communicators.endObjects(comm);
    }
    borrowed.forEach(Scratch::release);
  }

  /** Gives one int to each rank, and takes one from each. */
  private void exchange(Operation operation, int[] given, int[] got) {
    Call.of(operation, comm).send(given, 0, 1, Datatype.INT).receive(got, 0, 1, Datatype.INT).run();
  }

  /** Returns a message that lasts until {@link #close}, or null as {@link #attempt} does. */
  ByteBuffer encode(Supplier<Object[]> objects) {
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

  /** Returns scratch memory that lasts until {@link #close}. */
  ByteBuffer borrow(int bytes) {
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
