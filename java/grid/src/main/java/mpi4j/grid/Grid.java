package mpi4j.grid;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import mpi4j.Communicator;

/**
 * A read-only NetCDF variable of 1 to 4 dimensions, looked up by coordinates.
 *
 * <pre>{@code
 * try (Grid grid = Grid.builder(MPI.COMM_WORLD).level(Path.of("etopo5.cdf"), "ROSE").open()) {
 *   float depth = grid.getFloat(new double[] {142.25, 11.33});
 * }
 * }</pre>
 *
 * <p>A position lists its coordinates in reverse of the declaration: {@code {x, y, time}} for
 * {@code z(time, y, x)}. A look-up gives the nearest cell, converted by Java's casts, and of a
 * record the first member. Where a method takes no level, it uses level 0. Look-ups are not
 * collective, and any thread may make them.
 */
public final class Grid implements AutoCloseable {
  private final ValuePosition valuePosition;
  private final Runnable release;

  /** Null once the grid is closed. A look-up that races with that keeps its memory alive. */
  private Level[] levels;

  Grid(Level[] levels, ValuePosition valuePosition, Runnable release) {
    this.levels = levels;
    this.valuePosition = valuePosition;
    this.release = release;
  }

  /** Starts a grid that is private to this process. It makes no MPI call. */
  public static GridBuilder builder() {
    return new GridBuilder(null);
  }

  /** Starts a grid that the ranks of an intracommunicator share. It is duplicated at open. */
  public static GridBuilder builder(Communicator comm) {
    return new GridBuilder(Objects.requireNonNull(comm, "comm"));
  }

  /** Returns the number of levels. */
  public int getLevels() {
    return levels().length;
  }

  /** Returns the number of axes. */
  public int getDimensions() {
    return level(0).dimensions;
  }

  /** Returns the low end of an axis of level 0, which is infinite if it has one cell. */
  public double getMin(int axis) {
    return level(0).axis(axis).min(valuePosition);
  }

  /** Returns the high end of an axis of level 0, which is infinite if it has one cell. */
  public double getMax(int axis) {
    return level(0).axis(axis).max(valuePosition);
  }

  /** Returns the size of a cell, in bytes. */
  public int getVarSize() {
    return level(0).format.size;
  }

  /** Returns the members of a record, or the one nameless member of a plain number. */
  public List<Member> getMembers() {
    return level(0).format.members;
  }

  /**
   * Returns the positive distance between the coordinates of an axis, or if it varies, the mean.
   */
  public double getDelta(int axis, int level) {
    return level(level).axis(axis).delta();
  }

  /** As {@link #getDelta(int, int)}, at level 0. */
  public double getDelta(int axis) {
    return getDelta(axis, 0);
  }

  /** Returns the number of cells along an axis. */
  public int getCellCount(int axis, int level) {
    return level(level).axis(axis).count;
  }

  /** As {@link #getCellCount(int, int)}, at level 0. */
  public int getCellCount(int axis) {
    return getCellCount(axis, 0);
  }

  /** Returns the value at a position, or NaN if it is missing. */
  public float getFloat(double[] position, int level) {
    return level(level).getFloat(position);
  }

  /** As {@link #getFloat(double[], int)}, at level 0. */
  public float getFloat(double[] position) {
    return getFloat(position, 0);
  }

  /** Returns the value at a position, or NaN if it is missing. */
  public double getDouble(double[] position, int level) {
    Level cells = level(level);
    return cells.readDouble(cells.locate(position, 0));
  }

  /** As {@link #getDouble(double[], int)}, at level 0. */
  public double getDouble(double[] position) {
    return getDouble(position, 0);
  }

  /** Returns the value at a position, and throws a {@link GridException} if it is missing. */
  public byte getByte(double[] position, int level) {
    return (byte) getWhole(position, level, true);
  }

  /** As {@link #getByte(double[], int)}, at level 0. */
  public byte getByte(double[] position) {
    return getByte(position, 0);
  }

  /** Returns the value at a position, and throws a {@link GridException} if it is missing. */
  public int getInt(double[] position, int level) {
    return (int) getWhole(position, level, true);
  }

  /** As {@link #getInt(double[], int)}, at level 0. */
  public int getInt(double[] position) {
    return getInt(position, 0);
  }

