package mpi4j.grid;

import static mpi4j.grid.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import mpi4j.grid.GridException.Reason;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every kind of file gives what {@code ncdump} shows. These grids are private, and need no MPI. */
class FormatTest {
  @ParameterizedTest
  @EnumSource
  void everyFormatGivesWhatNcdumpShows(StorageMode storage) {
    for (String variable : List.of("plain", "packed", "bare", "four", "one")) {
      Dump.assertShownBy(
          Grid.builder().storage(storage).blockSize(0, 4).cacheSize(3).pageBytes(600),
          Samples.FORMATS.stream().map(it -> Dump.of(Samples.kinds(it), variable)).toList());
    }
  }

  @ParameterizedTest
  @EnumSource
  void blocksOfAnyShapeGiveTheSameValues(StorageMode storage) {
    Random random = new Random(4);
    for (int round = 0; round < 6; round++) {
      GridBuilder builder = Grid.builder().storage(storage).pageBytes(8 << random.nextInt(12));
      for (int axis = 0; axis < 4; axis++) {
        builder.blockSize(axis, random.nextInt(-1, 8));
      }
      Dump.assertShownBy(builder, List.of(Dump.of(Samples.kinds("nc3"), "four")));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aMapOfFloatsAnswersInsideAndBeyondItsEdges(StorageMode storage) {
    Path file =
        Samples.of(
            "dimensions: x = 3; y = 2; variables: float z(y, x); data: z = 1, 2, 3, 4, _, 6;");
    for (int pageBytes : new int[] {8, 1024}) {
      try (Grid grid = Grid.builder().level(file).storage(storage).pageBytes(pageBytes).open()) {
        assertEquals(3, grid.getFloat(new double[] {2, 0}));
        assertEquals(4, grid.getFloat(new double[] {0, 1}));
        assertEquals(Float.NaN, grid.getFloat(new double[] {1, 1}));
        assertEquals(6, grid.getFloat(new double[] {7, 1}));
        assertEquals(1, grid.getCounter(Counter.CLAMPED));
        assertRefused(IllegalArgumentException.class, () -> grid.getFloat(new double[1]));
      }
    }
  }

  @Test
  void theDeepestTrenchAndTheHighestPeakAreWhereTheyBelong() {
    try (Grid grid = Grid.builder().level(Samples.ferret("etopo5.cdf"), "ROSE").open()) {
      assertEquals(-10069, grid.getFloat(new double[] {142.25, 11.33}));
      assertEquals(6096, grid.getInt(new double[] {86.92, 27.99}));
    }
  }

  @Test
  void unevenDepthsOfRealDataGiveTheNearestLayer() {
    Path file = Samples.ferret("levitus_climatology.cdf");
    try (Grid grid = Grid.builder().level(file, "TEMP").open()) {
      assertEquals(4.524, grid.getFloat(new double[] {200.5, 0.5, 1000}), 5e-4);
    }
  }

  @Test
  void aVariableInAGroupTakesCoordinatesFromTheGroupsAbove() {
    Path file =
        Samples.of(
            """
            dimensions: x = 2; variables: int x(x); data: x = 10, 20;
            group: sea { dimensions: y = 2; variables: int y(y); short z(y, x); z:_Endianness = "big";
              data: y = 5, 7; z = 1, 2, 3, 4; }
            """);
    try (Grid grid = Grid.builder().level(file, "sea/z").open()) {
      assertEquals(3, grid.getInt(new double[] {11, 6.5}));
    }
    assertRefused(Reason.VARIABLE, Grid.builder().level(file)::open, "it has x, sea/y, sea/z");
    for (String path : List.of("sea", "", "x/z", "land/z")) {
      assertRefused(Reason.VARIABLE, Grid.builder().level(file, path)::open, "no such variable");
    }
  }

  @Test
  void recordsThatWereNeverWrittenAreMissing() {
    Path file =
        Samples.of(
            "dimensions: t = UNLIMITED; variables: int t(t); float z(t); data: t = 1, 2, 3; z ="
                + " 7;");
    try (Grid grid = Grid.builder().level(file).open()) {
      assertEquals(7, grid.getFloat(new double[] {1}));
      assertEquals(Float.NaN, grid.getFloat(new double[] {3}));
    }
  }

  @Test
  void aStreamedFileHasAsManyRecordsAsItsLengthHolds(@TempDir Path folder) throws IOException {
    String cdl = "dimensions: t = UNLIMITED; variables: short z(t); int y(t); data: z = 5, 6, 7;";
    byte[] bytes = Files.readAllBytes(Samples.of("nc3", cdl));
    int numberOfRecords = 4;
    ByteBuffer.wrap(bytes).putInt(numberOfRecords, -1);
    try (Grid grid = Grid.builder().level(Files.write(folder.resolve("z.nc"), bytes)).open()) {
      assertEquals(3, grid.getCellCount(0));
      assertEquals(7, grid.getInt(new double[] {2}));
    }
  }

  @Test
  void aLongHeaderIsRead() {
    String history = Samples.list(2000, i -> "\"" + "step ".repeat(20) + "\"");
    Path file =
        Samples.of(
            "nc3",
            "dimensions: x = 2; variables: int z(x); :history = " + history + "; data: z = 5, 6;");
    try (Grid grid = Grid.builder().level(file).open()) {
      assertEquals(6, grid.getInt(new double[] {1}));
    }
  }
}
