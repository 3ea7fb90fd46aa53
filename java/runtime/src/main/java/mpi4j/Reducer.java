package mpi4j;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Runs a user's function for one reduction. It works on copies in Java's memory, so an operand that
 * the function keeps does no harm.
 */
final class Reducer implements Transfer.Sequel {
  /** The storage that some items need, in units of a size. */
  record Extent(int offset, int length) {
    static Extent of(Type type, int count, int unit) {
      long last = Math.max(count - 1, 0) * type.extent();
      long start = Math.min(0, type.trueLowerBound() + Math.min(0, last));
      long end =
          Math.max(
              count * type.extent(), type.trueLowerBound() + type.trueExtent() + Math.max(0, last));
      return new Extent(
          Math.toIntExact(-start / unit),
          Math.toIntExact((Math.max(end, 0) - start + unit - 1) / unit));
    }
  }

  /** Direct buffers come back only with a collection, so a thread reuses those of modest size. */
  private static final ThreadLocal<ByteBuffer> SPARE = new ThreadLocal<>();

  private static final int LARGEST_SPARE = 16 << 20;

  private final Combiner combiner;
  private final Type type;
  private volatile Throwable failure;

  /** It holds a handle of its own, since the program may free its datatype meanwhile. */
  Reducer(Combiner combiner, Type type) {
    this.combiner = combiner;
    this.type =
        type == null || type.isPredefined() ? type : new Type(Environment.share(type.handle));
  }

  /** Called by the bridge, with MPI's packed operands. */
  void apply(long from, long into, int count) {
    try {
      if (failure == null && count > 0) {
        combine(from, into, count);
      }
    } catch (Throwable e) {
      failure = e;
    }
  }

  boolean hasFailed() {
    return failure != null;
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
    Extent extent = Extent.of(type, count, bytes ? 1 : type.elementSize());
    Object in = bytes ? null : Array.newInstance(type.base(), extent.length);
    Object inOut = bytes ? null : Array.newInstance(type.base(), extent.length);
    if (bytes) {
      int second = Math.addExact(extent.length, Long.BYTES - 1) & -Long.BYTES;
      ByteBuffer both = direct(Math.addExact(second, extent.length));
      in = both.slice(0, extent.length).order(ByteOrder.nativeOrder());
      inOut = both.slice(second, extent.length).order(ByteOrder.nativeOrder());
    }
    transfer(from, in, extent.offset, count, false);
    transfer(into, inOut, extent.offset, count, false);
    combiner.combine(in, inOut, extent.offset, count);
    transfer(into, inOut, extent.offset, count, true);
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

  private void transfer(long address, Object operand, int offset, int count, boolean stores) {
    Datatypes.load(
        address,
        operand,
        Storage.shape(operand),
        Storage.place(operand, offset),
        count,
        type,
        stores);
  }
}
