package bench;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.Collections;

/** A buffer whose elements are small whole numbers, so that every sum is exact. */
final class Data {
  private static final int CACHE_LINE_BYTES = 64;
  private static final int SLICE_OFFSET = 8;

  /** Values lie below this. C has the same number. */
  private static final int VALUES = 16;

  /** What a call is given: an array, a buffer of {@code java.nio}, or a segment. */
  final Object buffer;

  /** The index at which the data start in {@link #buffer}. */
  final int offset;

  /** The memory, if it is direct. */
  final ByteBuffer direct;

  private final Object array;
  private final DoubleBuffer doubles;
  private final Element element;
  private final int length;

  /** Makes a buffer for Java's loops. */
  Data(Storage storage, int length) {
    this(storage, length, storage.isNative() ? null : newArray(storage, length));
  }

  /** The same over an array that has the room. */
  Data(Storage storage, int length, Object array) {
    this.array = array;
    this.length = length;
    element = storage.element;
    offset = storage == Storage.SLICE ? SLICE_OFFSET : 0;
    if (storage == Storage.DIRECT) {
      direct = allocateDirect();
      doubles = direct.asDoubleBuffer();
      buffer = doubles;
    } else if (storage == Storage.SEGMENT) {
      buffer = allocateSegment();
      direct =
          ((ByteBuffer) call(buffer, "MemorySegment", "asByteBuffer"))
              .order(ByteOrder.nativeOrder());
      doubles = direct.asDoubleBuffer();
    } else {
      direct = null;
      doubles = null;
      buffer = storage == Storage.HEAP ? IntBuffer.wrap((int[]) array) : array;
    }
  }

  /** Makes a buffer for C's loops. */
  Data(Element element, int length) {
    this.length = length;
    this.element = element;
    offset = 0;
    array = null;
    direct = allocateDirect();
    doubles = null;
    buffer = direct;
  }

  private static Object newArray(Storage storage, int length) {
    return Array.newInstance(
        storage.element.primitive, (storage == Storage.SLICE ? SLICE_OFFSET : 0) + length);
  }

  private ByteBuffer allocateDirect() {
    return ByteBuffer.allocateDirect(length * element.bytes).order(ByteOrder.nativeOrder());
  }

  /** Its arena is never closed, as the other storages live to the end too. */
  private Object allocateSegment() {
    return call(
        call(null, "Arena", "ofConfined"), "Arena", "allocate", (long) length * element.bytes, 16L);
  }

  /** Calls a method of a type that JDK 17 lacks. */
  private static Object call(Object receiver, String type, String method, Object... longs) {
    Class<?>[] parameters = Collections.nCopies(longs.length, long.class).toArray(new Class<?>[0]);
    try {
      return Class.forName("java.lang.foreign." + type)
          .getMethod(method, parameters)
          .invoke(receiver, longs);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Writes one element in each cache line of the first so many, as C's {@code rewrite} does. */
  void rewrite(int count, int number) {
    int value = number & (VALUES - 1);
    int end = offset + count;
    if (array instanceof double[] reals) {
      for (int i = offset; i < end; i += CACHE_LINE_BYTES / Double.BYTES) {
        reals[i] = value;
      }
    } else if (array instanceof int[] ints) {
      for (int i = offset; i < end; i += CACHE_LINE_BYTES / Integer.BYTES) {
        ints[i] = value;
      }
    } else if (array instanceof byte[] bytes) {
      for (int i = offset; i < end; i += CACHE_LINE_BYTES) {
        bytes[i] = (byte) value;
      }
    } else if (array instanceof short[] shorts) {
      for (int i = offset; i < end; i += CACHE_LINE_BYTES / Short.BYTES) {
        shorts[i] = (short) value;
      }
    } else if (array instanceof float[] floats) {
      for (int i = offset; i < end; i += CACHE_LINE_BYTES / Float.BYTES) {
        floats[i] = value;
      }
    } else {
      rewrite(doubles, end, value);
    }
  }

  /** As part of the long method above, this loop is several times slower on JDK 25. */
  private static void rewrite(DoubleBuffer doubles, int end, double value) {
    for (int i = 0; i < end; i += CACHE_LINE_BYTES / Double.BYTES) {
      doubles.put(i, value);
    }
  }

  /** Fills the buffer with a sequence that depends on the seed. */
  void fill(int seed) {
    int state = seed;
    for (int i = 0; i < length; i++) {
      state = state * 1_664_525 + 1_013_904_223;
      set(i, (state >>> 24) & (VALUES - 1));
    }
  }

  int[] values() {
    int[] values = new int[length];
    for (int i = 0; i < length; i++) {
      values[i] = get(i);
    }
    return values;
  }

  private void set(int index, int value) {
    int at = direct != null ? index * element.bytes : offset + index;
    if (direct != null) {
      switch (element) {
        case BYTE -> direct.put(at, (byte) value);
        case SHORT -> direct.putShort(at, (short) value);
        case INT -> direct.putInt(at, value);
        case FLOAT -> direct.putFloat(at, value);
        case DOUBLE -> direct.putDouble(at, value);
      }
    } else {
      switch (element) {
        case BYTE -> ((byte[]) array)[at] = (byte) value;
        case SHORT -> ((short[]) array)[at] = (short) value;
        case INT -> ((int[]) array)[at] = value;
        case FLOAT -> ((float[]) array)[at] = value;
        case DOUBLE -> ((double[]) array)[at] = value;
      }
    }
  }

  private int get(int index) {
    int at = direct != null ? index * element.bytes : offset + index;
    return switch (element) {
      case BYTE -> direct != null ? direct.get(at) : ((byte[]) array)[at];
      case SHORT -> direct != null ? direct.getShort(at) : ((short[]) array)[at];
      case INT -> direct != null ? direct.getInt(at) : ((int[]) array)[at];
      case FLOAT -> (int) (direct != null ? direct.getFloat(at) : ((float[]) array)[at]);
      case DOUBLE -> (int) (direct != null ? direct.getDouble(at) : ((double[]) array)[at]);
    };
  }
}
