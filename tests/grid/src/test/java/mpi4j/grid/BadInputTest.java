package mpi4j.grid;

import static mpi4j.grid.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import mpi4j.grid.GridException.Reason;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Files, options and calls that are wrong. */
class BadInputTest {
  /** NetCDF-4 stores no chunk that was never written, so a small file can claim 4 TB. */
  static final String VAST =
      "dimensions: x = 1000000; y = 1000000; variables: float z(y, x); z:_ChunkSizes = 64, 64;";

  @TempDir Path folder;

  private static GridBuilder plain(Path file) {
    return Grid.builder().level(file, "plain");
  }

  @Test
  void aFileThatIsAbsentOrForeignIsNamed() throws IOException {
    Path absent = folder.resolve("absent.nc");
    assertRefused(Reason.FILE, plain(absent)::open, absent + ", variable plain", "No such file");
    assertRefused(Reason.FILE, plain(folder)::open, "not a regular file");
    for (String text : List.of("", "CD", "<html>404 Not Found</html>")) {
      Path foreign = Files.writeString(folder.resolve("foreign.nc"), text);
      assertRefused(Reason.FILE, plain(foreign)::open, "not a NetCDF file");
    }
  }

  @Test
  void anUnknownVariableListsThoseThatExist() {
    GridBuilder builder = Grid.builder().level(Samples.kinds("nc3"), "Plain");
    assertRefused(Reason.VARIABLE, builder::open, "x, y, time, plain, packed, bare, four, one");
  }

  @ParameterizedTest
  @FieldSource("mpi4j.grid.Samples#FORMATS")
  void aTruncatedFileIsRefusedAtOpenEvenIfNothingIsLoadedThen(String format) throws IOException {
    byte[] whole = Files.readAllBytes(Samples.kinds(format));
    for (int length : new int[] {9, 100, whole.length / 2, whole.length - 4}) {
      Path cut = Files.write(folder.resolve("cut.nc"), Arrays.copyOf(whole, length));
      assertRefused(Reason.FILE, plain(cut).storage(StorageMode.CACHE)::open, "truncated");
    }
  }

  @ParameterizedTest
  @FieldSource("mpi4j.grid.Samples#FORMATS")
  void aFileThatShrinksUnderAnOpenGridThrows(String format) throws IOException {
    Path file = Files.copy(Samples.kinds(format), folder.resolve("shrinks.nc"));
    try (Grid grid = plain(file).storage(StorageMode.CACHE).open()) {
      Files.write(file, new byte[0]);
      assertRefused(Reason.FILE, () -> grid.getFloat(new double[3]), "truncated");
    }
  }

  @ParameterizedTest
  @FieldSource("mpi4j.grid.Samples#FORMATS")
  void aDamagedHeaderIsReadOrRefusedButNeverCrashes(String format) throws IOException {
    byte[] whole = Files.readAllBytes(Samples.kinds(format));
    int header = whole[0] == 'C' ? 700 : whole.length;
    Random random = new Random(5);
    int refused = 0;
    for (int round = 0; round < 150; round++) {
      byte[] damaged = whole.clone();
      damaged[random.nextInt(header)] = (byte) (random.nextBoolean() ? 0x7f : random.nextInt());
      try (Grid grid = plain(Files.write(folder.resolve("damaged.nc"), damaged)).open()) {
        assertTrue(grid.getCellCount(0) > 0);
      } catch (GridException e) {
        refused++;
      }
    }
    assertTrue(refused > 0);
  }

  @Test
  void aHeaderThatClaimsMoreThanTheFileHoldsIsRefused() throws IOException {
    Path file = Samples.of("nc3", "dimensions: x = 2; variables: float z(x); data: z = 1, 2;");
    byte[] bytes = Files.readAllBytes(file);
    int lengthOfX = 24;
    ByteBuffer.wrap(bytes).putInt(lengthOfX, 500_000_000);
    GridBuilder builder = Grid.builder().level(Files.write(folder.resolve("claims.nc"), bytes));
    assertRefused(Reason.FILE, builder::open, "truncated", "it has " + bytes.length + " bytes");
  }

