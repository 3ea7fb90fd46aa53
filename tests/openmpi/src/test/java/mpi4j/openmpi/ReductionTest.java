package mpi4j.openmpi;

import static mpi.MPI.INT;
import static mpi.MPI.SUM;
import static mpi4j.openmpi.Fixtures.assertFails;
import static mpi4j.openmpi.Fixtures.direct;
import static mpi4j.openmpi.Fixtures.filled;
import static mpi4j.openmpi.Fixtures.ints;
import static mpi4j.openmpi.Fixtures.rank;
import static mpi4j.openmpi.Fixtures.size;
import static mpi4j.openmpi.Fixtures.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.IntBuffer;
import mpi.MPI;
import mpi4j.junit.MpiTest;

/** The reductions in all their forms. Item i of rank r is r + 10 i. */
class ReductionTest {
  private static int[] items(int count) {
    return filled(count, i -> rank() + 10 * i);
  }

  /** The sums over the first ranks, of {@code count} items from {@code first} on. */
  private static int[] sums(int ranks, int first, int count) {
    return filled(count, i -> ranks * (ranks - 1) / 2 + 10 * (first + i) * ranks);
  }

  @MpiTest(ranks = {1, 3})
  void reduceLeavesTheResultAtTheRootOnly() {
    int root = size() - 1;
    boolean isRoot = rank() == root;
    int[] result = sums(size(), 0, 2);
    Forms.check(
        items(2),
        isRoot ? new int[2] : null,
        isRoot ? result : null,
        (s, r) -> world().reduce(s, r, 2, INT, SUM, root),
        (s, r) -> world().iReduce(s, r, 2, INT, SUM, root),
        (s, r) -> world().iReduce(s, r, 2, INT, SUM, root));
    Forms.checkInPlace(
        items(2),
        isRoot ? result : items(2),
        b -> world().reduce(b, 2, INT, SUM, root),
        b -> world().iReduce(b, 2, INT, SUM, root),
        b -> world().iReduce(b, 2, INT, SUM, root));
  }

  @MpiTest(ranks = {2, 3})
  void largeReduceInPlaceWorksAtAnyRoot() {
    int root = size() - 1;
    int count = 5000;
    Forms.checkInPlace(
        items(count),
        rank() == root ? sums(size(), 0, count) : items(count),
        b -> world().reduce(b, count, INT, SUM, root),
        b -> world().iReduce(b, count, INT, SUM, root),
        b -> world().iReduce(b, count, INT, SUM, root));
  }

  @MpiTest(ranks = {1, 3})
  void allReduceLeavesTheResultEverywhere() {
    Forms.check(
        items(2),
        new int[2],
        sums(size(), 0, 2),
        (s, r) -> world().allReduce(s, r, 2, INT, SUM),
        (s, r) -> world().iAllReduce(s, r, 2, INT, SUM),
        (s, r) -> world().iAllReduce(s, r, 2, INT, SUM));
    Forms.checkInPlace(
        items(2),
        sums(size(), 0, 2),
        b -> world().allReduce(b, 2, INT, SUM),
        b -> world().iAllReduce(b, 2, INT, SUM),
        b -> world().iAllReduce(b, 2, INT, SUM));
  }

  @MpiTest(ranks = {1, 3})
  void reduceScatterDealsUnevenShares() {
    int[] counts = filled(size(), r -> r + 1);
    int[] all = items(size() * (size() + 1) / 2);
    int[] share = sums(size(), rank() * (rank() + 1) / 2, rank() + 1);
    Forms.check(
        all,
        new int[rank() + 1],
        share,
        (s, r) -> world().reduceScatter(s, r, counts, INT, SUM),
        (s, r) -> world().iReduceScatter(s, r, counts, INT, SUM),
        (s, r) -> world().iReduceScatter(s, r, counts, INT, SUM));
    Forms.checkInPlace(
        all,
        share,
        b -> world().reduceScatter(b, counts, INT, SUM),
        b -> world().iReduceScatter(b, counts, INT, SUM),
        b -> world().iReduceScatter(b, counts, INT, SUM));
  }

