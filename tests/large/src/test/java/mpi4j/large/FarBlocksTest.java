package mpi4j.large;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static mpi.MPI.BYTE;
import static mpi4j.large.Ranks.LAST;
import static mpi4j.large.Ranks.NEXT;
import static mpi4j.large.Ranks.PREVIOUS;
import static mpi4j.large.Ranks.RANK;
import static mpi4j.large.Ranks.SIZE;
import static mpi4j.large.Ranks.WORLD;
import static mpi4j.large.Ranks.byRank;
import static mpi4j.large.Ranks.sparse;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import mpi.CartComm;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.Request;
import mpi.Win;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.AfterEach;

/** Counts and displacements beyond an int, with few bytes to move. */
class FarBlocksTest {
  private static final long BYTES = 30_000_000_000L;

  private final Arena arena = Arena.ofConfined();
  private final MemorySegment sent = sparse(arena, BYTES);
  private final MemorySegment got = sparse(arena, BYTES);
  private final long[] threes = byRank(rank -> 3);

  @AfterEach
  void unmap() {
    arena.close();
  }

  /** The first are within twice an int's reach of each other, and the second are not. */
  private static long[][] places() {
    return new long[][] {
      byRank(rank -> 5_000_000_001L + 1_000_000_007L * rank),
      byRank(rank -> 3_000_000_001L + 7_000_000_001L * (LAST - rank))
    };
  }

  private void assertBlocks(long[] places, IntUnaryOperator value) {
    for (int block = 0; block < places.length; block++) {
      byte each = (byte) value.applyAsInt(block);
      MemorySegment around = got.asSlice(places[block] - 1, 5);
      assertArrayEquals(new byte[] {0, each, each, each, 0}, around.toArray(JAVA_BYTE));
      around.fill((byte) 0);
    }
  }

  private void fillBlocks(long[] places) {
    for (int block = 0; block < places.length; block++) {
      sent.asSlice(places[block], 3).fill((byte) (10 * RANK + block + 1));
    }
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void blocksAreGatheredAndScattered() {
    sent.asSlice(0, 3).fill((byte) (RANK + 1));
    for (long[] places : places()) {
      WORLD.gatherv(sent, 3, BYTE, got, threes, places, BYTE, LAST);
      assertBlocks(places, rank -> RANK == LAST ? rank + 1 : 0);
      WORLD.allGatherv(sent, 3, BYTE, got, threes, places, BYTE);
      assertBlocks(places, rank -> rank + 1);
      fillBlocks(places);
      WORLD.iScatterv(sent, threes, places, BYTE, got.asSlice(1), 3, BYTE, 0).waitFor();
      assertBlocks(new long[] {1}, block -> RANK + 1);
    }
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void onlySomeRanksOfAnExchangeNeedHaveFarBlocks() {
    Datatype[] types = new Datatype[SIZE];
    Arrays.fill(types, BYTE);
    for (long[] far : places()) {
      long[] places = RANK == 1 ? byRank(rank -> 1 + 5 * rank) : far;
      fillBlocks(places);
      WORLD.allToAllv(sent, threes, places, BYTE, got, threes, places, BYTE);
      assertBlocks(places, rank -> 10 * rank + RANK + 1);
      WORLD.iAllToAllw(sent, threes, places, types, got, threes, places, types).waitFor();
      assertBlocks(places, rank -> 10 * rank + RANK + 1);
    }
  }

  @MpiTest(ranks = {2, 3})
  void neighboursExchangeFarBlocks() {
    long[] counts = {3, 3};
    long[] places = {9_000_000_001L, 2};
    fillBlocks(places);
    try (CartComm ring = WORLD.createCart(new int[] {SIZE}, new boolean[] {true}, false)) {
      ring.neighborAllToAllv(sent, counts, places, BYTE, got, counts, places, BYTE);
    }
    assertBlocks(places, side -> side == 0 ? 10 * PREVIOUS + 2 : 10 * NEXT + 1);
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void aReceiveMayHaveRoomForMoreThanAnIntCounts() {
    sent.asSlice(0, 3).fill((byte) (RANK + 1));
    Request receive = WORLD.iRecv(got.asSlice(1), BYTES - 1, BYTE, PREVIOUS, 0);
    WORLD.send(sent, 3L, BYTE, NEXT, 0);
    assertEquals(3, receive.waitStatus().getCountLong(BYTE));
    assertBlocks(new long[] {1}, block -> PREVIOUS + 1);
  }

  @MpiTest(ranks = {1, 2})
  void aWindowAndAFileReachFarBytes() {
    long[] place = {5_000_000_001L};
    fillBlocks(place);
    try (Win win = new Win(got, BYTES, 1, MPI.INFO_NULL, WORLD)) {
      win.fence(0);
      win.put(sent.asSlice(place[0]), 3, BYTE, NEXT, place[0], BYTES - place[0], BYTE);
      win.fence(0);
      assertBlocks(place, block -> 10 * PREVIOUS + 1);
    }
    try (File file = Ranks.scratchFile()) {
      file.writeAtAll(place[0], sent.asSlice(place[0]), RANK == 0 ? 3 : 0, BYTE);
      file.sync();
      WORLD.barrier();
      assertEquals(3, file.readAt(place[0], got.asSlice(1), BYTES - 1, BYTE).getCountLong(BYTE));
      assertBlocks(new long[] {1}, block -> 1);
    }
  }
}
