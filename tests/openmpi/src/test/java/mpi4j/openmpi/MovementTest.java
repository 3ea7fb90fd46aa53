package mpi4j.openmpi;

import static mpi.MPI.INT;
import static mpi4j.openmpi.Fixtures.committed;
import static mpi4j.openmpi.Fixtures.contents;
import static mpi4j.openmpi.Fixtures.direct;
import static mpi4j.openmpi.Fixtures.filled;
import static mpi4j.openmpi.Fixtures.ints;
import static mpi4j.openmpi.Fixtures.next;
import static mpi4j.openmpi.Fixtures.previous;
import static mpi4j.openmpi.Fixtures.rank;
import static mpi4j.openmpi.Fixtures.size;
import static mpi4j.openmpi.Fixtures.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.stream.Stream;
import mpi.CartComm;
import mpi.Datatype;
import mpi.GraphComm;
import mpi.MPI;
import mpi.Request;
import mpi4j.junit.MpiTest;

/** The collectives that move data. The root is the last rank, and -1 marks what must stay. */
class MovementTest {
  private static int root() {
    return size() - 1;
  }

  private static boolean isRoot() {
    return rank() == root();
  }

  private static int[] blank(int length) {
    return filled(length, i -> -1);
  }

  /** The two items of this rank, in the even collectives. */
  private static int[] pair() {
    return ints(2 * rank(), 2 * rank() + 1);
  }

  private static int[] pairs() {
    return filled(2 * size(), i -> i);
  }

  private static int[] pairInItsSlot() {
    return filled(2 * size(), i -> i / 2 == rank() ? i : -1);
  }

  /** In the uneven collectives rank r has r + 1 items of value r, in slots that run backwards. */
  private static int[] counts() {
    return filled(size(), r -> r + 1);
  }

  private static int[] displs() {
    return filled(size(), r -> 4 * (root() - r));
  }

  private static int[] block() {
    return filled(rank() + 1, i -> rank());
  }

  private static int[] blocks() {
    return filled(4 * size(), i -> i % 4 <= root() - i / 4 ? root() - i / 4 : -1);
  }

  private static int[] blockInItsSlot() {
    return Arrays.stream(blocks()).map(r -> r == rank() ? r : -1).toArray();
  }

  private static int[] atRoot(int[] data) {
    return isRoot() ? data : null;
  }

  @MpiTest(ranks = 2)
  void barrierHoldsRanksUntilAllHaveCome() {
    if (rank() == 0) {
      Request barrier = world().iBarrier();
      assertFalse(barrier.test());
      world().send(null, 0, INT, 1, 0);
      barrier.waitFor();
      world().sSend(ints(7), 1, INT, 1, 1);
      world().barrier();
    } else {
      world().recv(null, 0, INT, 0, 0);
      int[] got = new int[1];
      Request receive = world().iRecv(got, 1, INT, 0, 1);
      world().iBarrier().waitFor();
      world().barrier();
      assertTrue(receive.test());
      assertEquals(7, got[0]);
    }
  }

  @MpiTest(ranks = {1, 3})
  void bcastCopiesTheRootsItems() {
    Forms.checkInPlace(
        isRoot() ? ints(4, 5, -1) : blank(3),
        ints(4, 5, -1),
        b -> world().bcast(b, 2, INT, root()),
        b -> world().iBcast(b, 2, INT, root()),
        b -> world().iBcast(b, 2, INT, root()));
  }

  @MpiTest(ranks = {1, 3})
  void gatherCollectsInRankOrder() {
    Forms.check(
        pair(),
        atRoot(blank(2 * size())),
        atRoot(pairs()),
        (s, r) -> world().gather(s, 2, INT, r, 2, INT, root()),
        (s, r) -> world().iGather(s, 2, INT, r, 2, INT, root()),
        (s, r) -> world().iGather(s, 2, INT, r, 2, INT, root()));
    Forms.checkInPlace(
        isRoot() ? pairInItsSlot() : pair(),
        isRoot() ? pairs() : pair(),
        b -> world().gather(b, 2, INT, root()),
        b -> world().iGather(b, 2, INT, root()),
        b -> world().iGather(b, 2, INT, root()));
  }

