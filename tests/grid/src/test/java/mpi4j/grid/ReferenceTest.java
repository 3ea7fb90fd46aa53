package mpi4j.grid;

import static mpi4j.grid.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;
import mpi4j.grid.GridException.Reason;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files from h5py, netCDF4 and xarray give what those libraries read from them. */
class ReferenceTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "chunk indexes",
        "layouts",
        "filters",
        "conventions",
        "unlimited dimensions",
        "groups and scales",
        "text",
        "xarray",
        "records"
      })
  void everyCellIsWhatPythonReads(String kind) throws IOException {
    List<Reference> all = Reference.all(kind);
    assertFalse(all.isEmpty());
    CellType type = kind.equals("records") ? CellType.RECORD : CellType.DOUBLE;
    assertAll(all.stream().map(it -> () -> assertReads(it, type)));
  }

  /** Reads the variable whole, and in blocks that cut across its chunks. */
  private static void assertReads(Reference reference, CellType type) {
    for (StorageMode storage : List.of(StorageMode.FULL, StorageMode.CACHE)) {
      GridBuilder builder = Grid.builder().level(reference.file(), reference.variable());
      builder.type(type).storage(storage).blockSize(0, 7).outOfRange(OutOfRange.THROW);
      try (Grid grid = builder.open()) {
        double[] values = new double[reference.values().length];
        grid.getDoubles(reference.positions(), values);
        assertArrayEquals(reference.values(), values, reference + ", " + storage);
      }
    }
  }

  @Test
  void eachMemberOfARecordHasItsOwnByteOrder() throws IOException {
    Path file = Reference.folder().resolve("records-latest.h5");
    try (Grid grid = Grid.builder().level(file, "< gzip").type(CellType.RECORD).open()) {
      ByteBuffer cell = ByteBuffer.allocate(11).order(ByteOrder.nativeOrder());
      grid.getBuf(cell, new double[] {36, 22});
      assertEquals(5, cell.getShort(9));
    }
  }

  @Test
  void aFilterThatCannotBeDecodedIsNamedAtOpen() throws IOException {
    Path file = Reference.folder().resolve("refused.h5");
    GridBuilder zfp = Grid.builder().level(file, "zfp").storage(StorageMode.CACHE);
    assertRefused(Reason.FILE, zfp::open, "filter 32013", "ZFP");
    assertRefused(Reason.FILE, Grid.builder().level(file, "sz3")::open, "filter 32024", "SZ3");
  }

  @Test
  void aClassicFileWithAVariableAmongItsRecordsIsRefused() throws IOException {
    Path file = Reference.folder().resolve("overlapping.nc");
    assertRefused(Reason.FILE, Grid.builder().level(file, "plain")::open, "height", "records");
  }

  @Test
  void unnamedDimensionsTakeTheListedCoordinatesOfTheirLength() throws IOException {
    Path file = Reference.folder().resolve("doubtful.h5");
    try (Grid grid = Grid.builder().level(file, "oblong").open()) {
      assertEquals(6, grid.getInt(new double[] {30, 1}));
    }
  }

  @Test
  void coordinatesThatMayBeWrongAreRefused() throws IOException {
    Path file = Reference.folder().resolve("doubtful.h5");
    assertRefused(Reason.AXIS, Grid.builder().level(file, "square")::open, "the same length");
    assertRefused(Reason.AXIS, Grid.builder().level(file, "miscounted")::open, "one for each");
    assertRefused(Reason.VARIABLE, Grid.builder().level(file, "linked")::open, "groups.nc");
  }

  @Test
  void namesThatAreNotUtf8DoNotSpoilTheListOfVariables() throws IOException {
    for (String name : List.of("latin1-names.nc", "latin1-earliest-0.h5", "latin1-latest-20.h5")) {
      GridBuilder builder = Grid.builder().level(Reference.folder().resolve(name), "absent");
      assertRefused(Reason.VARIABLE, builder::open, "no such variable", ", z");
    }
  }
}
