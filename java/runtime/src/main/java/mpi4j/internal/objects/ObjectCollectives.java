package mpi4j.internal.objects;

import java.nio.ByteBuffer;
import java.util.Arrays;
import mpi4j.internal.Call;
import mpi4j.internal.Datatype;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.Errors;
import mpi4j.internal.Op;
import mpi4j.internal.Operation;
import mpi4j.internal.Side;

/** Collectives on objects. Every block arrives as a copy, a rank's own too. */
final class ObjectCollectives {
  /** One side of a call. Unless they vary, its blocks are alike and follow each other. */
  record Blocks(
      String name,
      Object buf,
      int offset,
      int count,
      int[] counts,
      int[] displs,
      Datatype type,
      boolean vary) {
    Blocks(String name, Side side) {
      this(
          name,
          side.buffer(),
          side.offset(),
          side.count(),
          side.counts(),
          side.displacements(),
          side.type(),
          side.hasBlocks());
    }

    ObjectSlots whole(long comm) {
      return ObjectSlots.of(comm, name, buf, offset, count, type);
    }

    ObjectSlots block(long comm, int rank) {
      if (!Datatype.isObject(type)) {
        return whole(comm);
      } else if (!vary) {
        return ObjectSlots.of(comm, name, buf, offset, (long) rank * count, count, type);
      } else if (counts == null
          || displs == null
          || rank >= Math.min(counts.length, displs.length)) {
        throw Errors.raise(
            comm, ErrorClass.ARG, name + " has no count or no displacement for rank " + rank, null);
      }
      return ObjectSlots.of(comm, name, buf, offset, displs[rank], counts[rank], type);
    }
  }

  private ObjectCollectives() {}

  static void move(Call call) {
    long comm = call.owner();
    int root = call.destination();
    Operation operation = call.operation();
    Blocks send = new Blocks("sendbuf", call.sending());
    Blocks receive = new Blocks(operation == Operation.BCAST ? "buf" : "recvbuf", call.receiving());
    // Only the datatype that every rank uses says whether these are objects. At the root,
    // the engine then refuses an array of objects.
    if ((operation == Operation.GATHER || operation == Operation.GATHERV)
        && !Datatype.isObject(send.type)) {
      call.again().receive(receive.buf, receive.offset, receive.count, Datatype.ENCODED).run();
      return;
    } else if ((operation == Operation.SCATTER || operation == Operation.SCATTERV)
        && !Datatype.isObject(receive.type)) {
      call.again().send(send.buf, send.offset, send.count, Datatype.ENCODED).run();
      return;
    }
    try (ObjectExchange exchange = new ObjectExchange(comm, call.operation(), root)) {
      switch (operation) {
        case BCAST -> {
          ByteBuffer message = exchange.broadcast(() -> receive.whole(comm).read(), root);
          if (exchange.rank != root) {
            receive.whole(comm).receive(message);
          }
        }
        case GATHER, GATHERV ->
            deliver(comm, exchange.gather(() -> send.whole(comm).read(), false, root), receive);
        case ALLGATHER, ALLGATHERV ->
            deliver(comm, exchange.gather(() -> send.whole(comm).read(), true, root), receive);
        case SCATTER, SCATTERV -> {
          ByteBuffer message = exchange.scatter(rank -> send.block(comm, rank).read(), root);
          receive.whole(comm).receive(message);
        }
        case ALLTOALL, ALLTOALLV ->
            deliver(comm, exchange.allToAll(rank -> send.block(comm, rank).read()), receive);
        default -> throw ObjectDispatch.refusal(call);
      }
    }
  }

  private static void deliver(long comm, ByteBuffer[] messages, Blocks receive) {
    for (int rank = 0; messages != null && rank < messages.length; rank++) {
      receive.block(comm, rank).receive(messages[rank]);
    }
  }

  /** Makes a reduction or a scan by a user operation. */
  static void reduce(Call call) {
    long comm = call.owner();
    int root = call.destination();
    Operation reduction = call.operation();
    Blocks send = new Blocks("sendbuf", call.sending());
    Blocks receive = new Blocks("recvbuf", call.receiving());
    Op op = call.op();
    if (op == null) {
      throw Errors.raise(comm, ErrorClass.OP, "the operation is null or has been freed", null);
    } else if (op.combiner() == null) {
      throw Errors.raise(
          comm, ErrorClass.OP, "objects can be reduced only by a user operation", null);
    }
    if (reduction == Operation.REDUCE_LOCAL) {
      ObjectSlots target = receive.whole(comm);
      target.read();
      ObjectSlots in = ObjectSlots.operand(comm, target.array().getClass(), send.count, send.type);
      ObjectSlots inOut =
          ObjectSlots.operand(comm, target.array().getClass(), send.count, send.type);
      in.write(send.whole(comm).read());
      inOut.write(target.read());
      op.combiner().combine(in.array(), inOut.array(), in.offset(), send.count);
      target.write(inOut.read());
      return;
    }
    try (ObjectExchange exchange = new ObjectExchange(comm, call.operation(), root)) {
      int[] shares =
          reduction == Operation.REDUCE_SCATTER
              ? exchange.attempt(() -> shares(comm, receive.counts, exchange.size))
              : null;
      Blocks given =
          shares == null
              ? send
              : new Blocks(
                  send.name,
                  send.buf,
                  send.offset,
                  shares[exchange.size],
                  null,
                  null,
                  send.type,
                  false);
      ObjectSlots result;
      try (ReductionTree tree = new ReductionTree(comm, exchange, given, op.combiner())) {
        result = reduction == Operation.SCAN ? tree.scan() : tree.reduce(root);
      }
      switch (reduction) {
        case ALLREDUCE -> {
          ByteBuffer message = exchange.broadcast(() -> result.read(), root);
          receive.whole(comm).receive(message);
        }
        case REDUCE_SCATTER -> {
          ByteBuffer message =
              exchange.scatter(
                  rank ->
                      new Blocks(
                              "the result",
                              result.array(),
                              result.offset(),
                              0,
                              receive.counts,
                              shares,
                              send.type,
                              true)
                          .block(comm, rank)
                          .read(),
                  root);
          ObjectSlots.of(
                  comm,
                  receive.name,
                  receive.buf,
                  receive.offset,
                  receive.counts[exchange.rank],
                  receive.type)
              .receive(message);
        }
        default -> {
          if (result != null) {
            ObjectSlots target = receive.whole(comm);
            target.ensureRoomFor((int) result.capacity());
            target.write(result.read());
          }
        }
      }
    }
  }

  /** Returns where each rank's share starts, and their total behind them. */
  private static int[] shares(long comm, int[] counts, int size) {
    int[] starts = new int[size + 1];
    for (int i = 0; i < size; i++) {
      if (counts == null || counts.length < size || counts[i] < 0 || starts[i] + counts[i] < 0) {
        throw Errors.raise(
            comm,
            ErrorClass.COUNT,
            "recvcounts "
                + Arrays.toString(counts)
                + " must have a count for each of "
                + size
                + " ranks",
            null);
      }
      starts[i + 1] = starts[i] + counts[i];
    }
    return starts;
  }
}