  @MpiTest(ranks = {1, 3})
  void gathervLeavesTheGaps() {
    Forms.check(
        block(),
        atRoot(blank(4 * size())),
        atRoot(blocks()),
        (s, r) ->
            world().gatherv(s, rank() + 1, INT, r, atRoot(counts()), atRoot(displs()), INT, root()),
        (s, r) ->
            world()
                .iGatherv(s, rank() + 1, INT, r, atRoot(counts()), atRoot(displs()), INT, root()),
        (s, r) ->
            world()
                .iGatherv(s, rank() + 1, INT, r, atRoot(counts()), atRoot(displs()), INT, root()));
    if (isRoot()) {
      Forms.checkInPlace(
          blockInItsSlot(),
          blocks(),
          b -> world().gatherv(b, counts(), displs(), INT, root()),
          b -> world().iGatherv(b, counts(), displs(), INT, root()),
          b -> world().iGatherv(b, counts(), displs(), INT, root()));
    } else {
      Forms.checkInPlace(
          block(),
          block(),
          b -> world().gatherv(b, rank() + 1, INT, root()),
          b -> world().iGatherv(b, rank() + 1, INT, root()),
          b -> world().iGatherv(b, rank() + 1, INT, root()));
    }
  }

  @MpiTest(ranks = {1, 3})
  void scatterDealsInRankOrder() {
    Forms.check(
        atRoot(pairs()),
        blank(2),
        pair(),
        (s, r) -> world().scatter(s, 2, INT, r, 2, INT, root()),
        (s, r) -> world().iScatter(s, 2, INT, r, 2, INT, root()),
        (s, r) -> world().iScatter(s, 2, INT, r, 2, INT, root()));
    Forms.checkInPlace(
        isRoot() ? pairs() : blank(2),
        isRoot() ? pairs() : pair(),
        b -> world().scatter(b, 2, INT, root()),
        b -> world().iScatter(b, 2, INT, root()),
        b -> world().iScatter(b, 2, INT, root()));
  }

  @MpiTest(ranks = {1, 3})
  void scattervDealsUnevenBlocks() {
    Forms.check(
        atRoot(blocks()),
        blank(rank() + 1),
        block(),
        (s, r) ->
            world()
                .scatterv(s, atRoot(counts()), atRoot(displs()), INT, r, rank() + 1, INT, root()),
        (s, r) ->
            world()
                .iScatterv(s, atRoot(counts()), atRoot(displs()), INT, r, rank() + 1, INT, root()),
        (s, r) ->
            world()
                .iScatterv(s, atRoot(counts()), atRoot(displs()), INT, r, rank() + 1, INT, root()));
    if (isRoot()) {
      Forms.checkInPlace(
          blocks(),
          blocks(),
          b -> world().scatterv(b, counts(), displs(), INT, root()),
          b -> world().iScatterv(b, counts(), displs(), INT, root()),
          b -> world().iScatterv(b, counts(), displs(), INT, root()));
    } else {
      Forms.checkInPlace(
          blank(rank() + 1),
          block(),
          b -> world().scatterv(b, rank() + 1, INT, root()),
          b -> world().iScatterv(b, rank() + 1, INT, root()),
          b -> world().iScatterv(b, rank() + 1, INT, root()));
    }
  }

