package mpi4j.grid;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Blocks, eviction, counters and threads. */
class CacheTest {
  /** Returns a grid of ten blocks of ten cells, each of which holds its coordinate. */
  private static GridBuilder hundred(StorageMode storage) {
    String numbers = Samples.list(100, i -> i);
    return Grid.builder().level(Samples.line(numbers, numbers)).storage(storage).blockSize(0, 10);
  }

  private static void visit(Grid grid, int level, int... cells) {
    for (int cell : cells) {
      assertEquals(cell, grid.getInt(new double[] {cell}, level));
    }
  }

  @ParameterizedTest
  @EnumSource
  void countersAddUp(StorageMode storage) {
    try (Grid grid = hundred(storage).countAccesses().open()) {
      visit(grid, 0, 0, 9, 10, 5, 99);
      long loads = storage == StorageMode.CACHE ? 3 : storage == StorageMode.PASS_THROUGH ? 5 : 0;
      assertEquals(5, grid.getCounter("accesses"));
      assertEquals(loads, grid.getCounter("file_loads"));
      assertEquals(0, grid.getCounter("mpi_transfers"));
      assertEquals(loads, grid.getCounter("local_misses"));
      assertEquals(5 - loads, grid.getCounter("local_hits"));
      assertEquals(5 - loads, grid.getCounter("node_hits"));
    }
  }

  @Test
  void theCacheIsBoundedAndKeepsTheBlockInUse() {
    try (Grid grid = hundred(StorageMode.CACHE).cacheSize(2).open()) {
      visit(grid, 0, 0, 10, 1, 20, 2, 30, 3);
      assertEquals(4, grid.getCounter(Counter.FILE_LOADS));
      visit(grid, 0, 10);
      assertEquals(5, grid.getCounter(Counter.FILE_LOADS));
    }
  }

  @Test
  void aBulkLookUpLoadsEachBlockOnce() {
    try (Grid grid = hundred(StorageMode.CACHE).cacheSize(1).open()) {
      double[] positions = new Random(6).ints(500, 0, 100).asDoubleStream().toArray();
      double[] values = new double[positions.length];
      grid.getDoubles(positions, values);
      assertArrayEquals(positions, values);
      assertEquals(10, grid.getCounter(Counter.FILE_LOADS));
    }
  }

  @Test
  void levelsHaveTheirOwnAxesBlocksAndCounters() {
    String fine = Samples.list(200, i -> i / 2.0);
    GridBuilder builder = hundred(StorageMode.CACHE).level(Samples.line(fine, fine));
    try (Grid grid = builder.blockSize(0, -1, 1).open()) {
      visit(grid, 1, 0, 50, 99);
      visit(grid, 0, 0, 50, 99);
      assertEquals(2, grid.getLevels());
      assertEquals(3, grid.getCounter(Counter.FILE_LOADS, 0));
      assertEquals(1, grid.getCounter(Counter.FILE_LOADS, 1));
      assertEquals(0.5, grid.getDelta(0, 1));
      assertEquals(200, grid.getCellCount(0, 1));
      assertEquals(7.5, grid.getFloat(new double[] {7.4}, 1));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 2})
  void namingTheTimeAxisMakesBlocksOneStepLong(int timeAxis) {
    GridBuilder builder = Grid.builder().level(Samples.kinds("nc3"), "plain");
    try (Grid grid = builder.storage(StorageMode.CACHE).timeAxis(timeAxis).open()) {
      grid.getFloats(new double[] {100, 50, 0, 100, 50, 1, 101, 40, 10}, new float[3]);
      assertEquals(timeAxis == 2 ? 3 : 1, grid.getCounter(Counter.FILE_LOADS));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 10})
  void threadsReadRightValuesAndAreCountedExactly(int cacheSize) {
    try (Grid grid = hundred(StorageMode.CACHE).cacheSize(cacheSize).countAccesses().open()) {
      inThreads(4, seed -> visit(grid, 0, new Random(seed).ints(2000, 0, 100).toArray()));
      assertEquals(8000, grid.getCounter(Counter.ACCESSES));
      assertEquals(cacheSize == 10, grid.getCounter(Counter.FILE_LOADS) == 10);
    }
  }

  /** Runs a task on so many new threads at once, and gives each its number. */
  static void inThreads(int count, IntConsumer task) {
    CompletableFuture.allOf(
            IntStream.range(0, count)
                .mapToObj(
                    i ->
                        CompletableFuture.runAsync(
                            () -> task.accept(i), it -> new Thread(it).start()))
                .toArray(CompletableFuture<?>[]::new))
        .join();
  }
}
