package mpi4j.grid;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;
import mpi4j.grid.GridException.Reason;

/**
 * The look-ups in one resolution of a grid. A position is {@link #dimensions} numbers of an array,
 * from index {@code at}.
 */
final class Level {
  final CellFormat format;
  final int dimensions;
  private final Source source;
  private final Axis[] axes;
  private final Store store;
  private final Options options;
  private final LongAdder clamped = new LongAdder();

  /** Null unless accesses are counted. */
  private final LongAdder accesses;

  // The axes again, since a loop over them takes longer than all the rest of a look-up.
  private final Axis axis0;
  private final Axis axis1;
  private final Axis axis2;
  private final Axis axis3;

  /** All cells, if they are a map of floats in one page and nothing is counted. Else null. */
  private final FloatBuffer map;

  Level(Variable variable, Axis[] axes, Store store, Options options) {
    format = variable.format;
    source = variable.source;
    dimensions = axes.length;
    this.axes = axes;
    this.store = store;
    this.options = options;
    accesses = options.countsAccesses() ? new LongAdder() : null;
    Axis[] all = Arrays.copyOf(axes, Box.AXES);
    axis0 = all[0];
    axis1 = all[1];
    axis2 = all[2];
    axis3 = all[3];
    boolean isMap = dimensions == 2 && format.stride == Float.BYTES && accesses == null;
    map =
        isMap
                && format.isArrayOf(Primitive.FLOAT)
                && store instanceof FullStore full
                && full.isOnePage()
            ? full.page(0).asFloatBuffer()
            : null;
  }

  Axis axis(int axis) {
    if (axis < 0 || axis >= dimensions) {
      throw new IllegalArgumentException(
          source + ": there is no axis " + axis + ", only 0 to " + (dimensions - 1));
    }
    return axes[axis];
  }

  /** Returns the address of the cell nearest to a position. */
  long locate(double[] position, int at) {
    if (position.length - at < dimensions) {
      throw tooShort(position);
    }
    int x = axis0.index(position[at]);
    int y = axis1 == null ? 0 : axis1.index(position[at + 1]);
    int z = axis2 == null ? 0 : axis2.index(position[at + 2]);
    int t = axis3 == null ? 0 : axis3.index(position[at + 3]);
    if ((x | y | z | t) < 0) {
      admitOutside(position, at);
      return access(clamp(x), clamp(y), clamp(z), clamp(t));
    }
    return access(x, y, z, t);
  }

  private long access(int x, int y, int z, int t) {
    if (accesses != null) {
      accesses.increment();
    }
    return store.address(x, y, z, t);
  }

  private static int clamp(int index) {
    return index < 0 ? ~index : index;
  }

  /** Counts a position that is off some axis, or throws. */
  private void admitOutside(double[] position, int at) {
    for (int axis = 0; axis < dimensions; axis++) {
      double coordinate = position[at + axis];
      if (Double.isNaN(coordinate)) {
        throw new IllegalArgumentException(source + ": coordinate " + axis + " is NaN");
      } else if (options.outOfRange() == OutOfRange.THROW && axes[axis].index(coordinate) < 0) {
        throw source.failure(
            Reason.OUT_OF_RANGE,
            "%s is outside axis %s, which runs from %s to %s"
                .formatted(
                    coordinate,
                    axis,
                    axes[axis].min(options.valuePosition()),
                    axes[axis].max(options.valuePosition())));
      }
    }
    clamped.increment();
  }

  private IllegalArgumentException tooShort(double[] position) {
    return new IllegalArgumentException(
        source + ": a position needs " + dimensions + " coordinates, but has " + position.length);
  }

  private int offset(long address) {
    return store.cell(address) * format.stride;
  }

  /** The fewer instructions this takes, the more cache misses the processor can overlap. */
  float getFloat(double[] position) {
    if (map != null && position.length >= 2) {
      int x = axis0.index(position[0]);
      int y = axis1.index(position[1]);
      if ((x | y) >= 0) {
        return map.get(y * axis0.count + x);
      }
    }
    return readFloat(locate(position, 0));
  }

  float readFloat(long address) {
    return format.readFloat(store.page(address), offset(address));
  }

  double readDouble(long address) {
    return format.readDouble(store.page(address), offset(address));
  }