  @MpiTest(ranks = {1, 3})
  void allGatherCollectsEverywhere() {
    Forms.check(
        pair(),
        blank(2 * size()),
        pairs(),
        (s, r) -> world().allGather(s, 2, INT, r, 2, INT),
        (s, r) -> world().iAllGather(s, 2, INT, r, 2, INT),
        (s, r) -> world().iAllGather(s, 2, INT, r, 2, INT));
    Forms.checkInPlace(
        pairInItsSlot(),
        pairs(),
        b -> world().allGather(b, 2, INT),
        b -> world().iAllGather(b, 2, INT),
        b -> world().iAllGather(b, 2, INT));
  }

  @MpiTest(ranks = {1, 3})
  void allGathervLeavesTheGaps() {
    Forms.check(
        block(),
        blank(4 * size()),
        blocks(),
        (s, r) -> world().allGatherv(s, rank() + 1, INT, r, counts(), displs(), INT),
        (s, r) -> world().iAllGatherv(s, rank() + 1, INT, r, counts(), displs(), INT),
        (s, r) -> world().iAllGatherv(s, rank() + 1, INT, r, counts(), displs(), INT));
    Forms.checkInPlace(
        blockInItsSlot(),
        blocks(),
        b -> world().allGatherv(b, counts(), displs(), INT),
        b -> world().iAllGatherv(b, counts(), displs(), INT),
        b -> world().iAllGatherv(b, counts(), displs(), INT));
  }

  @MpiTest(ranks = {1, 3})
  void allToAllTransposes() {
    Forms.check(
        filled(size(), to -> 10 * rank() + to),
        blank(size()),
        filled(size(), from -> 10 * from + rank()),
        (s, r) -> world().allToAll(s, 1, INT, r, 1, INT),
        (s, r) -> world().iAllToAll(s, 1, INT, r, 1, INT),
        (s, r) -> world().iAllToAll(s, 1, INT, r, 1, INT));
  }

  @MpiTest(ranks = {1, 3})
  void allToAllvTakesCountsForEachPeer() {
    int[] sent = filled(size(), to -> rank() + 1);
    Forms.check(
        block(),
        blank(4 * size()),
        blocks(),
        (s, r) -> world().allToAllv(s, sent, new int[size()], INT, r, counts(), displs(), INT),
        (s, r) -> world().iAllToAllv(s, sent, new int[size()], INT, r, counts(), displs(), INT),
        (s, r) -> world().iAllToAllv(s, sent, new int[size()], INT, r, counts(), displs(), INT));
  }

  @MpiTest(ranks = {1, 3})
  void allToAllwTakesTypesAndByteDisplacements() {
    try (Datatype ends = committed(Datatype.createVector(2, 1, 2, INT))) {
      Datatype[] sendTypes = Stream.generate(() -> ends).limit(size()).toArray(Datatype[]::new);
      Datatype[] recvTypes = Stream.generate(() -> INT).limit(size()).toArray(Datatype[]::new);
      int[] ones = filled(size(), peer -> 1);
      int[] twos = filled(size(), peer -> 2);
      int[] sendAt = filled(size(), to -> 12 * to);
      int[] recvAt = filled(size(), from -> 8 * from);
      int[] send = filled(3 * size(), i -> 100 * rank() + i);
      int[] expected = filled(2 * size(), i -> 100 * (i / 2) + 3 * rank() + 2 * (i % 2));
      Forms.check(
          send,
          blank(2 * size()),
          expected,
          (s, r) -> world().allToAllw(s, ones, sendAt, sendTypes, r, twos, recvAt, recvTypes),
          (s, r) -> world().iAllToAllw(s, ones, sendAt, sendTypes, r, twos, recvAt, recvTypes),
          (s, r) -> world().iAllToAllw(s, ones, sendAt, sendTypes, r, twos, recvAt, recvTypes));

      IntBuffer got = direct(blank(2 * size()));
      world().allToAllw(direct(send), ones, sendAt, sendTypes, got, twos, recvAt, recvTypes);
      assertArrayEquals(expected, contents(got));
    }
  }

