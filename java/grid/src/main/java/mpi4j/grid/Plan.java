package mpi4j.grid;

import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import mpi4j.grid.GridException.Reason;
import mpi4j.grid.Variable.Coordinates;

/** A level that one rank has checked on its own, before the ranks allocate and load it together. */
final class Plan {
  private static final int BLOCK_SIZE = 64;
  private static final int CACHE_SIZE = 128;
  private static final long LARGEST_BLOCK = 1 << 30;
  private static final long HEAP = Runtime.getRuntime().maxMemory();

  private final Variable variable;
  private final Source source;
  private final Options options;
  private final Axis[] axes;
  private final Blocks blocks;
  private final int cacheSize;

  Plan(Variable variable, Options options, Tuning tuning) {
    this.variable = variable;
    this.options = options;
    source = variable.source;
    if (bytes() == Long.MAX_VALUE) {
      throw source.failure(Reason.DIMENSIONS, "its header claims more than 2^63 bytes");
    }
    checkRecords();
    axes = new Axis[variable.dimensions.size()];
    for (int axis : options.indexedAxes()) {
      if (axis >= axes.length) {
        throw noSuchAxis("byIndex", axis);
      }
    }
    Arrays.setAll(axes, this::axis);
    blocks = new Blocks(variable.shape(), blockSize(tuning));
    boolean isCached =
        options.storage() == StorageMode.CACHE || options.storage() == StorageMode.DISTRIBUTED;
    cacheSize = isCached ? cacheSize(tuning) : 0;
  }

  private long bytes() {
    return Box.times(Box.cells(variable.shape()), variable.format.stride);
  }

  private void checkRecords() {
    CellFormat format = variable.format;
    CellType element = options.arrayOf();
    if (element == null || element == CellType.BYTE || format.isArrayOf(element.primitive)) {
      return;
    }
    throw source.failure(
        Reason.RECORD,
        format.size % element.primitive.size() != 0
            ? "its records have " + format.size + " bytes, which is no whole number of " + element
            : "its records are not arrays of " + element + ": they hold " + format.members);
  }

  private Axis axis(int axis) {
    Variable.Dimension dimension = variable.dimensions.get(axis);
    return switch (options.indexedAxes().contains(axis)
        ? Coordinates.NONE
        : dimension.coordinates()) {
      case NONE -> new Axis(dimension.length());
      case PLAIN -> axis(axis, Axis::of);
      case LONGITUDES -> axis(axis, Axis::ofLongitudes);
      case AMBIGUOUS ->
          throw badAxis(axis, "may be those of another unnamed dimension of the same length");
      case MISCOUNTED -> throw badAxis(axis, "are not one for each of its cells");
    };
  }

  private Axis axis(int axis, Function<double[], Axis> fromCoordinates) {
    Variable.Dimension dimension = variable.dimensions.get(axis);
    long bytes = (long) Double.BYTES * dimension.length();
    if (bytes > HEAP / 4) {
      throw source.failure(
          Reason.MEMORY, "the coordinates of " + dimension.name() + " need " + overHeap(bytes));
    }
    try {
      return fromCoordinates.apply(variable.coordinates(axis));
    } catch (IllegalArgumentException e) {
      throw badAxis(axis, "neither rise nor fall throughout: " + e.getMessage());
    }
  }

  private GridException badAxis(int axis, String fault) {
    return source.failure(
        Reason.AXIS,
        "the coordinates of %s %s. With byIndex(%d), they are not used"
            .formatted(variable.dimensions.get(axis).name(), fault, axis));
  }

  private int[] blockSize(Tuning tuning) {
    if (options.timeAxis() >= axes.length) {
      throw noSuchAxis("the time axis", options.timeAxis());
    }
    int[] size = new int[Box.AXES];
    for (int axis = 0; axis < Box.AXES; axis++) {
      int asked = tuning.blockSize[axis];
      if (asked != 0 && axis >= axes.length) {
        throw noSuchAxis("a block size", axis);
      }
      int usual = axis == options.timeAxis() ? 1 : BLOCK_SIZE;
      size[axis] = asked == 0 ? usual : asked < 0 ? Integer.MAX_VALUE : asked;
    }
    return size;
  }

