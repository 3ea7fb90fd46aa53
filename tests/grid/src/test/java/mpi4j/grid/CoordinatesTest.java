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
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which variable gives an axis its coordinates, and how longitudes wrap. */
class CoordinatesTest {
  /** Returns a line whose values are 1, 2, 3 and so on. */
  private static GridBuilder line(String name, String attributes, String coordinates) {
    int count = coordinates.split(",").length;
    String cdl =
        "dimensions: N = %d; variables: double N(N); %s int z(N); data: N = %s; z = %s;"
            .formatted(count, attributes, coordinates, Samples.list(count, i -> i + 1));
    return Grid.builder().level(Samples.of(cdl.replace("N", name)));
  }

  private static GridBuilder longitudes(String coordinates) {
    return line("x", "x:units = \"degrees_east\";", coordinates);
  }

  private static void assertValues(Grid grid, double[] positions, int... expected) {
    int[] values = new int[expected.length];
    grid.getInts(positions, values);
    assertArrayEquals(expected, values);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          x         | x:units = "degrees_east";                                | 4
          x         | x:units = "degreeE";                                     | 4
          x         | x:standard_name = "longitude";                           | 4
          x         | x:standard_name = "grid_longitude"; x:units = "degrees"; | 4
          lon       | lon:valid_range = -180., 180.;                           | 4
          Longitude | Longitude:units = "degree";                              | 4
          lon       | lon:units = "km";                                        | 1
          x         | x:units = "degrees_north";                               | 1
          x         | x:units = "degrees";                                     | 1
          """)
  void onlyLongitudesWrap(String name, String attributes, int expected) {
    try (Grid grid = line(name, attributes, "0, 90, 180, 270").open()) {
      assertValues(grid, new double[] {-74}, expected);
    }
  }

  @Test
  void anAxisThatGoesAllRoundHasNoOutside() {
    try (Grid grid = longitudes("0, 90, 180, 270").outOfRange(OutOfRange.THROW).open()) {
      assertValues(grid, new double[] {359.9, 314, 315, -45, -46, 810, -3780}, 1, 4, 1, 1, 4, 2, 3);
      assertEquals(3, grid.interpolate(new double[] {300}), 1e-12);
      assertEquals(2, grid.interpolate(new double[] {-30}), 1e-12);
      assertEquals(1.5, grid.interpolate(new double[] {405}));
      assertEquals(315, grid.getMax(0), 1e-7);
      assertRefused(Reason.OUT_OF_RANGE, () -> grid.getInt(new double[] {1 / 0.0}));
    }
  }

  @Test
  void interpolationCrossesTheSeamOfFallingAndRepeatedLongitudes() {
    try (Grid falling = longitudes("135, 45, -45, -135").open();
        Grid repeated = longitudes("0, 120, 240, 360").open()) {
      assertEquals(2, falling.interpolate(new double[] {165}), 1e-12);
      assertEquals(3, falling.interpolate(new double[] {195}), 1e-12);
      assertEquals(3.75, repeated.interpolate(new double[] {-30}));
      assertValues(repeated, new double[] {0, 360}, 1, 4);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"340, 350, 0, 10", "-20, -10, 0, 10"})
  void aRegionWrapsAndIsClampedToItsNearerEnd(String coordinates) {
    try (Grid grid = longitudes(coordinates).open()) {
      assertValues(grid, new double[] {-10, 350, 356, 1, 371}, 2, 2, 3, 3, 4);
      assertEquals(2.5, grid.interpolate(new double[] {-5}));
      assertEquals(10, grid.getDelta(0));
      assertEquals(0, grid.getCounter(Counter.CLAMPED));
      assertValues(grid, new double[] {170, 180}, 4, 1);
      assertEquals(4, grid.interpolate(new double[] {170}));
      assertEquals(3, grid.getCounter(Counter.CLAMPED));
    }
  }

  @Test
  void theIndexIsThatOfTheNearestLongitudeOnTheCircle() {
    Random random = new Random(6);
    for (int round = 0; round < 600; round++) {
      double[] at = new double[random.nextInt(4, 30)];
      double span = new double[] {360, 365, random.nextDouble(20, 360)}[round % 3];
      double step = span / at.length * (random.nextBoolean() ? 1 : -1);
      double first = random.nextDouble(360);
      double jitter = round % 2 * 0.3;
      Arrays.setAll(
          at, i -> Math.IEEEremainder(first + (i + jitter * random.nextDouble()) * step, 360));
      Axis axis = Axis.ofLongitudes(at);
      for (int probe = 0; probe < 100; probe++) {
        double p = random.nextDouble(-800, 800);
        double[] ways =
            Arrays.stream(at).map(c -> Math.abs(Math.IEEEremainder(c - p, 360))).toArray();
        int index = axis.index(p);
        assertEquals(Arrays.stream(ways).min().orElseThrow(), ways[index < 0 ? ~index : index]);
      }
    }
  }

  @Test
  void longitudesThatTurnBackAreRefusedUnlessTheAxisGoesByIndex() {
    assertRefused(Reason.AXIS, longitudes("350, 10, 0, 5")::open, "5.0 follows", "byIndex(0)");
    try (Grid grid = longitudes("350, 10, 0, 5").byIndex(0).open()) {
      assertValues(grid, new double[] {0, 1, 360}, 1, 2, 4);
    }
    assertRefused(Reason.OPTIONS, longitudes("0, 1").byIndex(1)::open, "axis 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"nc3", "nc4"})
  void anAxisWithoutCoordinatesOfItsOwnTakesThoseThatTheVariableLists(String format) {
    Path file =
        Samples.of(
            format,
            """
            dimensions: x = 2; y = 2; t = 2;
            variables: float lon(x); short lat(y); lat:scale_factor = 0.5; int t(t); int hour(t);
              int area(x); char label(x); int height; float tilted(y, x);
              int z(t, y, x); z:coordinates = "gone height label area tilted lon  lat hour";
            data: lon = 100, 120; lat = 20, 10; t = 5, 6; hour = 6, 5; area = 7, 7;
              z = 1, 2, 3, 4, 5, 6, 7, 8;
            """);
    try (Grid grid = Grid.builder().level(file).outOfRange(OutOfRange.THROW).open()) {
      assertValues(grid, new double[] {119, 10, 5, -260, 5, 6}, 2, 7);
    }
    try (Grid grid = Grid.builder().level(file).byIndex(0).open()) {
      assertValues(grid, new double[] {1, 5, 5}, 4);
    }
  }

  @Test
  void listedCoordinatesAreFoundInOtherGroups() {
    Path file =
        Samples.of(
            """
            dimensions: x = 2; y = 2; k = 2; variables: int east(x); data: east = 10, 20;
            group: grid { variables: int north(y); int up(k); data: north = 30, 40; up = 50, 60; }
            group: sea { variables: int z(k, y, x); z:coordinates = "east /grid/north ../grid/up";
              data: z = 1, 2, 3, 4, 5, 6, 7, 8; }
            """);
    try (Grid grid = Grid.builder().level(file, "sea/z").outOfRange(OutOfRange.THROW).open()) {
      assertValues(grid, new double[] {20, 30, 60}, 6);
    }
  }

  @Test
  void stationsGoByIndex() {
    Path file =
        Samples.of(
            """
            dimensions: s = 3; variables: int lon(s); int lat(s); int z(s); z:coordinates = "lon lat";
            data: lon = 10, 20, 30; lat = 5, 9, 7; z = 1, 2, 3;
            """);
    try (Grid grid = Grid.builder().level(file).open()) {
      assertValues(grid, new double[] {0, 1, 2}, 1, 2, 3);
    }
  }
}
