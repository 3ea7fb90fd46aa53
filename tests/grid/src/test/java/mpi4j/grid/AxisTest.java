package mpi4j.grid;

import static mpi4j.grid.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import mpi4j.grid.GridException.Reason;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** From coordinates to cells. */
class AxisTest {
  private static GridBuilder line(String coordinates) {
    int count = coordinates.split(",").length;
    return Grid.builder().level(Samples.line(coordinates, Samples.list(count, i -> i + 1)));
  }

  private static void assertValues(Grid grid, double[] positions, int... expected) {
    int[] values = new int[positions.length];
    grid.getInts(positions, values);
    assertArrayEquals(expected, values);
  }

  @Test
  void tiesGoToTheHigherIndexInTheFile() {
    try (Grid rising = line("0, 10, 20, 30").open();
        Grid falling = line("30, 20, 10, 0").open();
        Grid uneven = line("100, 10, 2, 0").open()) {
      assertValues(rising, new double[] {4.99, 5, 25}, 1, 2, 4);
      assertValues(falling, new double[] {5, 15, 15.01}, 4, 3, 2);
      assertValues(uneven, new double[] {55.01, 55, 6, 1.01, 1}, 1, 2, 3, 3, 4);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"0, 10, 20, 30", "30, 20, 10, 0"})
  void theRangeDependsOnTheValuePositionAndNotOnTheDirection(String coordinates) {
    try (Grid cells = line(coordinates).open();
        Grid vertices = line(coordinates).valuePosition(ValuePosition.VERTEX_CENTERED).open()) {
      assertEquals(-4.999999999, cells.getMin(0), 1e-13);
      assertEquals(34.999999999, cells.getMax(0), 1e-13);
      assertEquals(0.0, vertices.getMin(0));
      assertEquals(30.0, vertices.getMax(0));
      assertEquals(10, cells.getDelta(0));
      assertEquals(4, cells.getCellCount(0));
      assertEquals(cells.getInt(new double[] {6}), vertices.getInt(new double[] {6}));
    }
  }

  @Test
  void anUnevenAxisHasTheMeanStepAndEndsAsWideAsTheirCells() {
    try (Grid grid = line("0, 2, 10, 90").open()) {
      assertEquals(30, grid.getDelta(0));
      assertEquals(-1, grid.getMin(0), 1e-8);
      assertEquals(130, grid.getMax(0), 1e-7);
    }
  }

  @Test
  void anAxisOfOneCellTakesAnyCoordinate() {
    try (Grid grid = line("7").outOfRange(OutOfRange.THROW).open()) {
      assertValues(grid, new double[] {-1e300, 7, Double.POSITIVE_INFINITY}, 1, 1, 1);
      assertEquals(Double.NEGATIVE_INFINITY, grid.getMin(0));
      assertEquals(Double.POSITIVE_INFINITY, grid.getMax(0));
      assertEquals(Double.POSITIVE_INFINITY, grid.getDelta(0));
      assertEquals(1, grid.interpolate(new double[] {Double.NEGATIVE_INFINITY}));
      assertRefused(IllegalArgumentException.class, () -> grid.getInt(new double[] {Double.NaN}));
    }
  }

  @Test
  void positionsOutsideAreClampedAndCounted() {
    try (Grid grid = line("0, 10, 20, 30").open()) {
      assertValues(grid, new double[] {-5, -5.01, 34.99, 35, 1 / 0.0, -1e300}, 1, 1, 4, 4, 4, 1);
      assertEquals(4, grid.getCounter(Counter.CLAMPED));
      assertRefused(
          IllegalArgumentException.class, () -> grid.getFloat(new double[] {Double.NaN}), "NaN");
    }
  }

  @Test
  void theThrowingPolicyRefusesWhatIsOutsideButNotTheReportedEnds() {
    try (Grid grid = line("1700000000, 1700000001").outOfRange(OutOfRange.THROW).open()) {
      assertValues(grid, new double[] {grid.getMin(0), grid.getMax(0)}, 1, 2);
      assertRefused(
          Reason.OUT_OF_RANGE, () -> grid.getFloat(new double[] {3}), "3.0 is outside axis 0");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"0, 2, 1", "0, 0, 1", "3, 2, 2", "0, NaN, 2", "0, 1, Infinity", "0, 1, _"})
  void anAxisThatIsNotMonotonicIsRefused(String coordinates) {
    assertRefused(Reason.AXIS, line(coordinates)::open, "coordinates of x", "at index");
  }

  @Test
  void theIndexIsThatOfTheNearestCoordinateOnAnyAxis() {
    Random random = new Random(2);
    for (int round = 0; round < 400; round++) {
      double[] at = new double[random.nextInt(2, 30)];
      double step = random.nextGaussian();
      double unevenness = new double[] {0, 1e-6, 0.1, 50}[round % 4];
      at[0] = round % 8 < 4 ? random.nextGaussian() : 1.7e6;
      for (int i = 1; i < at.length; i++) {
        at[i] = at[i - 1] + step * (1 + unevenness * random.nextDouble());
      }
      Axis axis = Axis.of(at);
      for (int probe = 0; probe < 50; probe++) {
        double p = at[0] + random.nextDouble(-0.2, 1.2) * (at[at.length - 1] - at[0]);
        int index = axis.index(p);
        double nearest = Arrays.stream(at).map(c -> Math.abs(c - p)).min().orElseThrow();
        assertEquals(nearest, Math.abs(at[index < 0 ? ~index : index] - p));
        ValuePosition cells = ValuePosition.CELL_CENTERED;
        assertEquals(p < axis.min(cells) || p > axis.max(cells), index < 0);
      }
    }
  }

  @Test
  void interpolationReproducesABilinearFunctionOnUnevenAndFallingAxes() {
    double[] x = {0, 1, 5, 6};
    double[] y = {4, 2, 0};
    Path file =
        Samples.of(
            """
            dimensions: x = 4; y = 3; variables: int x(x); int y(y); double z(y, x);
            data: x = 0, 1, 5, 6; y = 4, 2, 0; z = %s;
            """
                .formatted(Samples.list(12, i -> (x[i % 4] + 2) * (3 - y[i / 4]))));
    Random random = new Random(3);
    try (Grid grid = Grid.builder().level(file).open()) {
      for (int probe = 0; probe < 200; probe++) {
        double[] p = {random.nextDouble(6), random.nextDouble(4)};
        assertEquals((p[0] + 2) * (3 - p[1]), grid.interpolate(p), 1e-12);
      }
      assertEquals(8 * 2, grid.interpolate(new double[] {99, 1}));
      assertEquals(1, grid.getCounter(Counter.CLAMPED));
    }
  }

  @Test
  void aMissingNeighbourSpoilsAnInterpolationOnlyIfItHasWeight() {
    Path file = Samples.line("0.1, 0.2, 0.3", "1, 2, _");
    try (Grid grid = Grid.builder().level(file).type(CellType.INT).open()) {
      assertEquals(2, grid.interpolate(new double[] {0.2}));
      assertEquals(Double.NaN, grid.interpolate(new double[] {0.21}));
    }
  }
}