  private GridException noSuchAxis(String option, int axis) {
    return source.failure(
        Reason.OPTIONS,
        option + " names axis " + axis + ", but there are only 0 to " + (axes.length - 1));
  }

  /** A size that was asked for must fit the heap, and the default shrinks to a quarter of it. */
  private int cacheSize(Tuning tuning) {
    long blockBytes = blocks.mostCells() * variable.format.stride;
    if (blockBytes > Math.min(LARGEST_BLOCK, HEAP / 4)) {
      throw source.failure(
          Reason.MEMORY,
          "a block needs %s, and the limit is 1 GiB or a quarter of the heap: choose smaller blocks"
              .formatted(size(blockBytes)));
    } else if (blocks.count() >= Integer.MAX_VALUE) {
      throw source.failure(
          Reason.OPTIONS, "it has " + blocks.count() + " blocks, over 2^31: choose larger ones");
    } else if (tuning.cacheSize == 0) {
      return (int) Math.min(CACHE_SIZE, HEAP / 4 / blockBytes);
    }
    long cacheBytes = Math.min(tuning.cacheSize * blockBytes, bytes());
    if (cacheBytes > HEAP) {
      throw source.failure(Reason.MEMORY, "the cache needs " + overHeap(cacheBytes));
    }
    return tuning.cacheSize;
  }

  /** Throws unless this can be a level of the same grid as the coarsest. */
  void checkAgainst(Plan coarsest) {
    CellFormat own = variable.format;
    CellFormat other = coarsest.variable.format;
    if (axes.length != coarsest.axes.length) {
      throw source.failure(
          Reason.DIMENSIONS,
          "it has " + axes.length + " dimensions, but level 0 has " + coarsest.axes.length);
    } else if (options.type() == CellType.RECORD && !layout(own).equals(layout(other))) {
      throw source.failure(
          Reason.RECORD_MISMATCH,
          "its records have " + layout(own) + ", but those of level 0 have " + layout(other));
    }
  }

  private static String layout(CellFormat format) {
    return format.size
        + " bytes "
        + format.members.stream()
            .map(m -> m.count() + " " + m.type() + " at " + m.offset())
            .toList();
  }

  /** Returns a hash of all that ranks must have in common to share the level. */
  int fingerprint() {
    return Objects.hash(
        options.storage().name(),
        options.raw(),
        source.file().getFileName().toString(),
        source.variable(),
        Arrays.hashCode(variable.shape()),
        variable.dimensions.toString(),
        layout(variable.format),
        variable.format.stride,
        options.storage() == StorageMode.DISTRIBUTED ? Arrays.hashCode(blocks.box(0).count()) : 0);
  }

  /** Returns about how many bytes each of so many nodes will hold. */
  long bytesHeld(int nodes) {
    return switch (options.storage()) {
      case FULL -> bytes();
      case DISTRIBUTED -> bytes() / nodes;
      case CACHE, PASS_THROUGH -> 0;
    };
  }

  /** Makes the level, with the team's other ranks. */
  Level open(Team team) {
    Store store =
        switch (options.storage()) {
          case FULL -> new FullStore(variable, team, options.pageBytes());
          case DISTRIBUTED -> {
            int stride = variable.format.stride;
            Deal deal =
                team.agree(() -> new Deal(blocks, stride, team.nodes(), options.pageBytes()));
            yield DistributedStore.open(variable, deal, cacheSize, team);
          }
          case CACHE ->
              new CachedStore(blocks, cacheSize, block -> variable.read(blocks.box(block)));
          case PASS_THROUGH -> new PassThroughStore(variable);
        };
    if (options.storage() == StorageMode.FULL || options.storage() == StorageMode.DISTRIBUTED) {
      variable.close();
    }
    return new Level(variable, axes, store, options);
  }

  private static String overHeap(long bytes) {
    return size(bytes) + ", too much for a heap of " + size(HEAP) + " (-Xmx)";
  }

  static String size(long bytes) {
    return String.format(Locale.ROOT, "%,.1f MiB", bytes / (double) (1 << 20));
  }
}
