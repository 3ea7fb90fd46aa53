package mpi4j.internal;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/**
 * Native memory that Java copies arrays of numbers to and from. Compiled Java copies a small array
 * in less time than one JNI call takes, and a large one at twice JNI's speed. It has no bulk copy
 * of booleans, which are left to the engine.
 */
final class Elements {
  private final ByteBuffer bytes;
  private final CharBuffer chars;
  private final ShortBuffer shorts;
  private final IntBuffer ints;
  private final LongBuffer longs;
  private final FloatBuffer floats;
  private final DoubleBuffer doubles;

  Elements(ByteBuffer memory) {
    bytes = memory.order(ByteOrder.nativeOrder());
    chars = bytes.asCharBuffer();
    shorts = bytes.asShortBuffer();
    ints = bytes.asIntBuffer();
    longs = bytes.asLongBuffer();
    floats = bytes.asFloatBuffer();
    doubles = bytes.asDoubleBuffer();
  }

  /** Copies {@code count} elements of an array, from an index on, to a byte of the memory. */
  void load(int at, Object memory, int index, int count) {
    if (memory instanceof double[] array) {
      doubles.put(at >> 3, array, index, count);
    } else if (memory instanceof int[] array) {
      ints.put(at >> 2, array, index, count);
    } else if (memory instanceof byte[] array) {
      bytes.put(at, array, index, count);
    } else if (memory instanceof long[] array) {
      longs.put(at >> 3, array, index, count);
    } else if (memory instanceof float[] array) {
      floats.put(at >> 2, array, index, count);
    } else if (memory instanceof short[] array) {
      shorts.put(at >> 1, array, index, count);
    } else {
      chars.put(at >> 1, (char[]) memory, index, count);
    }
  }

  /** The reverse of {@link #load}. */
  void store(int at, Object memory, int index, int count) {
    if (memory instanceof double[] array) {
      doubles.get(at >> 3, array, index, count);
    } else if (memory instanceof int[] array) {
      ints.get(at >> 2, array, index, count);
    } else if (memory instanceof byte[] array) {
      bytes.get(at, array, index, count);
    } else if (memory instanceof long[] array) {
      longs.get(at >> 3, array, index, count);
    } else if (memory instanceof float[] array) {
      floats.get(at >> 2, array, index, count);
    } else if (memory instanceof short[] array) {
      shorts.get(at >> 1, array, index, count);
    } else {
      chars.get(at >> 1, (char[]) memory, index, count);
    }
  }
}
