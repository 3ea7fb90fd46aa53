package mpi4j;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/**
 * Describes a buffer argument to the bridge as three values: its memory, its shape and a place in
 * it. The compiler reduces these tests to a few instructions, where JNI would need a call for each.
 * Nothing is refused here, since a rank's part in a call may not use the buffer.
 */
public final class Storage {
  /** Stands for the buffer of a collective that works in its other one. */
  public static final Object IN_PLACE = new Object();

  // The element is in bits 0 to 2, the form in bits 4 to 7, and the length above them.
  private static final int PINNABLE = 1 << 3;
  private static final int FORM = 15 << 4;
  private static final int HEAP = 1 << 4;
  private static final int DIRECT = 2 << 4;
  private static final int READ_ONLY = 3 << 4;
  private static final int NULL = 4 << 4;
  private static final int MARKER = 5 << 4;
  private static final int NESTED = 6 << 4;
  private static final int REFERENCES = 7 << 4;
  private static final int HIDDEN = 8 << 4;
  private static final int FOREIGN = 9 << 4;

  /** The base-2 logarithm of each element's size, a hexadecimal digit each from the right. */
  private static final int SIZES = 0x32321100;

  private Storage() {}

  /** Returns the array or direct buffer that holds the data. */
  static Object memory(Object buf) {
    return buf instanceof Buffer buffer && buffer.hasArray() ? buffer.array() : buf;
  }

  /** Returns where the buffer starts in its memory, and the offset from there. */
  static long place(Object buf, int offset) {
    long start = buf instanceof Buffer buffer && buffer.hasArray() ? buffer.arrayOffset() : 0;
    return start << 32 | offset & 0xffffffffL;
  }

  /**
   * Returns the shape for a blocking call on about {@code count} elements, which also says if the
   * array can be pinned. That saves the bridge a call back into Java.
   */
  static long blockingShape(Object buf, int count) {
    long shape = shape(buf);
    boolean large = (long) count << shift((int) shape) > Staging.SMALL;
    return large && (shape & FORM) <= HEAP && Pinning.isSafe() ? shape | PINNABLE : shape;
  }

  /** Returns the base-2 logarithm of the size of an element, or of a shape's elements. */
  static int shift(int element) {
    return SIZES >> 4 * (element & 7) & 3;
  }

  /**
   * Returns the bytes behind an offset in an array of some element, or in a writable direct buffer
   * of it or of bytes. For any other shape, or a negative element, it is negative.
   */
  static long room(long shape, int offset, int element) {
    int kind = (int) shape & (FORM | 7);
    boolean suits = kind == element || kind == (DIRECT | element) || kind == DIRECT && element >= 0;
    return suits ? (shape >> 8) - offset << shift(kind) : -1;
  }

  static long shape(Object buf) {
    if (buf instanceof double[] array) {
      return shape(7, array.length);
    } else if (buf instanceof int[] array) {
      return shape(4, array.length);
    } else if (buf instanceof byte[] array) {
      return shape(0, array.length);
    } else if (buf instanceof Buffer buffer) {
      int form =
          buffer.isDirect()
              ? (buffer.isReadOnly() ? READ_ONLY : DIRECT)
              : buffer.hasArray() ? HEAP : HIDDEN;
      return shape(form | element(buffer), buffer.capacity());
    } else if (buf instanceof long[] array) {
      return shape(5, array.length);
    } else if (buf instanceof float[] array) {
      return shape(6, array.length);
    }
    return rareShape(buf);
  }

  private static long rareShape(Object buf) {
    if (buf == null) {
      return NULL;
    } else if (buf == IN_PLACE) {
      return MARKER;
    } else if (buf instanceof boolean[] array) {
      return shape(1, array.length);
    } else if (buf instanceof char[] array) {
      return shape(2, array.length);
    } else if (buf instanceof short[] array) {
      return shape(3, array.length);
    } else if (buf instanceof Object[]) {
      return buf.getClass().getComponentType().isArray() ? NESTED : REFERENCES;
    }
    return FOREIGN;
  }

  private static long shape(int kind, int length) {
    return (long) length << 8 | kind;
  }

  private static int element(Buffer buffer) {
    if (buffer instanceof ByteBuffer) {
      return 0;
    } else if (buffer instanceof DoubleBuffer) {
      return 7;
    } else if (buffer instanceof IntBuffer) {
      return 4;
    } else if (buffer instanceof LongBuffer) {
      return 5;
    } else if (buffer instanceof FloatBuffer) {
      return 6;
    }
    return buffer instanceof ShortBuffer ? 3 : 2;
  }
}
