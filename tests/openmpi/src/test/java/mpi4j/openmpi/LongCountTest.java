package mpi4j.openmpi;

import static mpi.MPI.INT;
import static mpi4j.openmpi.Fixtures.assertFails;
import static mpi4j.openmpi.Fixtures.filled;
import static mpi4j.openmpi.Fixtures.ints;
import static mpi4j.openmpi.Fixtures.next;
import static mpi4j.openmpi.Fixtures.previous;
import static mpi4j.openmpi.Fixtures.rank;
import static mpi4j.openmpi.Fixtures.size;
import static mpi4j.openmpi.Fixtures.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.stream.LongStream;
import mpi.Count;
import mpi.MPI;
import mpi.Status;
import mpi4j.junit.MpiTest;

/** Counts that are longs, with arrays. The suite in tests/large has those that need a segment. */
class LongCountTest {
  @MpiTest(ranks = {1, 2, 3, 4})
  void aStatusCountsBeyondAnInt() {
    int[] got = new int[2];
    Status status =
        world().sendRecv(ints(rank()), 1L, INT, next(), 0, got, Long.MAX_VALUE, INT, previous(), 0);
    assertArrayEquals(ints(previous(), 0), got);
    assertEquals(1, status.getCountLong(INT));
    assertEquals(MPI.UNDEFINED, status.getCountLong(MPI.LONG));
    status.setElementsX(INT, new Count(3_000_000_000L));
    assertEquals(3_000_000_000L, status.getCountLong(INT));
    assertEquals(1_500_000_000, status.getCount(MPI.LONG));
    assertEquals(MPI.UNDEFINED, status.getCount(INT));
  }

  /** This compiles only while null is not ambiguous for counts. */
  @MpiTest(ranks = {1, 2, 3, 4})
  void ranksMayMixIntsAndLongs() {
    if (rank() > 0) {
      world().gatherv(ints(rank()), 1, INT, null, null, null, INT, 0);
      return;
    }
    int[] got = new int[size()];
    long[] places = LongStream.range(0, size()).toArray();
    world().gatherv(ints(0), 1L, INT, got, filled(size(), rank -> 1), places, INT, 0);
    assertArrayEquals(filled(size(), rank -> rank), got);
  }

  @MpiTest(ranks = 1)
  void noCountIsCutToItsLowBits() {
    int[] buf = new int[4];
    long[] one = {1};
    for (long count : new long[] {1L << 32 | 1, 1L << 62, Long.MAX_VALUE}) {
      long[] many = {count};
      assertFails(MPI.ERR_BUFFER, () -> world().send(buf, count, INT, 0, 0));
      assertFails(MPI.ERR_BUFFER, () -> world().allGather(buf, count, INT));
      assertFails(MPI.ERR_BUFFER, () -> world().allReduce(buf, count, INT, MPI.SUM));
      assertFails(MPI.ERR_BUFFER, () -> world().reduceScatter(buf, many, INT, MPI.SUM));
      assertFails(MPI.ERR_BUFFER, () -> world().allGatherv(buf, many, new long[1], INT));
      assertFails(MPI.ERR_BUFFER, () -> world().allGatherv(buf, one, many, INT));
      assertFails(MPI.ERR_COUNT, () -> world().send(buf, -count, INT, 0, 0));
    }
    assertFails(MPI.ERR_ARG, () -> world().allGatherv(buf, new short[1], one, INT));
    assertNull(world().iProbe(0, 0));
  }
}
