package mpi4j.grid;

import static mpi4j.grid.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import mpi.Intracomm;
import mpi.MPI;
import mpi4j.grid.GridException.Reason;
import mpi4j.junit.MpiTest;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Grids that the ranks of one node share. */
class RanksTest {
  private static GridBuilder shared(StorageMode storage) {
    return Grid.builder(MPI.COMM_WORLD).storage(storage);
  }

  private static Dump ferret(String file, String variable) {
    return Dump.of(Samples.ferret(file), variable);
  }

  /** Returns a packed variable in each format, and the other kinds in one each. */
  static List<Dump> generated() {
    List<Dump> dumps = new ArrayList<>();
    Samples.FORMATS.forEach(format -> dumps.add(Dump.of(Samples.kinds(format), "packed")));
    dumps.add(Dump.of(Samples.kinds("nc3"), "plain"));
    dumps.add(Dump.of(Samples.kinds("deflated"), "bare"));
    return dumps;
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void everyStorageGivesWhatNcdumpShowsForGeneratedFiles() {
    List<Dump> dumps = generated();
    for (StorageMode storage : StorageMode.values()) {
      Dump.assertShownBy(shared(storage).blockSize(0, 8).blockSize(1, 4).cacheSize(4), dumps);
    }
  }

  @MpiTest(
      ranks = {1, 2, 3, 4},
      timeoutSeconds = 180)
  void everyStorageGivesWhatNcdumpShowsForFerretsData() {
    List<List<Dump>> grids =
        List.of(
            Stream.of(120, 60, 40, 20, 5).map(it -> ferret("etopo" + it + ".cdf", "ROSE")).toList(),
            List.of(
                ferret("coads_climatology.cdf", "SST"),
                ferret("esku_heat_budget.cdf", "SAT"),
                ferret("levitus_climatology.cdf", "TEMP"),
                ferret("monthly_navy_winds.cdf", "VWND")),
            List.of(ferret("ocean_atlas_subset.nc", "TEMP")));
    for (StorageMode storage : StorageMode.values()) {
      grids.forEach(levels -> Dump.assertShownBy(shared(storage), levels));
    }
  }

  @MpiTest
  void aGridOfSeveralPagesIsReadByAnyThread() {
    Dump dump = Dump.of(Samples.kinds("nc3"), "four");
    for (StorageMode storage : List.of(StorageMode.FULL, StorageMode.DISTRIBUTED)) {
      GridBuilder builder = shared(storage).level(dump.file(), "four").type(CellType.DOUBLE);
      try (Grid grid = builder.blockSize(0, 4).pageBytes(4096).open()) {
        CacheTest.inThreads(3, thread -> dump.assertShownBy(grid, 0));
      }
    }
  }

  @MpiTest(ranks = 3)
  void aNodeHoldsOneCopyAndGivesItBack() throws IOException {
    Path file = Samples.of("dimensions: x = 4096; y = 2048; variables: float z(y, x);");
    double size = 4096 * 2048 * 4;
    for (StorageMode storage : List.of(StorageMode.FULL, StorageMode.DISTRIBUTED)) {
      long before = settledSharedBytes();
      try (Grid grid = shared(storage).level(file).open()) {
        for (int cell = 0; cell < 4096 * 2048; cell += 64) {
          assertEquals(Float.NaN, grid.getFloat(new double[] {cell % 4096, cell / 4096}));
        }
        assertEquals(size, sharedBytesOfAllRanks() - before, size / 5);
      }
      for (int round = 0; sharedBytesOfAllRanks() - before > size / 5; round++) {
        assertTrue(round < 200, "the memory of a closed grid was not given back");
        System.gc();
      }
    }
  }

  @Tag("stress")
  @MpiTest(timeoutSeconds = 180)
  void aGridBeyondTwoGibibytesIsReadToItsLastCell() {
    int width = 30_000;
    long cells = width * 20_000L;
    long[] marked = {0, (1 << 28) - 1, 1 << 28, 1 << 29, cells - 1};
    String ncgen = Samples.tool("ncgen");
    Path file =
        Samples.made(
            "sparse " + Arrays.toString(marked),
            sparse -> {
              Job.command(ncgen, "-k", "nc6", "-x", "-o", sparse)
                  .stdin("netcdf a { dimensions: x = 30000; y = 20000; variables: float z(y, x); }")
                  .run()
                  .assertSuccess();
              try (var out = new RandomAccessFile(sparse.toFile(), "rw")) {
                for (int i = 0; i < marked.length; i++) {
                  out.seek(out.length() - Float.BYTES * (cells - marked[i]));
                  out.writeFloat(i + 1);
                }
              }
            });
    for (StorageMode storage : StorageMode.values()) {
      try (Grid grid = shared(storage).level(file).blockSize(0, -1).open()) {
        for (int i = 0; i < marked.length; i++) {
          assertEquals(i + 1, grid.getFloat(new double[] {marked[i] % width, marked[i] / width}));
        }
      }
    }
  }

  /**
   * The grids that earlier tests have closed give their memory back only once they are collected.
   */
  private static long settledSharedBytes() throws IOException {
    long least = Long.MAX_VALUE;
    for (int quiet = 0; quiet < 3; quiet++) {
      System.gc();
      LockSupport.parkNanos(20_000_000);
      long now = sharedBytesOfAllRanks();
      if (now < least) {
        least = now;
        quiet = 0;
      }
    }
    return least;
  }

  /** Linux charges each process its share of a page, so the sum counts a page once. */
  private static long sharedBytesOfAllRanks() throws IOException {
    MPI.COMM_WORLD.Barrier();
    String line =
        Files.readAllLines(Path.of("/proc/self/smaps_rollup")).stream()
            .filter(it -> it.startsWith("Pss_Shmem:"))
            .findFirst()
            .orElse(null);
    assumeTrue(line != null, "this kernel does not tell a process's shared memory");
    long[] sum = new long[1];
    long[] own = {1024 * Long.parseLong(line.replaceAll("\\D", ""))};
    MPI.COMM_WORLD.Allreduce(own, 0, sum, 0, 1, MPI.LONG, MPI.SUM);
    return sum[0];
  }

  @MpiTest(ranks = 3)
  void whatOneRankCannotOpenThrowsOnAll() throws IOException {
    Path good = Samples.kinds("nc3");
    byte[] bytes = Files.readAllBytes(good);
    Map<String, Path> bad =
        new TreeMap<>(
            Map.of(
                "No such file", good.resolveSibling("absent"),
                "truncated",
                    Samples.made("cut " + good, it -> Files.write(it, Arrays.copyOf(bytes, 2000))),
                "not a NetCDF file",
                    Samples.made("foreign", it -> Files.writeString(it, "x,y,z"))));
    boolean isLast = MPI.COMM_WORLD.Rank() == 2;
    bad.forEach(
        (cause, file) -> {
          GridBuilder builder = shared(StorageMode.FULL).level(isLast ? file : good, "plain");
          assertRefused(Reason.FILE, builder::open, cause, file.toString(), "rank 2");
        });
    assertRefused(Reason.VARIABLE, shared(StorageMode.CACHE).level(good)::open, "plain, packed");
  }

  @MpiTest
  void aChunkThatOneRankCannotLoadThrowsOnAll() throws IOException {
    Path good =
        Samples.of(
            "dimensions: x = 4; variables: byte z(x); z:_ChunkSizes = 2; z:_Fletcher32 = \"true\";"
                + " data: z = 1, 2, 81, 87;");
    String text = Files.readString(good, StandardCharsets.ISO_8859_1);
    byte[] bytes = Files.readAllBytes(good);
    bytes[text.lastIndexOf("QW")]++;
    Path bad = Samples.made("damaged " + good, file -> Files.write(file, bytes));
    GridBuilder builder = shared(StorageMode.DISTRIBUTED).level(bad).blockSize(0, 2);
    assertRefused(Reason.FILE, builder::open, "damaged", "rank 1");
  }

  @MpiTest
  void ranksThatAskForDifferentGridsAreRefused() {
    Path file = Samples.kinds("nc3");
    boolean isFirst = MPI.COMM_WORLD.Rank() == 0;
    for (GridBuilder builder :
        List.of(
            shared(isFirst ? StorageMode.FULL : StorageMode.CACHE).level(file, "plain"),
            shared(StorageMode.FULL).level(file, isFirst ? "plain" : "packed"),
            shared(StorageMode.FULL).level(Samples.line("0", isFirst ? "1" : "2")),
            shared(StorageMode.FULL)
                .level(file, "bare")
                .type(isFirst ? CellType.INT : CellType.FLOAT),
            shared(StorageMode.DISTRIBUTED).level(file, "plain").blockSize(0, isFirst ? 4 : 5))) {
      assertRefused(Reason.OPTIONS, builder::open, "ranks differ");
    }
  }

  @MpiTest
  void aGridBeyondTheNodesMemoryIsRefused() {
    Path file = Samples.of(BadInputTest.VAST);
    assertRefused(
        Reason.MEMORY, shared(StorageMode.FULL).level(file)::open, "DISTRIBUTED or CACHE");
    assertRefused(Reason.MEMORY, shared(StorageMode.DISTRIBUTED).level(file)::open, "more nodes");
  }

  @MpiTest
  void aGridOutlivesItsCommunicator() {
    Intracomm own = MPI.COMM_WORLD.Split(MPI.COMM_WORLD.Rank(), 0);
    int value = 10 + MPI.COMM_WORLD.Rank();
    try (Grid grid = Grid.builder(own).level(Samples.line("0", "" + value)).open()) {
      own.Free();
      assertEquals(value, grid.getInt(new double[1]));
    }
  }

  @MpiTest
  void aLookUpThatRacesWithCloseIsRightOrThrows() throws InterruptedException {
    Grid grid = shared(StorageMode.FULL).level(Samples.line("0, 1", "5, 6")).open();
    CountDownLatch reading = new CountDownLatch(1000);
    CompletableFuture<Void> reader =
        CompletableFuture.runAsync(
            () -> {
              while (true) {
                reading.countDown();
                assertEquals(6, grid.getFloat(new double[] {1}));
              }
            });
    reading.await();
    grid.close();
    Throwable failure = assertThrows(CompletionException.class, reader::join).getCause();
    assertEquals("the grid is closed", failure.getMessage());
  }

  @Test
  void aRankThatThrowsWhileItsGridIsOpenEndsTheJob() {
    Job.Result result =
        Job.of(Failing.class, Samples.line("0", "1").toString()).ranks(2).timeoutSeconds(30).run();
    assertNotEquals(0, result.status());
    assertTrue(result.output().contains("there is no level 7"), result::toString);
  }

  static final class Failing {
    public static void main(String[] args) {
      MPI.Init(args);
      try (Grid grid = Grid.builder(MPI.COMM_WORLD).level(Path.of(args[0])).open()) {
        grid.getFloat(new double[1], 7 * MPI.COMM_WORLD.Rank());
        MPI.COMM_WORLD.Barrier();
      }
      MPI.Finalize();
    }
  }

  @Test
  void theDistributedJarsServeOpenMpisApiToo() {
    Path lib = Suite.dist().resolve("lib");
    Job.Result result =
        Job.command(
                Suite.java(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                lib.resolve("openmpi/mpi.jar") + ":" + lib.resolve("mpi4j-grid.jar"),
                Suite.root().resolve("tests/grid/src/test/resources/OpenMpiUser.java"),
                Samples.line("0, 10", "5, 6"))
            .ranks(2)
            .run();
    assertEquals(List.of("0 true 5.0", "1 false 6.0"), result.assertSuccess().sortedLines());
  }
}
