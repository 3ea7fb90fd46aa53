package mpi4j;

import java.io.IOException;
import java.io.InvalidClassException;
import java.io.ObjectInputFilter;
import java.io.StreamCorruptedException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Arrays of numbers as raw memory, which is how programs send matrices. Each row has a kind and a
 * length, then its data up to a multiple of eight bytes.
 */
final class Rows {
  private static final List<Class<?>> KINDS =
      List.of(
          double[].class,
          long[].class,
          int[].class,
          float[].class,
          short[].class,
          char[].class,
          byte[].class);
  private static final int[] SIZES = {8, 8, 4, 4, 2, 2, 1};
  private static final int NULL = -1;

  /** In place of a length, this kind has the index of an earlier row that is the same array. */
  private static final int SHARED = -2;

  private static final int ROW_HEADER = 8;

  private record Candidate(
      Class<?> serialClass, long arrayLength, long depth, long references, long streamBytes)
      implements ObjectInputFilter.FilterInfo {}

  private Rows() {}

  /** Returns the most bytes that the objects take, or -1 unless all are such rows or null. */
  static long size(Object[] objects) {
    long size = 0;
    for (Object row : objects) {
      int kind = row == null ? NULL : KINDS.indexOf(row.getClass());
      if (row != null && kind < 0) {
        return -1;
      }
      size += ROW_HEADER + (row == null ? 0 : bytes(kind, Array.getLength(row)));
    }
    // Rows that repeat take less, which serialization finds out by itself.
    return size > ObjectMessage.LONGEST ? -1 : size;
  }

  static void write(Object[] rows, ByteBuffer out) {
    Map<Object, Integer> seen = new IdentityHashMap<>(rows.length);
    for (int i = 0; i < rows.length; i++) {
      Integer first = rows[i] == null ? null : seen.putIfAbsent(rows[i], i);
      if (rows[i] == null || first != null) {
        out.putInt(first == null ? NULL : SHARED).putInt(first == null ? 0 : first);
        continue;
      }
      int kind = KINDS.indexOf(rows[i].getClass());
      int length = Array.getLength(rows[i]);
      int end = out.putInt(kind).putInt(length).position() + (int) bytes(kind, length);
      if (length > 0) {
        out.putLong(end - Long.BYTES, 0);
      }
      switch (kind) {
        case 0 -> out.asDoubleBuffer().put((double[]) rows[i]);
        case 1 -> out.asLongBuffer().put((long[]) rows[i]);
        case 2 -> out.asIntBuffer().put((int[]) rows[i]);
        case 3 -> out.asFloatBuffer().put((float[]) rows[i]);
        case 4 -> out.asShortBuffer().put((short[]) rows[i]);
        case 5 -> out.asCharBuffer().put((char[]) rows[i]);
        default -> out.put((byte[]) rows[i]);
      }
      out.position(end);
    }
  }

  /** Asks the JVM's serialization filter about each row, as a stream would. */
  static Object[] read(ByteBuffer in, int count) throws IOException {
    ObjectInputFilter filter = Serialization.filter();
    Object[] rows = new Object[count];
    for (int i = 0; i < count; i++) {
      int kind = in.getInt();
      int length = in.getInt();
      if (kind == NULL || kind == SHARED) {
        rows[i] = kind == NULL ? null : rows[Objects.checkIndex(length, i)];
        continue;
      }
      Class<?> type = KINDS.get(kind);
      if (length < 0 || bytes(kind, length) > in.remaining()) {
        throw new StreamCorruptedException("row " + i + " is longer than the message");
      }
      int end = in.position() + (int) bytes(kind, length);
      if (filter != null) {
        ObjectInputFilter.Status status =
            filter.checkInput(new Candidate(type, length, 1, i + 1L, in.position()));
        if (status == null || status == ObjectInputFilter.Status.REJECTED) {
          throw new InvalidClassException("filter status: " + status);
        }
      }
      rows[i] = Array.newInstance(type.getComponentType(), length);
      switch (kind) {
        case 0 -> in.asDoubleBuffer().get((double[]) rows[i]);
        case 1 -> in.asLongBuffer().get((long[]) rows[i]);
        case 2 -> in.asIntBuffer().get((int[]) rows[i]);
        case 3 -> in.asFloatBuffer().get((float[]) rows[i]);
        case 4 -> in.asShortBuffer().get((short[]) rows[i]);
        case 5 -> in.asCharBuffer().get((char[]) rows[i]);
        default -> in.get((byte[]) rows[i]);
      }
      in.position(end);
    }
    return rows;
  }

  private static long bytes(int kind, int length) {
    return (long) length * SIZES[kind] + Long.BYTES - 1 & -Long.BYTES;
  }
}
