package mpi4j.internal.objects;

import java.nio.ByteBuffer;
import mpi4j.internal.Combiner;
import mpi4j.internal.objects.ObjectCollectives.Blocks;

/**
 * One rank's part in combining objects over a tree. A rank's value always stands for a run of
 * neighbouring ranks, and the lower run is the left operand, which suits every operation.
 *
 * <p>A rank that fails still sends and receives all its messages, so that none is stranded. At the
 * end all ranks throw.
 */
final class ReductionTree implements AutoCloseable {
  /** The length of the message that stands for a lost value. No objects have it. */
  private static final int LOST_LENGTH = 1;

  private final long comm;
  private final ObjectExchange exchange;
  private final Blocks given;
  private final Combiner combiner;
  private final Channel channel;

  // This rank's value in two forms, each null until it is needed. The operand starts as a message,
  // because the function may change what it is given and so must get a copy.
  private ByteBuffer encoded;
  private ObjectSlots value;

  private boolean isLost;

  ReductionTree(long comm, ObjectExchange exchange, Blocks given, Combiner combiner) {
    this.comm = comm;
    this.exchange = exchange;
    this.given = given;
    this.combiner = combiner;
    encoded = exchange.encode(() -> given.whole(comm).read());
    channel = exchange.openChannel();
  }

  /** Returns the result at the root, and null elsewhere. It is the same for every root. */
  ObjectSlots reduce(int root) {
    int rank = exchange.rank;
    for (int width = 1; width < exchange.size; width *= 2) {
      // Two runs of this width join. The root holds the value of its run, else the first rank does.
      int own = rank & -width;
      int other = own ^ width;
      int holder = (root & -width) == other ? root : other;
      if (other >= exchange.size) {
        continue;
      } else if (rank != root && (holder == root || other < own)) {
        sendTo(holder);
        break;
      }
      combineWith(holder);
    }
    return finish(rank == root);
  }

  /** Returns the result for the ranks up to this one, by Brent and Kung's two sweeps. */
  ObjectSlots scan() {
    int rank = exchange.rank;
    int run = Integer.lowestOneBit(rank + 1);
    for (int width = 1; width < run; width *= 2) {
      combineWith(rank - width);
    }
    if (rank + run < exchange.size) {
      sendTo(rank + run);
    }
    if (rank >= run) {
      combineWith(rank - run);
    }
    for (int width = run / 2; width > 0; width /= 2) {
      if (rank + width < exchange.size) {
        sendTo(rank + width);
      }
    }
    return finish(true);
  }

  @Override
  public void close() {
    channel.close();
  }

  private void sendTo(int rank) {
    if (encoded == null) {
      encoded = exchange.encode(() -> value.read());
    }
    channel.send(isLost || encoded == null ? exchange.borrow(LOST_LENGTH) : encoded, rank);
  }

  private void combineWith(int rank) {
    ByteBuffer message = channel.receive(rank);
    try {
      isLost =
          isLost
              || message.limit() == LOST_LENGTH
              || exchange.attempt(() -> combine(decode(message), rank < exchange.rank)) == null;
    } finally {
      Scratch.release(message);
    }
  }

  private ObjectSlots combine(ObjectSlots other, boolean isLower) {
    ObjectSlots left = isLower ? other : value();
    ObjectSlots right = isLower ? value() : other;
    if (given.count() > 0) {
      combiner.combine(left.array(), right.array(), left.offset(), given.count());
    }
    value = right;
    encoded = null;
    return value;
  }

  private ObjectSlots finish(boolean hasResult) {
    ObjectSlots result = hasResult && !isLost ? exchange.attempt(this::value) : null;
    exchange.agree();
    return result;
  }

  private ObjectSlots value() {
    return value != null ? value : decode(encoded.duplicate());
  }

  private ObjectSlots decode(ByteBuffer message) {
    Class<?> arrayClass = given.buf() instanceof Object[] ? given.buf().getClass() : Object[].class;
    ObjectSlots slots = ObjectSlots.operand(comm, arrayClass, given.count(), given.type());
    slots.receive(message);
    return slots;
  }
}