  @MpiTest(ranks = {1, 3})
  void reduceScatterBlockDealsEvenShares() {
    int[] share = sums(size(), 2 * rank(), 2);
    Forms.check(
        items(2 * size()),
        new int[2],
        share,
        (s, r) -> world().reduceScatterBlock(s, r, 2, INT, SUM),
        (s, r) -> world().iReduceScatterBlock(s, r, 2, INT, SUM),
        (s, r) -> world().iReduceScatterBlock(s, r, 2, INT, SUM));
    Forms.checkInPlace(
        items(2 * size()),
        share,
        b -> world().reduceScatterBlock(b, 2, INT, SUM),
        b -> world().iReduceScatterBlock(b, 2, INT, SUM),
        b -> world().iReduceScatterBlock(b, 2, INT, SUM));
  }

  @MpiTest(ranks = {1, 3})
  void scanIncludesThisRank() {
    Forms.check(
        items(2),
        new int[2],
        sums(rank() + 1, 0, 2),
        (s, r) -> world().scan(s, r, 2, INT, SUM),
        (s, r) -> world().iScan(s, r, 2, INT, SUM),
        (s, r) -> world().iScan(s, r, 2, INT, SUM));
    Forms.checkInPlace(
        items(2),
        sums(rank() + 1, 0, 2),
        b -> world().scan(b, 2, INT, SUM),
        b -> world().iScan(b, 2, INT, SUM),
        b -> world().iScan(b, 2, INT, SUM));
  }

  @MpiTest(ranks = {1, 3})
  void exScanLeavesRankZerosBufferAlone() {
    int[] result = sums(rank(), 0, 2);
    Forms.check(
        items(2),
        ints(-1, -1),
        rank() == 0 ? ints(-1, -1) : result,
        (s, r) -> world().exScan(s, r, 2, INT, SUM),
        (s, r) -> world().iExScan(s, r, 2, INT, SUM),
        (s, r) -> world().iExScan(s, r, 2, INT, SUM));
    Forms.checkInPlace(
        items(2),
        rank() == 0 ? items(2) : result,
        b -> world().exScan(b, 2, INT, SUM),
        b -> world().iExScan(b, 2, INT, SUM),
        b -> world().iExScan(b, 2, INT, SUM));
  }

  @MpiTest(ranks = 2)
  void aNullSendBufferMeansInPlace() {
    int[] buf = items(2);
    world().allReduce(null, buf, 2, INT, SUM);
    assertArrayEquals(sums(2, 0, 2), buf);
    buf = items(2);
    world().reduce(null, buf, 2, INT, SUM, 1);
    assertArrayEquals(rank() == 1 ? sums(2, 0, 2) : items(2), buf);
    buf = items(2);
    world().scan(null, buf, 2, INT, SUM);
    assertArrayEquals(sums(rank() + 1, 0, 2), buf);
  }

  @MpiTest(ranks = 2)
  void oneArrayMayBeBothBuffersButNotOneDirectBuffer() {
    int[] array = items(2);
    world().allReduce(array, array, 2, INT, SUM);
    assertArrayEquals(sums(2, 0, 2), array);

    IntBuffer buffer = direct(items(2));
    assertFails(MPI.ERR_BUFFER, () -> world().allReduce(buffer, buffer, 2, INT, SUM));
    assertFails(MPI.ERR_BUFFER, () -> world().iAllReduce(buffer, buffer, 2, INT, SUM));
    assertFails(MPI.ERR_ARG, () -> MPI.COMM_SELF.reduce(buffer, buffer, 2, INT, SUM, 0));
    world().allReduce(buffer, buffer, 1, INT, SUM);
    assertEquals(1, buffer.get(0));
  }
}
