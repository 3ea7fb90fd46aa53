package mpi4j.internal;

import java.lang.ref.WeakReference;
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

  /** New arrays would have to be cleared, and lie outside the cache. */
  private static final ThreadLocal<WeakReference<Object[]>> SPARE_ARRAYS = new ThreadLocal<>();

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
    Object[] operands = bytes ? buffers(length) : arrays(type.base(), length);
    Object in = operands[0];
    Object inOut = operands[1];
    Call.of(Operation.FILL_OPERAND, Handles.NULL).receive(in, offset, count, type).at(from).run();
    Call.of(Operation.FILL_OPERAND, Handles.NULL)
        .receive(inOut, offset, count, type)
        .at(into)
        .run();
    combiner.combine(in, inOut, offset, count);
    Call.of(Operation.RETURN_OPERAND, Handles.NULL).send(inOut, offset, count, type).at(into).run();
  }

  private static Object[] arrays(Class<?> base, int length) {
    WeakReference<Object[]> last = SPARE_ARRAYS.get();
    Object[] spare = last == null ? null : last.get();
    int known =
        spare != null && spare[0].getClass().getComponentType() == base
            ? Array.getLength(spare[0])
            : -1;
    if (known == length) {
      return spare;
    }
    Object[] arrays = {Array.newInstance(base, length), Array.newInstance(base, length)};
    // A shorter pair is mostly that of the last piece.
    if (known < length) {
      SPARE_ARRAYS.set(new WeakReference<>(arrays));
    }
    return arrays;
  }

  private static Object[] buffers(int length) {
    int second = Math.addExact(length, Long.BYTES - 1) & -Long.BYTES;
    ByteBuffer both = direct(Math.addExact(second, length));
    return new Object[] {
      both.slice(0, length).order(ByteOrder.nativeOrder()),
      both.slice(second, length).order(ByteOrder.nativeOrder())
    };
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