  /** Returns the value at a position, and throws a {@link GridException} if it is missing. */
  public long getLong(double[] position, int level) {
    return getWhole(position, level, false);
  }

  /** As {@link #getLong(double[], int)}, at level 0. */
  public long getLong(double[] position) {
    return getLong(position, 0);
  }

  /**
   * Puts the {@link #getVarSize} bytes of a cell into a buffer, in the machine's byte order, and
   * advances its position.
   */
  public void getBuf(ByteBuffer buf, double[] position, int level) {
    buf.put(cell(Primitive.BYTE, buf.remaining(), position, level));
  }

  /** As {@link #getBuf(ByteBuffer, double[], int)}, at level 0. */
  public void getBuf(ByteBuffer buf, double[] position) {
    getBuf(buf, position, 0);
  }

  /** Copies the {@link #getVarSize} bytes of a cell, in the machine's byte order. */
  public void getBuf(byte[] buf, double[] position, int level) {
    ByteBuffer cell = cell(Primitive.BYTE, buf.length, position, level);
    cell.get(buf, 0, cell.remaining());
  }

  /** As {@link #getBuf(byte[], double[], int)}, at level 0. */
  public void getBuf(byte[] buf, double[] position) {
    getBuf(buf, position, 0);
  }

  /** Copies a cell whose members are all of type {@code int}. */
  public void getBuf(int[] buf, double[] position, int level) {
    var cell = cell(Primitive.INT, buf.length, position, level).asIntBuffer();
    cell.get(buf, 0, cell.remaining());
  }

  /** As {@link #getBuf(int[], double[], int)}, at level 0. */
  public void getBuf(int[] buf, double[] position) {
    getBuf(buf, position, 0);
  }

  /** Copies a cell whose members are all of type {@code long}. */
  public void getBuf(long[] buf, double[] position, int level) {
    var cell = cell(Primitive.LONG, buf.length, position, level).asLongBuffer();
    cell.get(buf, 0, cell.remaining());
  }

  /** As {@link #getBuf(long[], double[], int)}, at level 0. */
  public void getBuf(long[] buf, double[] position) {
    getBuf(buf, position, 0);
  }

  /** Copies a cell whose members are all of type {@code float}. */
  public void getBuf(float[] buf, double[] position, int level) {
    var cell = cell(Primitive.FLOAT, buf.length, position, level).asFloatBuffer();
    cell.get(buf, 0, cell.remaining());
  }

  /** As {@link #getBuf(float[], double[], int)}, at level 0. */
  public void getBuf(float[] buf, double[] position) {
    getBuf(buf, position, 0);
  }

  /** Copies a cell whose members are all of type {@code double}. */
  public void getBuf(double[] buf, double[] position, int level) {
    var cell = cell(Primitive.DOUBLE, buf.length, position, level).asDoubleBuffer();
    cell.get(buf, 0, cell.remaining());
  }

  /** As {@link #getBuf(double[], double[], int)}, at level 0. */
  public void getBuf(double[] buf, double[] position) {
    getBuf(buf, position, 0);
  }

  /**
   * Looks up one position for each value. Their coordinates follow each other: {@code {x0, y0, x1,
   * y1, ...}}. However they are ordered, no block is loaded twice.
   */
  public void getFloats(double[] positions, float[] values, int level) {
    Level cells = level(level);
    cells.visitAll(positions, values.length, (i, address) -> values[i] = cells.readFloat(address));
  }

  /** As {@link #getFloats(double[], float[], int)}, at level 0. */
  public void getFloats(double[] positions, float[] values) {
    getFloats(positions, values, 0);
  }

  /** As {@link #getFloats(double[], float[], int)}, for {@link #getDouble}. */
  public void getDoubles(double[] positions, double[] values, int level) {
    Level cells = level(level);
    cells.visitAll(positions, values.length, (i, address) -> values[i] = cells.readDouble(address));
  }

  /** As {@link #getDoubles(double[], double[], int)}, at level 0. */
  public void getDoubles(double[] positions, double[] values) {
    getDoubles(positions, values, 0);
  }

  /** As {@link #getFloats(double[], float[], int)}, for {@link #getInt}. */
  public void getInts(double[] positions, int[] values, int level) {
    Level cells = level(level);
    cells.visitAll(
        positions,
        values.length,
        (i, address) ->
            values[i] = (int) cells.readWhole(address, true, positions, i * cells.dimensions));
  }

