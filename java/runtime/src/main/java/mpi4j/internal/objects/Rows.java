package mpi4j.internal.objects;

import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.StreamCorruptedException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import mpi4j.internal.objects.Serialization.Candidate;

/**
 * Arrays of primitives, of any number of dimensions, as raw memory: that is how programs send
 * matrices. Each array has a kind and a length, then its rows, or its data up to a multiple of
 * eight bytes. A kind is the index of the number type, plus eight for each further dimension.
 */
final class Rows {
  private static final List<Class<?>> FLAT =
      List.of(
          double[].class,
          long[].class,
          int[].class,
          float[].class,
          short[].class,
          char[].class,
          byte[].class,
          boolean[].class);
  private static final int[] SIZES = {8, 8, 4, 4, 2, 2, 1, 1};
  private static final int DIMENSION = 8;
  private static final int NULL = -1;

  /** In place of a length, this kind has the number of an earlier array that is the same one. */
  private static final int SHARED = -2;

  private static final int HEADER = 8;

  private Rows() {}

  /**
   * Returns the most bytes that the objects take, or -1 unless all are such arrays or null. It is
   * also -1 past the longest message: rows that repeat take less, as serialization finds out.
   */
  static long size(Object[] objects) {
    long size = 0;
    for (Object row : objects) {
      int kind = row == null ? NULL : kind(row.getClass());
      long data =
          row == null
              ? 0
              : kind < 0
                  ? -1
                  : row instanceof Object[] rows ? size(rows) : bytes(kind, Array.getLength(row));
      size += HEADER + data;
      if (data < 0 || size > ObjectMessage.LONGEST) {
        return -1;
      }
    }
    return size;
  }

  static void write(Object[] rows, ByteBuffer out) {
    write(rows, out, new IdentityHashMap<>(rows.length));
  }

  private static void write(Object[] rows, ByteBuffer out, Map<Object, Integer> seen) {
    for (Object row : rows) {
      Integer first = row == null ? null : seen.putIfAbsent(row, seen.size());
      if (row == null || first != null) {
        out.putInt(first == null ? NULL : SHARED).putInt(first == null ? 0 : first);
      } else if (row instanceof Object[] inner) {
        write(inner, out.putInt(kind(row.getClass())).putInt(inner.length), seen);
      } else {
        writeFlat(row, out);
      }
    }
  }

  private static void writeFlat(Object row, ByteBuffer out) {
    int kind = kind(row.getClass());
    int length = Array.getLength(row);
    int end = out.putInt(kind).putInt(length).position() + (int) bytes(kind, length);
    if (length > 0) {
      out.putLong(end - Long.BYTES, 0);
    }
    switch (kind) {
      case 0 -> out.asDoubleBuffer().put((double[]) row);
      case 1 -> out.asLongBuffer().put((long[]) row);
      case 2 -> out.asIntBuffer().put((int[]) row);
      case 3 -> out.asFloatBuffer().put((float[]) row);
      case 4 -> out.asShortBuffer().put((short[]) row);
      case 5 -> out.asCharBuffer().put((char[]) row);
      case 6 -> out.put((byte[]) row);
      default -> {
        for (boolean flag : (boolean[]) row) {
          out.put((byte) (flag ? 1 : 0));
        }
      }
    }
    out.position(end);
  }

  /** Asks the JVM's serialization filter about each array, as a stream would. */
  static Object[] read(ByteBuffer in, int count) throws IOException {
    Object[] rows = new Object[count];
    read(rows, in, Serialization.filter(), new ArrayList<>(), 1);
    return rows;
  }

  private static void read(
      Object[] rows, ByteBuffer in, ObjectInputFilter filter, List<Object> seen, int depth)
      throws IOException {
    for (int i = 0; i < rows.length; i++) {
      int kind = in.getInt();
      int length = in.getInt();
      if (kind == NULL || kind == SHARED) {
        rows[i] = kind == NULL ? null : seen.get(length);
        continue;
      }
      Class<?> type = type(kind);
      if (length < 0 || bytes(kind, length) > in.remaining()) {
        throw new StreamCorruptedException("row " + i + " is longer than the message");
      }
      if (filter != null) {
        new Candidate(type, length, depth, seen.size() + 1L, in.position()).ensurePasses(filter);
      }
      // Storing it first refuses a row of the wrong type, and so bounds the depth.
      rows[i] = Array.newInstance(type.getComponentType(), length);
      seen.add(rows[i]);
      if (rows[i] instanceof Object[] inner) {
        read(inner, in, filter, seen, depth + 1);
      } else {
        readFlat(rows[i], kind, in, in.position() + (int) bytes(kind, length));
      }
    }
  }

  private static void readFlat(Object row, int kind, ByteBuffer in, int end) {
    switch (kind) {
      case 0 -> in.asDoubleBuffer().get((double[]) row);
      case 1 -> in.asLongBuffer().get((long[]) row);
      case 2 -> in.asIntBuffer().get((int[]) row);
      case 3 -> in.asFloatBuffer().get((float[]) row);
      case 4 -> in.asShortBuffer().get((short[]) row);
      case 5 -> in.asCharBuffer().get((char[]) row);
      case 6 -> in.get((byte[]) row);
      default -> {
        boolean[] flags = (boolean[]) row;
        for (int i = 0; i < flags.length; i++) {
          flags[i] = in.get() != 0;
        }
      }
    }
    in.position(end);
  }

  /** Returns the kind of a class, or a negative number if it is no array of numbers. */
  private static int kind(Class<?> type) {
    int kind = FLAT.indexOf(type);
    if (kind >= 0 || !type.isArray()) {
      return kind;
    }
    int inner = kind(type.getComponentType());
    return inner < 0 ? inner : inner + DIMENSION;
  }

  private static Class<?> type(int kind) {
    Class<?> type = FLAT.get(kind < 0 ? kind : kind % DIMENSION);
    for (int more = kind / DIMENSION; more > 0; more--) {
      type = type.arrayType();
    }
    return type;
  }

  /** Returns the bytes of a flat array's data, or the least that the rows of another take. */
  private static long bytes(int kind, int length) {
    return (long) length * (kind < DIMENSION ? SIZES[kind] : HEADER) + Long.BYTES - 1 & -Long.BYTES;
  }
}
