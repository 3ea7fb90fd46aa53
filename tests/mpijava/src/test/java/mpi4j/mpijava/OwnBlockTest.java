package mpi4j.mpijava;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi4j.junit.MpiTest;

/** A rank's own block may lie anywhere in relation to its place, and differently on each rank. */
class OwnBlockTest {
  private static final Intracomm WORLD = MPI.COMM_WORLD;
  private static final int COUNT = 3 << 10;

  /** Ints from the block to its place: none, overlapping, 16 bytes into a page, and far apart. */
  private static final int[] DISTANCES = {0, 5, 4 * COUNT + 4, 4 * COUNT + 100};

  private interface Check {
    /** Takes an array for both sides, and the indices of the own block and of its place. */
    void run(int[] array, int from, int to, int root);
  }

  @MpiTest(ranks = {1, 3})
  void reductionsGiveTheSameResult() {
    int last = WORLD.Size() - 1;
    onAllDistances(
        (array, from, to, root) -> {
          fill(array, from, WORLD.Rank(), 1);
          WORLD.Allreduce(array, from, array, to, COUNT, MPI.INT, MPI.SUM);
          assertHolds(array, to, 1, i -> sumUpTo(last, i));
          fill(array, from, WORLD.Rank(), 1);
          WORLD.Scan(array, from, array, to, COUNT, MPI.INT, MPI.SUM);
          assertHolds(array, to, 1, i -> sumUpTo(WORLD.Rank(), i));
          fill(array, from, WORLD.Rank(), 1);
          WORLD.Reduce(array, from, array, to, COUNT, MPI.INT, MPI.SUM, root);
          assertHolds(array, to, WORLD.Rank() == root ? 1 : 0, i -> sumUpTo(last, i));
        });
  }

  @MpiTest(ranks = {1, 3})
  void gathersAndScattersGiveTheSameResult() {
    int rank = WORLD.Rank();
    int ranks = WORLD.Size();
    onAllDistances(
        (array, from, to, root) -> {
          int all = to - rank * COUNT;
          fill(array, from, rank, 1);
          WORLD.Allgather(array, from, COUNT, MPI.INT, array, all, COUNT, MPI.INT);
          assertHolds(array, all, ranks, i -> i);
          Arrays.fill(array, -1);
          fill(array, from, rank, 1);
          WORLD.Gather(array, from, COUNT, MPI.INT, array, all, COUNT, MPI.INT, root);
          assertHolds(array, all, rank == root ? ranks : 0, i -> i);
          Arrays.fill(array, -1);
          fill(array, from - rank * COUNT, 0, rank == root ? ranks : 0);
          WORLD.Scatter(
              array, from - rank * COUNT, COUNT, MPI.INT, array, to, COUNT, MPI.INT, root);
          assertHolds(array, to, 1, i -> rank * COUNT + i);
        });
  }

  /** A library that picks its algorithm by one rank's counts would pick two. */
  @MpiTest(ranks = 4)
  void oneRankMayGatherInPlaceIntoItemsOfAnotherSize() {
    Datatype block = Datatype.Contiguous(COUNT, MPI.INT);
    block.Commit();
    int[] array = new int[5 * COUNT];
    int from = WORLD.Rank() == 0 ? 0 : 4 * COUNT;
    fill(array, from, WORLD.Rank(), 1);
    WORLD.Allgather(array, from, COUNT, MPI.INT, array, 0, 1, block);
    assertHolds(array, 0, 4, i -> i);
  }

  private static void onAllDistances(Check check) {
    for (int turn = 0; turn < DISTANCES.length; turn++) {
      int from = 2 * COUNT;
      int to = from + DISTANCES[(turn + WORLD.Rank()) % DISTANCES.length];
      int root = turn % WORLD.Size();
      check.run(new int[10 * COUNT], from, to, root);
    }
  }

  /** Writes the blocks of so many ranks, whose ints count on from rank to rank. */
  private static void fill(int[] array, int at, int firstRank, int blocks) {
    for (int i = 0; i < blocks * COUNT; i++) {
      array[at + i] = firstRank * COUNT + i;
    }
  }

  private static int sumUpTo(int rank, int index) {
    return (rank + 1) * index + COUNT * rank * (rank + 1) / 2;
  }

  private static void assertHolds(int[] array, int at, int blocks, IntUnaryOperator expected) {
    assertArrayEquals(
        IntStream.range(0, blocks * COUNT).map(expected).toArray(),
        Arrays.copyOfRange(array, at, at + blocks * COUNT));
  }
}
