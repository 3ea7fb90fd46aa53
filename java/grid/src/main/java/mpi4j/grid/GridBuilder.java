package mpi4j.grid;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import mpi4j.Communicator;
import mpi4j.grid.GridException.Reason;
import mpi4j.internal.Span;

/**
 * The levels and options of a grid, which every rank sets alike. Axes are numbered in reverse of
 * their NetCDF declaration: in {@code z(time, y, x)}, axis 0 is {@code x}.
 */
public final class GridBuilder {
  private final Communicator comm;
  private final List<Source> sources = new ArrayList<>();
  private final List<Tuning> tunings = new ArrayList<>();
  private final Tuning allLevels = new Tuning();
  private final Set<Integer> indexedAxes = new HashSet<>();
  private StorageMode storage = StorageMode.FULL;
  private CellType type = CellType.FLOAT;
  private CellType arrayOf;
  private boolean raw;
  private ValuePosition valuePosition = ValuePosition.CELL_CENTERED;
  private OutOfRange outOfRange = OutOfRange.CLAMP;
  private int timeAxis = -1;
  private boolean countsAccesses;
  private int pageBytes = 1 << 30;

  /** Starts a grid on a communicator, or with null, a private one. */
  GridBuilder(Communicator comm) {
    this.comm = comm;
  }

  /** Adds a level from the variable {@code z} of a file. */
  public GridBuilder level(Path file) {
    return level(file, "z");
  }

  /**
   * Adds a level. The first is level 0, the coarsest. A variable's name is case-sensitive, and is
   * {@code group/name} within a group.
   */
  public GridBuilder level(Path file, String variable) {
    sources.add(
        new Source(
            Objects.requireNonNull(file, "file"), Objects.requireNonNull(variable, "variable")));
    tunings.add(new Tuning());
    return this;
  }

  /** Sets where cells are kept. The default is {@link StorageMode#FULL}. */
  public GridBuilder storage(StorageMode storage) {
    this.storage = Objects.requireNonNull(storage, "storage");
    return this;
  }

  /** Sets the type of a cell. The default is {@link CellType#FLOAT}. */
  public GridBuilder type(CellType type) {
    this.type = Objects.requireNonNull(type, "type");
    arrayOf = null;
    return this;
  }

  /** Opens records that must be arrays of one type. Any record is an array of bytes. */
  public GridBuilder arrayOf(CellType element) {
    require(Objects.requireNonNull(element, "element") != CellType.RECORD, "element is RECORD");
    type = CellType.RECORD;
    arrayOf = element;
    return this;
  }

  /** Gives values as the file stores them: not unpacked, and with missing values as numbers. */
  public GridBuilder rawValues() {
    raw = true;
    return this;
  }

  /** Sets what coordinates mark. The default is {@link ValuePosition#CELL_CENTERED}. */
  public GridBuilder valuePosition(ValuePosition valuePosition) {
    this.valuePosition = Objects.requireNonNull(valuePosition, "valuePosition");
    return this;
  }

  /** Sets what a position outside the grid gives. The default is {@link OutOfRange#CLAMP}. */
  public GridBuilder outOfRange(OutOfRange outOfRange) {
    this.outOfRange = Objects.requireNonNull(outOfRange, "outOfRange");
    return this;
  }

  /** Names the axis of time, along which blocks are then one step long by default. -1 is none. */
  public GridBuilder timeAxis(int axis) {
    timeAxis = axis == -1 ? axis : requireAxis(axis);
    return this;
  }

  /** Gives an axis the coordinates 0, 1, 2 and so on, instead of those in the file. */
  public GridBuilder byIndex(int axis) {
    indexedAxes.add(requireAxis(axis));
    return this;
  }

  /** Counts accesses and hits, which takes longer than a look-up itself. */
  public GridBuilder countAccesses() {
    countsAccesses = true;
    return this;
  }

  /** Sets the cells of a block along an axis: 0 for the default of 64, or negative for all. */
  public GridBuilder blockSize(int axis, int cells) {
    allLevels.blockSize[requireAxis(axis)] = cells;
    return this;
  }