  @Test
  void aGridBeyondMemoryIsRefusedWholeAndServedByTheCache() {
    GridBuilder vast = Grid.builder().level(Samples.of(VAST));
    assertRefused(Reason.MEMORY, vast::open, "3,814,697.3 MiB", "CACHE");
    try (Grid grid = vast.storage(StorageMode.CACHE).open()) {
      assertEquals(Float.NaN, grid.getFloat(new double[] {999_999, 999_999}));
    }
    assertRefused(Reason.MEMORY, vast.cacheSize(100_000_000)::open, "the cache needs");
    assertRefused(Reason.MEMORY, vast.blockSize(0, -1).blockSize(1, -1)::open, "a block needs");
    assertRefused(Reason.OPTIONS, vast.blockSize(0, 1).blockSize(1, 1)::open, "larger");
  }

  @Test
  void coordinatesBeyondMemoryAreRefused() {
    Path file =
        Samples.of(
            "dimensions: x = 2000000000; variables: byte x(x); x:_ChunkSizes = 64;"
                + " byte z(x); z:_ChunkSizes = 64;");
    GridBuilder builder = Grid.builder().level(file).storage(StorageMode.PASS_THROUGH);
    assertRefused(Reason.MEMORY, builder::open, "coordinates of x");
  }

  @Test
  void aVariableThatIsNoGridIsRefused() {
    Path file =
        Samples.of(
            "dimensions: a = 1; none = UNLIMITED; variables: int scalar; int five(a, a, a, a, a);"
                + " int empty(none); char text(a);");
    assertRefused(Reason.DIMENSIONS, Grid.builder().level(file, "scalar")::open, "0 dimensions");
    assertRefused(Reason.DIMENSIONS, Grid.builder().level(file, "five")::open, "5 dimensions");
    assertRefused(Reason.DIMENSIONS, Grid.builder().level(file, "empty")::open, "0 cells");
    assertRefused(Reason.VARIABLE, Grid.builder().level(file, "text")::open, "not a number");
  }

  @Test
  void optionsThatCannotApplyAreRefused() {
    Path file = Samples.kinds("nc3");
    assertRefused(Reason.OPTIONS, Grid.builder()::open, "needs a level");
    assertRefused(Reason.OPTIONS, plain(file).timeAxis(3)::open, "axis 3");
    assertRefused(Reason.OPTIONS, plain(file).blockSize(3, 8)::open, "axis 3");
    assertRefused(Reason.DIMENSIONS, plain(file).level(file, "four")::open, "level 0 has 3");
    assertRefused(IllegalArgumentException.class, () -> plain(file).cacheSize(0), "at least 1");
    assertRefused(IllegalArgumentException.class, () -> plain(file).cacheSize(1, 1), "level 1");
  }

  @Test
  void wrongCallsNameTheirFault() {
    Grid grid = plain(Samples.kinds("nc3")).open();
    var wrong = IllegalArgumentException.class;
    assertRefused(wrong, () -> grid.getFloat(new double[2]), "needs 3 coordinates, but has 2");
    assertRefused(wrong, () -> grid.interpolate(new double[2]), "needs 3 coordinates");
    assertRefused(wrong, () -> grid.getFloat(new double[3], 1), "no level 1");
    assertRefused(wrong, () -> grid.getMin(3), "no axis 3");
    assertRefused(wrong, () -> grid.getFloats(new double[7], new float[2]), "2 x 3");
    assertRefused(wrong, () -> grid.getCounter("numa_transfers"), "FILE_LOADS");
    assertRefused(IllegalStateException.class, () -> grid.getCounter("accesses"), "countAccesses");
    grid.close();
    grid.close();
    assertRefused(IllegalStateException.class, () -> grid.getFloat(new double[3]), "closed");
  }
}