  /** Returns a whole number, cast through {@code int} or not. The position is for the message. */
  long readWhole(long address, boolean asInt, double[] position, int at) {
    ByteBuffer page = store.page(address);
    double value = format.readDouble(page, offset(address));
    if (Double.isNaN(value)) {
      throw missing(position, at);
    }
    return asInt && format.isFloating() ? (int) value : format.readLong(page, offset(address));
  }

  /** Returns the bytes of the cell at a position, in the machine's order. */
  ByteBuffer readBytes(double[] position) {
    long address = locate(position, 0);
    ByteBuffer page = store.page(address);
    if (format.isFlagged(page, offset(address))) {
      throw missing(position, 0);
    }
    return page.slice(offset(address), format.size).order(ByteOrder.nativeOrder());
  }

  private GridException missing(double[] position, int at) {
    return source.failure(
        Reason.MISSING_VALUE,
        "the value at "
            + Arrays.toString(Arrays.copyOfRange(position, at, at + dimensions))
            + " is missing, which only getFloat and getDouble can return, as NaN");
  }

  /** Receives the cells of a bulk look-up. */
  interface Visitor {
    void visit(int index, long address);
  }

  /** Locates positions that follow each other in an array. Each cached block is visited once. */
  void visitAll(double[] positions, int count, Visitor visitor) {
    if (positions.length != (long) count * dimensions) {
      throw new IllegalArgumentException(
          "%s: %d values need %d x %d coordinates, but there are %d"
              .formatted(source, count, count, dimensions, positions.length));
    }
    if (!store.isCached()) {
      for (int i = 0; i < count; i++) {
        visitor.visit(i, locate(positions, i * dimensions));
      }
      return;
    }
    long[] addresses = new long[count];
    long[] byBlock = new long[count];
    for (int i = 0; i < count; i++) {
      addresses[i] = locate(positions, i * dimensions);
      byBlock[i] = (long) Blocks.block(addresses[i]) << 32 | i;
    }
    Arrays.sort(byBlock);
    for (long key : byBlock) {
      visitor.visit((int) key, addresses[(int) key]);
    }
  }

  /** Interpolates the leading elements of the cells around a position, linearly along each axis. */
  void interpolate(double[] position, double[] values, int count) {
    if (position.length < dimensions) {
      throw tooShort(position);
    }
    int[] near = new int[Box.AXES];
    int[] far = new int[Box.AXES];
    double[] fraction = new double[Box.AXES];
    boolean isOutside = false;
    for (int axis = 0; axis < dimensions; axis++) {
      int index = axes[axis].index(position[axis]);
      isOutside |= index < 0;
      near[axis] = clamp(index);
      far[axis] = axes[axis].opposite(position[axis], near[axis]);
      fraction[axis] = axes[axis].fraction(position[axis], near[axis]);
    }
    if (isOutside) {
      admitOutside(position, 0);
    }
    Arrays.fill(values, 0, count, 0);
    int[] index = new int[Box.AXES];
    for (int corner = 0; corner < 1 << dimensions; corner++) {
      double weight = 1;
      for (int axis = 0; axis < dimensions; axis++) {
        boolean isFar = (corner >> axis & 1) != 0;
        index[axis] = isFar ? far[axis] : near[axis];
        weight *= isFar ? fraction[axis] : 1 - fraction[axis];
      }
      // A missing neighbour that has no weight must not spoil the value.
      if (weight != 0) {
        long address = access(index[0], index[1], index[2], index[3]);
        format.accumulate(store.page(address), offset(address), weight, values, count);
      }
    }
  }

  long count(Counter counter) {
    boolean fetches = options.storage() == StorageMode.DISTRIBUTED;
    return switch (counter) {
      case CLAMPED -> clamped.sum();
      case LOCAL_MISSES -> store.misses();
      case MPI_TRANSFERS -> fetches ? store.misses() : 0;
      case FILE_LOADS -> fetches ? 0 : store.misses();
      case LOCAL_HITS, NODE_HITS -> -store.misses() + count(Counter.ACCESSES);
      case ACCESSES -> {
        if (accesses == null) {
          throw new IllegalStateException(
              source + ": accesses and hits are counted only after countAccesses()");
        }
        yield accesses.sum();
      }
    };
  }

  @Override
  public String toString() {
    return source.toString();
  }
}