  /** As {@link #blockSize(int, int)}, for one level that has been added. */
  public GridBuilder blockSize(int axis, int cells, int level) {
    tuning(level).blockSize[requireAxis(axis)] = cells;
    return this;
  }

  /**
   * Sets how many blocks a process caches for each level. The default is 128, or as many as fit in
   * a quarter of the heap.
   */
  public GridBuilder cacheSize(int blocks) {
    allLevels.cacheSize = requireCacheSize(blocks);
    return this;
  }

  /** As {@link #cacheSize(int)}, for one level that has been added. */
  public GridBuilder cacheSize(int blocks, int level) {
    tuning(level).cacheSize = requireCacheSize(blocks);
    return this;
  }

  /** Lets tests reach, with small files, the paths that a grid of gigabytes takes. */
  GridBuilder pageBytes(int bytes) {
    pageBytes = bytes;
    return this;
  }

  /**
   * Opens the grid. With a communicator it is collective.
   *
   * @throws GridException on every rank, if any cannot open it
   */
  @SuppressWarnings("try") // A span is only closed.
  public Grid open() {
    try (Span span = comm == null ? null : Span.ofCaller()) {
      return openLevels();
    }
  }

  private Grid openLevels() {
    Options options =
        new Options(
            storage,
            type,
            arrayOf,
            raw,
            valuePosition,
            outOfRange,
            timeAxis,
            Set.copyOf(indexedAxes),
            countsAccesses,
            pageBytes);
    Team team = comm == null ? new Solo() : new Ranks(comm);
    List<Variable> variables = new ArrayList<>();
    try {
      List<Plan> plans = team.agree(() -> plan(options, variables, team));
      if (!team.isSameEverywhere(plans.stream().map(Plan::fingerprint).toList().hashCode())) {
        throw sources
            .get(0)
            .failure(Reason.OPTIONS, "the ranks differ in their levels, files or options");
      }
      Level[] levels = new Level[plans.size()];
      for (int level = 0; level < levels.length; level++) {
        levels[level] = plans.get(level).open(team);
      }
      team.endOpening();
      return new Grid(levels, valuePosition, () -> release(variables, team));
    } catch (GridException everywhere) {
      team.endOpening();
      release(variables, team);
      throw everywhere;
    } catch (RuntimeException | Error here) {
      variables.forEach(Variable::close);
      throw here;
    }
  }

  /** Does all that needs no other rank. */
  private List<Plan> plan(Options options, List<Variable> opened, Team team) {
    if (sources.isEmpty()) {
      throw new GridException(Reason.OPTIONS, "a grid needs a level: name its file with level()");
    }
    List<Plan> plans = new ArrayList<>();
    long held = 0;
    for (int level = 0; level < sources.size(); level++) {
      opened.add(new Variable(sources.get(level), type, raw));
      Plan plan = new Plan(opened.get(level), options, tunings.get(level).orElse(allLevels));
      plans.add(plan);
      plan.checkAgainst(plans.get(0));
      long bytes = plan.bytesHeld(team.nodes());
      if (bytes > 0) {
        checkRoom(sources.get(level), bytes, held, team.room());
      }
      held += bytes;
    }
    return plans;
  }

  private void checkRoom(Source source, long bytes, long held, Team.Room room) {
    if (bytes > room.bytes() - held) {
      throw source.failure(
          Reason.MEMORY,
          "%s storage needs %s on a node, but %s has room for %s: use %s"
              .formatted(
                  storage,
                  Plan.size(bytes),
                  room.limit(),
                  Plan.size(room.bytes() - held),
                  storage == StorageMode.FULL ? "DISTRIBUTED or CACHE" : "more nodes, or CACHE"));
    }
  }

  private static void release(List<Variable> variables, Team team) {
    variables.forEach(Variable::close);
    team.close();
  }

  private Tuning tuning(int level) {
    require(level >= 0 && level < tunings.size(), "level " + level + " has not been added");
    return tunings.get(level);
  }

  private static int requireAxis(int axis) {
    require(axis >= 0 && axis < Box.AXES, "axis is " + axis + ", not 0 to " + (Box.AXES - 1));
    return axis;
  }

  private static int requireCacheSize(int blocks) {
    require(blocks > 0, "a cache needs at least 1 block, not " + blocks);
    return blocks;
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
