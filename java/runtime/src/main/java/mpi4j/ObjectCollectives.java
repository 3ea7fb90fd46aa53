package mpi4j;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Collectives on objects. Every block arrives as a copy, a rank's own too. */
final class ObjectCollectives {
  /** One side of a call. Unless it is uneven, its blocks are alike and follow each other. */
  record Side(
      String name,
      Object buf,
      int offset,
      int count,
      int[] counts,
      int[] displs,
      Type type,
      boolean uneven) {
    ObjectSlots whole(long comm) {
      return ObjectSlots.of(comm, name, buf, offset, count, type);
    }

    ObjectSlots block(long comm, int rank) {
      if (!Type.isObject(type)) {
        return whole(comm);
      } else if (!uneven) {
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

  static void move(long comm, Movement movement, Side send, Side receive, int root) {
    try (ObjectExchange exchange = new ObjectExchange(comm, root)) {
      switch (movement) {
        case BCAST -> {
          ByteBuffer message = exchange.broadcast(() -> receive.whole(comm).read(), root);
          if (exchange.rank != root) {
            receive.whole(comm).receive(message);
          }
        }
        case GATHER, ALL_GATHER ->
            deliver(
                comm,
                exchange.gather(
                    () -> send.whole(comm).read(), movement == Movement.ALL_GATHER, root),
                receive);
        case SCATTER -> {
          ByteBuffer message = exchange.scatter(rank -> send.block(comm, rank).read(), root);
          receive.whole(comm).receive(message);
        }
        case ALL_TO_ALL ->
            deliver(comm, exchange.allToAll(rank -> send.block(comm, rank).read()), receive);
        default ->
            throw Errors.raise(
                comm, ErrorClass.TYPE, "this collective does not take objects", null);
      }
    }
  }

  private static void deliver(long comm, ByteBuffer[] messages, Side receive) {
    for (int rank = 0; messages != null && rank < messages.length; rank++) {
      receive.block(comm, rank).receive(messages[rank]);
    }
  }

  /** Gathers the operands and folds them in rank order, which suits every operation. */
  static void reduce(
      long comm, Reduction reduction, Side send, Side receive, Operator operator, int root) {
    if (operator.combiner() == null) {
      throw Errors.raise(
          comm, ErrorClass.OP, "objects can be reduced only by a user operation", null);
    }
    if (reduction == Reduction.LOCAL) {
      ObjectSlots target = receive.whole(comm);
      target.read();
      ObjectSlots in = ObjectSlots.operand(comm, target.array().getClass(), send.count, send.type);
      ObjectSlots inOut =
          ObjectSlots.operand(comm, target.array().getClass(), send.count, send.type);
      in.write(send.whole(comm).read());
      inOut.write(target.read());
      operator.combiner().combine(in.array(), inOut.array(), in.offset(), send.count);
      target.write(inOut.read());
      return;
    }
    try (ObjectExchange exchange = new ObjectExchange(comm, root)) {
      int[] shares =
          reduction == Reduction.REDUCE_SCATTER
              ? exchange.attempt(() -> shares(comm, receive.counts, exchange.size))
              : null;
      Side given =
          shares == null
              ? send
              : new Side(
                  send.name,
                  send.buf,
                  send.offset,
                  shares[exchange.size],
                  null,
                  null,
                  send.type,
                  false);
      boolean scans = reduction == Reduction.SCAN;
      ByteBuffer[] operands = exchange.gather(() -> given.whole(comm).read(), scans, root);
      int ranks = scans ? exchange.rank + 1 : exchange.size;
      ObjectSlots result =
          operands == null
              ? null
              : exchange.attempt(() -> fold(comm, operands, ranks, given, operator.combiner()));
      switch (reduction) {
        case ALL_REDUCE -> {
          ByteBuffer message = exchange.broadcast(() -> result.read(), root);
          receive.whole(comm).receive(message);
        }
        case REDUCE_SCATTER -> {
          ByteBuffer message =
              exchange.scatter(
                  rank ->
                      new Side(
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
          exchange.agree();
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

  private static ObjectSlots fold(
      long comm, ByteBuffer[] operands, int ranks, Side given, Combiner combiner) {
    Class<?> arrayClass = given.buf instanceof Object[] ? given.buf.getClass() : Object[].class;
    ObjectSlots result = ObjectSlots.operand(comm, arrayClass, given.count, given.type);
    result.receive(operands[ranks - 1]);
    for (int rank = ranks - 2; rank >= 0 && given.count > 0; rank--) {
      ObjectSlots in = ObjectSlots.operand(comm, arrayClass, given.count, given.type);
      in.receive(operands[rank]);
      combiner.combine(in.array(), result.array(), in.offset(), given.count);
    }
    return result;
  }
}
