package mpi4j.internal;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/**
 * Tells the engine what a buffer argument is, in one word: its shape. The compiler reduces these
 * tests to a few instructions, where JNI would need a call for each. Nothing is refused here, since
 * a rank's part in a call may not use the buffer.
 */
final class Storage {
  /** Stands for the sending side of a collective that has its one buffer on the receiving side. */
  static final Object IN_PLACE = new Object();

  private static final int KIND_SHIFT = Constants.small("shape.KIND_SHIFT");
  private static final int LENGTH_SHIFT = Constants.small("shape.LENGTH_SHIFT");
  private static final int SWAPPED = Constants.small("shape.SWAPPED");
  private static final int SEGMENT = Constants.small("shape.SEGMENT");
  private static final int ELEMENT_BITS = (1 << KIND_SHIFT) - 1 - SEGMENT;
  private static final int KIND_BITS = (1 << LENGTH_SHIFT) - 1 - ELEMENT_BITS;

  static final int NULL = kind("NULL");
  private static final int ARRAY = kind("ARRAY");
  private static final int HEAP = kind("HEAP");
  private static final int DIRECT = kind("DIRECT");
  private static final int READ_ONLY = kind("READ_ONLY");
  private static final int READ_ONLY_HEAP = kind("READ_ONLY_HEAP");
  private static final int MARKER = kind("IN_PLACE");
  private static final int NESTED = kind("NESTED");
  private static final int REFERENCES = kind("REFERENCES");
  private static final int HIDDEN = kind("HIDDEN");
  private static final int FOREIGN = kind("FOREIGN");

  private static final int BYTE = Constants.small("element.byte");
  private static final int BOOLEAN = Constants.small("element.boolean");
  private static final int CHAR = Constants.small("element.char");
  private static final int SHORT = Constants.small("element.short");
  private static final int INT = Constants.small("element.int");
  private static final int LONG = Constants.small("element.long");
  private static final int FLOAT = Constants.small("element.float");
  private static final int DOUBLE = Constants.small("element.double");

  private Storage() {}

  private static int kind(String name) {
    return Constants.small("storage." + name) << KIND_SHIFT;
  }

  /** Returns the base-2 logarithm of the size of a shape's elements. A segment has bytes. */
  static int shift(long shape) {
    return (int) shape & 3;
  }

  static long length(long shape) {
    return shape >> LENGTH_SHIFT;
  }

  /** Returns whether a shape is that of a buffer over an array that it shows. */
  static boolean isView(long shape) {
    return ((int) shape & KIND_BITS) == HEAP;
  }

  static boolean isSegment(long shape) {
    return (shape & SEGMENT) != 0;
  }

  /** Other buffers spare a program the loading of the JDK's classes for segments. */
  static boolean isSegment(Object buf) {
    return ArenaHold.APPLIES
        && buf != null
        && buf != IN_PLACE
        && !(buf instanceof Buffer || buf.getClass().isArray())
        && Segments.isSegment(buf);
  }

  static boolean isDirect(long shape) {
    int kind = (int) shape & KIND_BITS & ~SEGMENT;
    return kind == DIRECT || kind == READ_ONLY;
  }

  static boolean isReadOnly(long shape) {
    return ((int) shape & KIND_BITS & ~SEGMENT) == READ_ONLY;
  }

  /** Returns whether {@link Elements} can copy the array behind a shape. */
  static boolean isCopyable(long shape) {
    int kind = (int) shape & KIND_BITS;
    return (kind == ARRAY || kind == HEAP) && ((int) shape & ELEMENT_BITS) != BOOLEAN;
  }

  static long shape(Object buf) {
    if (buf instanceof double[] array) {
      return shape(ARRAY | DOUBLE, array.length);
    } else if (buf instanceof int[] array) {
      return shape(ARRAY | INT, array.length);
    } else if (buf instanceof byte[] array) {
      return shape(ARRAY | BYTE, array.length);
    } else if (buf instanceof Buffer buffer) {
      return shapeOf(buffer);
    } else if (buf instanceof long[] array) {
      return shape(ARRAY | LONG, array.length);
    } else if (buf instanceof float[] array) {
      return shape(ARRAY | FLOAT, array.length);
    } else if (buf instanceof short[] array) {
      return shape(ARRAY | SHORT, array.length);
    } else if (buf instanceof char[] array) {
      return shape(ARRAY | CHAR, array.length);
    } else if (buf instanceof boolean[] array) {
      return shape(ARRAY | BOOLEAN, array.length);
    } else if (buf instanceof Object[]) {
      return buf.getClass().getComponentType().isArray() ? NESTED : REFERENCES;
    }
    return buf == null ? NULL : buf == IN_PLACE ? MARKER : shapeOfOther(buf);
  }

  private static long shape(int kind, long length) {
    return length << LENGTH_SHIFT | kind;
  }

  private static long shapeOfOther(Object buf) {
    if (!Segments.isSegment(buf)) {
      return FOREIGN;
    }
    Object array = Segments.array(buf);
    boolean isReadOnly = Segments.isReadOnly(buf);
    int kind = array == null ? BYTE | kind(true, isReadOnly) : isReadOnly ? READ_ONLY_HEAP : HEAP;
    if (array != null) {
      long whole = shape(array);
      kind |= ((int) whole & ELEMENT_BITS) - shift(whole);
    }
    // A segment of unknown size may claim more than any memory has.
    return shape(kind | SEGMENT, Math.min(Segments.bytes(buf), Long.MAX_VALUE >> LENGTH_SHIFT));
  }

  /** Each class has call sites of its own, which spares them virtual calls. */
  private static long shapeOf(Buffer buf) {
    int kind;
    if (buf instanceof ByteBuffer it) {
      kind = BYTE | (it.hasArray() ? HEAP : kind(it.isDirect(), it.isReadOnly()));
    } else if (buf instanceof DoubleBuffer it) {
      kind = DOUBLE | (it.hasArray() ? HEAP : kind(it.isDirect(), it.isReadOnly(), it.order()));
    } else if (buf instanceof IntBuffer it) {
      kind = INT | (it.hasArray() ? HEAP : kind(it.isDirect(), it.isReadOnly(), it.order()));
    } else if (buf instanceof LongBuffer it) {
      kind = LONG | (it.hasArray() ? HEAP : kind(it.isDirect(), it.isReadOnly(), it.order()));
    } else if (buf instanceof FloatBuffer it) {
      kind = FLOAT | (it.hasArray() ? HEAP : kind(it.isDirect(), it.isReadOnly(), it.order()));
    } else if (buf instanceof ShortBuffer it) {
      kind = SHORT | (it.hasArray() ? HEAP : kind(it.isDirect(), it.isReadOnly(), it.order()));
    } else {
      CharBuffer it = (CharBuffer) buf;
      kind = CHAR | (it.hasArray() ? HEAP : kind(it.isDirect(), it.isReadOnly(), it.order()));
    }
    return shape(kind, buf.capacity());
  }

  private static int kind(boolean isDirect, boolean isReadOnly) {
    return !isDirect ? HIDDEN : isReadOnly ? READ_ONLY : DIRECT;
  }

  /**
   * The order of a typed buffer is that of its elements. A byte buffer's says nothing of its data.
   */
  private static int kind(boolean isDirect, boolean isReadOnly, ByteOrder order) {
    return kind(isDirect, isReadOnly) | (order == ByteOrder.nativeOrder() ? 0 : SWAPPED);
  }
}
