package mpi4j.mpijava;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.List;
import java.util.function.Consumer;
import mpi4j.internal.Environment;
import mpi4j.internal.Pinning;

/** The ways in which data reach MPI. */
enum Route {
  PINNED,
  COPIED,
  DIRECT_BUFFER,
  HEAP_BUFFER;

  /** A heap buffer starts at this index of its array. */
  private static final int SLICE_START = 3;

  /** Runs a check that moves large arrays on the pinned and on the copied path. */
  static void onBothPaths(Runnable check) {
    PINNED.run(route -> check.run());
    COPIED.run(route -> check.run());
  }

  static void onEach(Consumer<Route> check) {
    List.of(values()).forEach(route -> route.run(check));
  }

  /** Runs a check, and asserts that its large transfers took this route. */
  void run(Consumer<Route> check) {
    long[] before = Environment.largeTransfers();
    Pinning.setEnabled(this != COPIED);
    try {
      check.accept(this);
    } finally {
      Pinning.setEnabled(true);
    }
    long[] after = Environment.largeTransfers();
    assertEquals(this == PINNED || this == HEAP_BUFFER, after[0] > before[0], this + " pinned");
    if (this == COPIED) {
      assertTrue(after[1] > before[1], this + " copied");
    }
  }

  /** Returns the base types that this can carry. */
  List<Base> bases() {
    return isArray() ? List.of(Base.values()) : List.copyOf(Base.NUMBERS);
  }

  /** Returns a buffer argument with the contents of an array. */
  Object buffer(Object array) {
    if (isArray()) {
      return array;
    }
    Buffer buffer = allocate(array, Array.getLength(array));
    copy(array, buffer, true);
    return buffer;
  }

  /** Returns an array with what {@link #buffer} made of it. */
  Object contents(Object buffer, Object array) {
    if (!isArray()) {
      copy(array, (Buffer) buffer, false);
    }
    return array;
  }

  private boolean isArray() {
    return this == PINNED || this == COPIED;
  }

  private Buffer allocate(Object array, int length) {
    int whole = SLICE_START + length;
    ByteBuffer bytes =
        this == HEAP_BUFFER
            ? null
            : ByteBuffer.allocateDirect(Long.BYTES * whole).order(ByteOrder.nativeOrder());
    Buffer buffer =
        switch (array.getClass().getComponentType().getName()) {
          case "byte" -> bytes == null ? ByteBuffer.allocate(whole) : bytes;
          case "char" -> bytes == null ? CharBuffer.allocate(whole) : bytes.asCharBuffer();
          case "short" -> bytes == null ? ShortBuffer.allocate(whole) : bytes.asShortBuffer();
          case "int" -> bytes == null ? IntBuffer.allocate(whole) : bytes.asIntBuffer();
          case "long" -> bytes == null ? LongBuffer.allocate(whole) : bytes.asLongBuffer();
          case "float" -> bytes == null ? FloatBuffer.allocate(whole) : bytes.asFloatBuffer();
          default -> bytes == null ? DoubleBuffer.allocate(whole) : bytes.asDoubleBuffer();
        };
    return buffer.slice(SLICE_START, length);
  }

  private static Buffer copy(Object array, Buffer buffer, boolean fills) {
    if (buffer instanceof ByteBuffer b) {
      return fills ? b.put(0, (byte[]) array) : b.get(0, (byte[]) array);
    } else if (buffer instanceof CharBuffer b) {
      return fills ? b.put(0, (char[]) array) : b.get(0, (char[]) array);
    } else if (buffer instanceof ShortBuffer b) {
      return fills ? b.put(0, (short[]) array) : b.get(0, (short[]) array);
    } else if (buffer instanceof IntBuffer b) {
      return fills ? b.put(0, (int[]) array) : b.get(0, (int[]) array);
    } else if (buffer instanceof LongBuffer b) {
      return fills ? b.put(0, (long[]) array) : b.get(0, (long[]) array);
    } else if (buffer instanceof FloatBuffer b) {
      return fills ? b.put(0, (float[]) array) : b.get(0, (float[]) array);
    }
    DoubleBuffer b = (DoubleBuffer) buffer;
    return fills ? b.put(0, (double[]) array) : b.get(0, (double[]) array);
  }
}
