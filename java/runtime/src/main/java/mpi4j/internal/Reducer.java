package mpi4j.internal;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Runs a user's function for one reduction. It works on copies in Java's memory, so an operand that
 * the function keeps does no harm.
 */
final class Reducer implements OnComplete {
  /** Direct buffers come back only with a collection, so a thread reuses those of modest size. */
  private static final ThreadLocal<ByteBuffer> SPARE = new ThreadLocal<>();

  private static final int LARGEST_SPARE = 16 << 20;

  private final Combiner combiner;
  private final Datatype type;
  private volatile Throwable failure;

  /** It holds a handle of its own, since the program may free its datatype meanwhile. */
  Reducer(Combiner combiner, Datatype type) {
    this.combiner = combiner;
    this.type = Datatype.require(type).share();
  }

  /** Called by the bridge, with MPI's packed operands. Returns whether the function has worked. */
  boolean apply(long from, long into, int count) {
    try {
      combine(from, into, count);
      return true;
    } catch (Throwable e) {
      failure = e;
      return false;
    }
  }

  /** Ends the reduction, and throws what the function threw. */
  @Override
  public void run(long bytes) {
    type.free();
    if (failure != null) {
      throw Errors.rethrow(failure);
    }
  }

  private void combine(long from, long into, int count) {
    boolean bytes = combiner.takesBytes();
    Datatype.Room room = type.roomFor(count, bytes ? 1 : type.elementSize());
    int offset = room.offset();
    int length = room.length();
    Object in = bytes ? null : Array.newInstance(type.base(), length);
    Object inOut = bytes ? null : Array.newInstance(type.base(), length);
    if (bytes) {
      int second = Math.addExact(length, Long.BYTES - 1) & -Long.BYTES;
      ByteBuffer both = direct(Math.addExact(second, length));
      in = both.slice(0, length).order(ByteOrder.nativeOrder());
      inOut = both.slice(second, length).order(ByteOrder.nativeOrder());
    }
    Call.of(Operation.FILL_OPERAND, Handles.NULL).receive(in, offset, count, type).at(from).run();
    Call.of(Operation.FILL_OPERAND, Handles.NULL)
        .receive(inOut, offset, count, type)
        .at(into)
        .run();
    combiner.combine(in, inOut, offset, count);
    Call.of(Operation.RETURN_OPERAND, Handles.NULL).send(inOut, offset, count, type).at(into).run();
  }

  private static ByteBuffer direct(int bytes) {
    ByteBuffer buffer = SPARE.get();
    if (buffer == null || buffer.capacity() < bytes) {
      buffer = ByteBuffer.allocateDirect(bytes);
      if (bytes <= LARGEST_SPARE) {
        SPARE.set(buffer);
      }
    }
    return buffer;
  }
}