  @MpiTest(ranks = {1, 3})
  void neighboursOnALineExchangeAndItsEndsStay() {
    try (CartComm line = world().createCart(ints(size()), new boolean[] {false}, false)) {
      int left = rank() == 0 ? -1 : 2 * (rank() - 1);
      int right = isRoot() ? -1 : 2 * (rank() + 1);
      int leftsSecond = rank() == 0 ? -1 : left + 1;
      int[] ones = {1, 1};
      Forms.check(
          pair(),
          blank(2),
          ints(left, right),
          (s, r) -> line.neighborAllGather(s, 1, INT, r, 1, INT),
          (s, r) -> line.iNeighborAllGather(s, 1, INT, r, 1, INT),
          (s, r) -> line.iNeighborAllGather(s, 1, INT, r, 1, INT));
      Forms.check(
          pair(),
          blank(3),
          ints(right, -1, left),
          (s, r) -> line.neighborAllGatherv(s, 1, INT, r, ones, ints(2, 0), INT),
          (s, r) -> line.iNeighborAllGatherv(s, 1, INT, r, ones, ints(2, 0), INT),
          (s, r) -> line.iNeighborAllGatherv(s, 1, INT, r, ones, ints(2, 0), INT));
      Forms.check(
          pair(),
          blank(2),
          ints(leftsSecond, right),
          (s, r) -> line.neighborAllToAll(s, 1, INT, r, 1, INT),
          (s, r) -> line.iNeighborAllToAll(s, 1, INT, r, 1, INT),
          (s, r) -> line.iNeighborAllToAll(s, 1, INT, r, 1, INT));
      Forms.check(
          pair(),
          blank(3),
          ints(right, -1, leftsSecond),
          (s, r) -> line.neighborAllToAllv(s, ones, ints(0, 1), INT, r, ones, ints(2, 0), INT),
          (s, r) -> line.iNeighborAllToAllv(s, ones, ints(0, 1), INT, r, ones, ints(2, 0), INT),
          (s, r) -> line.iNeighborAllToAllv(s, ones, ints(0, 1), INT, r, ones, ints(2, 0), INT));
    }
  }

  @MpiTest(ranks = {1, 2, 3})
  void neighboursOnARingGetTheBlockSentTheirWay() {
    try (CartComm ring = world().createCart(ints(size()), new boolean[] {true}, false)) {
      int[] expected = {2 * previous() + 1, 2 * next()};
      int[] ones = {1, 1};
      Forms.check(
          pair(),
          blank(2),
          expected,
          (s, r) -> ring.neighborAllToAll(s, 1, INT, r, 1, INT),
          (s, r) -> ring.iNeighborAllToAll(s, 1, INT, r, 1, INT),
          (s, r) -> ring.iNeighborAllToAll(s, 1, INT, r, 1, INT));
      Forms.check(
          pair(),
          blank(2),
          expected,
          (s, r) -> ring.neighborAllToAllv(s, ones, ints(0, 1), INT, r, ones, ints(0, 1), INT),
          (s, r) -> ring.iNeighborAllToAllv(s, ones, ints(0, 1), INT, r, ones, ints(0, 1), INT),
          (s, r) -> ring.iNeighborAllToAllv(s, ones, ints(0, 1), INT, r, ones, ints(0, 1), INT));
    }
  }

  @MpiTest(ranks = {1, 3})
  void neighboursInADistributedGraphExchange() {
    try (GraphComm ring =
        world().createDistGraphAdjacent(ints(previous()), ints(next()), MPI.INFO_NULL, false)) {
      Forms.check(
          pair(),
          blank(2),
          ints(2 * previous(), 2 * previous() + 1),
          (s, r) -> ring.neighborAllToAll(s, 2, INT, r, 2, INT),
          (s, r) -> ring.iNeighborAllToAll(s, 2, INT, r, 2, INT),
          (s, r) -> ring.iNeighborAllToAll(s, 2, INT, r, 2, INT));
    }
  }
}
