import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.function.DoubleSupplier;
import mpi.MPI;
import mpi4j.grid.Grid;

/**
 * Times {@code getFloat} against a hand-written nearest-cell look-up in a {@code float[]}. Every
 * rank runs both in turn over the same positions, and the slowest rank's median counts.
 */
public final class GridBench {
  private static final int SIZE = 4096;
  private static final int POSITIONS = 1 << 21;
  private static final int WARM_UP_ROUNDS = 5;
  private static final int ROUNDS = 15;
  private static final double TARGET = 3;

  private final float[] values = new float[SIZE * SIZE];
  private final double first;
  private final double step;

  private GridBench(double first, double step) {
    this.first = first;
    this.step = step;
    Random random = new Random(1);
    for (int i = 0; i < values.length; i++) {
      values[i] = random.nextFloat();
    }
  }

  /** Takes the path of a file to write, use and delete. */
  public static void main(String[] launcherArgs) throws IOException {
    Path file = Path.of(MPI.Init(launcherArgs)[0]);
    boolean isRoot = MPI.COMM_WORLD.Rank() == 0;
    GridBench bench = new GridBench(-20, 0.01);
    if (isRoot) {
      bench.write(file);
      System.out.printf(
          "%ngetFloat on %d x %d floats, %d ranks, ns per look-up%n%-12s %8s %9s %6s%n",
          SIZE, SIZE, MPI.COMM_WORLD.Size(), "positions", "float[]", "getFloat", "ratio");
    }
    MPI.COMM_WORLD.Barrier();
    try (Grid grid = Grid.builder(MPI.COMM_WORLD).level(file).open()) {
      if (isRoot) {
        Files.delete(file);
      }
      bench.compare(grid, false);
      bench.compare(grid, true);
    }
    MPI.Finalize();
  }

  private void compare(Grid grid, boolean isRandom) {
    Random random = new Random(MPI.COMM_WORLD.Rank());
    double[] positions = new double[2 * POSITIONS];
    for (int i = 0; i < POSITIONS; i++) {
      positions[2 * i] = first + step * (isRandom ? random.nextDouble(SIZE - 1) : i % SIZE);
      positions[2 * i + 1] = first + step * (isRandom ? random.nextDouble(SIZE - 1) : i / SIZE);
    }
    double expected = byHand(positions);
    double[] byHand = new double[ROUNDS];
    double[] byGrid = new double[ROUNDS];
    double[] ratios = new double[ROUNDS];
    for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
      int slot = Math.max(0, round);
      byHand[slot] = time(() -> byHand(positions), expected);
      byGrid[slot] = time(() -> byGrid(grid, positions), expected);
      ratios[slot] = byGrid[slot] / byHand[slot];
    }
    double[] own = {median(byHand), median(byGrid), median(ratios)};
    double[] worst = new double[own.length];
    MPI.COMM_WORLD.Reduce(own, 0, worst, 0, own.length, MPI.DOUBLE, MPI.MAX, 0);
    if (MPI.COMM_WORLD.Rank() == 0) {
      System.out.printf(
          "%-12s %8.1f %9.1f %6.2f  %s the target of %.0f%n",
          isRandom ? "random" : "sequential",
          worst[0],
          worst[1],
          worst[2],
          worst[2] <= TARGET ? "within" : "OVER",
          TARGET);
    }
  }

  /** It checks nothing but the array's bounds. */
  private double byHand(double[] positions) {
    double sum = 0;
    for (int i = 0; i < positions.length; i += 2) {
      int x = (int) ((positions[i] - first) / step + 0.5);
      int y = (int) ((positions[i + 1] - first) / step + 0.5);
      sum += values[y * SIZE + x];
    }
    return sum;
  }

  private static double byGrid(Grid grid, double[] positions) {
    double[] position = new double[2];
    double sum = 0;
    for (int i = 0; i < positions.length; i += 2) {
      position[0] = positions[i];
      position[1] = positions[i + 1];
      sum += grid.getFloat(position);
    }
    return sum;
  }

  /** Returns nanoseconds per look-up, of a pass that must add up to the expected sum. */
  private static double time(DoubleSupplier pass, double expected) {
    MPI.COMM_WORLD.Barrier();
    long start = System.nanoTime();
    double sum = pass.getAsDouble();
    long elapsed = System.nanoTime() - start;
    if (sum != expected) {
      throw new IllegalStateException("the values add up to " + sum + ", not " + expected);
    }
    return elapsed / (double) POSITIONS;
  }

  private static double median(double[] samples) {
    return Arrays.stream(samples).sorted().toArray()[samples.length / 2];
  }

  /** Writes classic NetCDF by hand, so that the benchmark needs no tool: x(x), y(y) and z(y, x). */
  private void write(Path file) throws IOException {
    int x = 'x' << 24;
    int y = 'y' << 24;
    int z = 'z' << 24;
    int headerBytes = 168;
    int axisBytes = SIZE * Double.BYTES;
    int[][] header = {
      // The magic number and no records; two dimensions; no attributes; three variables.
      {0x43444601, 0},
      {10, 2, 1, x, SIZE, 1, y, SIZE},
      {0, 0},
      {11, 3},
      // Each has a name, dimensions, no attributes, a type, a size and an offset.
      {1, x, 1, 0, 0, 0, 6, axisBytes, headerBytes},
      {1, y, 1, 1, 0, 0, 6, axisBytes, headerBytes + axisBytes},
      {1, z, 2, 1, 0, 0, 0, 5, values.length * Float.BYTES, headerBytes + 2 * axisBytes}
    };
    try (var out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
      for (int word : Arrays.stream(header).flatMapToInt(Arrays::stream).toArray()) {
        out.writeInt(word);
      }
      for (int i = 0; i < 2 * SIZE; i++) {
        out.writeDouble(first + step * (i % SIZE));
      }
      for (float value : values) {
        out.writeFloat(value);
      }
    }
  }
}
