package mpi4j.grid;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import mpi4j.grid.GridException.Reason;
import mpi4j.internal.Library;

/** An open NetCDF variable, which any thread may read. Its axes are in the grid's order. */
final class Variable implements AutoCloseable {
  private static final int VALUES = -1;
  private static boolean loaded;

  /** What coordinates the file gives an axis. */
  enum Coordinates {
    NONE,
    PLAIN,
    LONGITUDES,
    /** Some that fit another dimension just as well. */
    AMBIGUOUS,
    /** More or fewer than there are cells. */
    MISCOUNTED
  }

  /**
   * An axis as the header describes it.
   *
   * @param chunk how many cells along it the file compresses together
   */
  record Dimension(String name, int length, int chunk, Coordinates coordinates) {}

  final Source source;
  final List<Dimension> dimensions = new ArrayList<>();
  final CellFormat format;
  private final long handle;

  /** Opens the variable, to read its values as a type, and unless they are raw, to unpack them. */
  Variable(Source source, CellType type, boolean raw) {
    loadLibrary();
    this.source = source;
    int primitive = type == CellType.RECORD ? -1 : type.primitive.ordinal();
    try {
      handle = open(source.file().toAbsolutePath().toString(), source.variable(), primitive, raw);
    } catch (GridException e) {
      throw source.failure(e.getReason(), e.getMessage());
    }
    ByteBuffer header = ByteBuffer.wrap(describe(handle));
    int dimensionCount = number(header);
    int memberCount = number(header);
    int size = number(header);
    boolean isFlagged = header.get() != 0;
    while (dimensions.size() < dimensionCount) {
      dimensions.add(
          new Dimension(
              text(header), number(header), number(header), Coordinates.values()[number(header)]));
    }
    List<Member> members = new ArrayList<>();
    while (members.size() < memberCount) {
      members.add(
          new Member(
              text(header), Primitive.values()[number(header)], number(header), number(header)));
    }
    format = new CellFormat(members, size, isFlagged);
  }

  /** Returns the number of cells along each of {@link Box#AXES} axes. */
  int[] shape() {
    int[] shape = {1, 1, 1, 1};
    for (int axis = 0; axis < dimensions.size(); axis++) {
      shape[axis] = dimensions.get(axis).length();
    }
    return shape;
  }

  /** Returns the cells of a box, with axis 0 varying fastest. */
  ByteBuffer read(Box box) {
    return read(VALUES, box.start(), box.count());
  }

  /** Returns the coordinates of an axis that has some. */
  double[] coordinates(int axis) {
    double[] coordinates = new double[dimensions.get(axis).length()];
    for (int done = 0, count; done < coordinates.length; done += count) {
      count = Math.min(coordinates.length - done, 1 << 20);
      read(axis, new int[] {done}, new int[] {count})
          .asDoubleBuffer()
          .get(coordinates, done, count);
    }
    return coordinates;
  }

  private ByteBuffer read(int axis, int[] start, int[] count) {
    try {
      return ByteBuffer.wrap(read(handle, axis, start, count)).order(ByteOrder.nativeOrder());
    } catch (GridException e) {
      throw source.failure(e.getReason(), e.getMessage());
    }
  }

  private static native byte[] read(long handle, int axis, int[] start, int[] count);

  /** Closes the file, unless it is closed. */
  @Override
  public void close() {
    close(handle);
  }

  private static native void close(long handle);

  private static synchronized void loadLibrary() {
    if (!loaded) {
      Library.load("netcdf");
      loaded = true;
    }
  }

  private static int number(ByteBuffer header) {
    return Math.toIntExact(header.getLong());
  }

  private static String text(ByteBuffer header) {
    byte[] bytes = new byte[number(header)];
    header.get(bytes);
    return new String(bytes, StandardCharsets.UTF_8);
  }

  /** The native library calls this when it fails. */
  private static void refuse(int reason, String message) {
    throw new GridException(Reason.values()[reason], message);
  }

  private static native long open(String file, String variable, int primitive, boolean raw);

  private static native byte[] describe(long handle);
}