  /** As {@link #getInts(double[], int[], int)}, at level 0. */
  public void getInts(double[] positions, int[] values) {
    getInts(positions, values, 0);
  }

  /** As {@link #getFloats(double[], float[], int)}, for {@link #getLong}. */
  public void getLongs(double[] positions, long[] values, int level) {
    Level cells = level(level);
    cells.visitAll(
        positions,
        values.length,
        (i, address) ->
            values[i] = cells.readWhole(address, false, positions, i * cells.dimensions));
  }

  /** As {@link #getLongs(double[], long[], int)}, at level 0. */
  public void getLongs(double[] positions, long[] values) {
    getLongs(positions, values, 0);
  }

  /**
   * Interpolates linearly along each axis between the cells around a position. The result is NaN if
   * one with any weight is missing. Beyond the end coordinates, values stay those of the edge.
   */
  public double interpolate(double[] position, int level) {
    double[] value = new double[1];
    level(level).interpolate(position, value, 1);
    return value[0];
  }

  /** As {@link #interpolate(double[], int)}, at level 0. */
  public double interpolate(double[] position) {
    return interpolate(position, 0);
  }

  /** As {@link #interpolate(double[], int)}, for every element of every member of a record. */
  public void interpolate(double[] values, double[] position, int level) {
    Level cells = level(level);
    int elements = cells.format.elements();
    requireRoom(cells, values.length, elements);
    cells.interpolate(values == position ? position.clone() : position, values, elements);
  }

  /** As {@link #interpolate(double[], double[], int)}, at level 0. */
  public void interpolate(double[] values, double[] position) {
    interpolate(values, position, 0);
  }

  /** Returns one of this rank's counters. */
  public long getCounter(Counter counter, int level) {
    return level(level).count(counter);
  }

  /** As {@link #getCounter(Counter, int)}, at level 0. */
  public long getCounter(Counter counter) {
    return getCounter(counter, 0);
  }

  /** Returns the {@link Counter} of a name such as {@code file_loads}, in either case. */
  public long getCounter(String name, int level) {
    for (Counter counter : Counter.values()) {
      if (counter.name().equals(name.toUpperCase(Locale.ROOT))) {
        return getCounter(counter, level);
      }
    }
    throw new IllegalArgumentException(
        "there is no counter " + name + ", only " + Arrays.toString(Counter.values()));
  }

  /** As {@link #getCounter(String, int)}, at level 0. */
  public long getCounter(String name) {
    return getCounter(name, 0);
  }

  /**
   * Frees the grid, unless it is closed. With a communicator it is collective. In distributed
   * storage over several nodes it waits for every rank, since others may still be reading this
   * node's blocks.
   */
  @Override
  public void close() {
    synchronized (this) {
      if (levels == null) {
        return;
      }
      levels = null;
    }
    release.run();
  }

  private long getWhole(double[] position, int level, boolean asInt) {
    Level cells = level(level);
    return cells.readWhole(cells.locate(position, 0), asInt, position, 0);
  }

  /** Returns a cell's bytes, if so many elements of a type can take them. */
  private ByteBuffer cell(Primitive type, int room, double[] position, int level) {
    Level cells = level(level);
    if (type != Primitive.BYTE && !cells.format.isArrayOf(type)) {
      throw new IllegalArgumentException(
          cells + ": a cell is not an array of " + type + ": it holds " + cells.format.members);
    }
    requireRoom(cells, room, cells.format.size / type.size());
    return cells.readBytes(position);
  }

  private static void requireRoom(Level cells, int room, int needed) {
    if (room < needed) {
      throw new IllegalArgumentException(
          cells + ": the buffer has room for " + room + " elements, but a cell has " + needed);
    }
  }

  private Level level(int level) {
    Level[] all = levels();
    if (level < 0 || level >= all.length) {
      throw new IllegalArgumentException(
          all[0] + ": there is no level " + level + ", only 0 to " + (all.length - 1));
    }
    return all[level];
  }

  private Level[] levels() {
    Level[] all = levels;
    if (all == null) {
      throw new IllegalStateException("the grid is closed");
    }
    return all;
  }
}
