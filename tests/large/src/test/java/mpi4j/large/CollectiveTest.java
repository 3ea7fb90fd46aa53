package mpi4j.large;

import static mpi.MPI.INT;
import static mpi.MPI.SUM;
import static mpi4j.large.Ranks.LAST;
import static mpi4j.large.Ranks.RANK;
import static mpi4j.large.Ranks.SIZE;
import static mpi4j.large.Ranks.WORLD;
import static mpi4j.large.Ranks.byRank;
import static mpi4j.large.Ranks.heapInts;
import static mpi4j.large.Ranks.ints;
import static mpi4j.large.Ranks.nativeInts;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import mpi.CartComm;
import mpi.Datatype;
import mpi.Prequest;
import mpi4j.junit.MpiTest;

/** Each collective does on segments, and as a persistent request, what it does on arrays. */
class CollectiveTest {
  private final int[] counts = narrow(byRank(rank -> rank + 1));
  private final int[] places = narrow(byRank(rank -> 5 * (LAST - rank)));
  private final int[] twos = narrow(byRank(rank -> 2));
  private final int own = RANK + 1;

  private static int[] narrow(long[] numbers) {
    return Arrays.stream(numbers).mapToInt(Math::toIntExact).toArray();
  }

  private static long[] wide(int... numbers) {
    return Arrays.stream(numbers).asLongStream().toArray();
  }

  private static int[] data(int seed) {
    return IntStream.range(0, 24).map(i -> seed * 10_000 + RANK * 100 + i).toArray();
  }

  /** The first round has native segments and the second heap ones. One request serves both. */
  private static void check(
      BiConsumer<Object, Object> blocking, BiFunction<Object, Object, Prequest> persistent) {
    MemorySegment sent = nativeInts(data(0));
    MemorySegment got = heapInts(data(0));
    Prequest request = persistent.apply(sent, got);
    for (int round = 1; round <= 2; round++) {
      int[] expected = data(-round);
      blocking.accept(data(round), expected);

      MemorySegment result = round == 1 ? nativeInts(data(-round)) : heapInts(data(-round));
      blocking.accept(round == 1 ? nativeInts(data(round)) : heapInts(data(round)), result);
      assertArrayEquals(expected, ints(result), "on segments");

      sent.copyFrom(MemorySegment.ofArray(data(round)));
      got.copyFrom(MemorySegment.ofArray(data(-round)));
      request.start();
      request.waitFor();
      assertArrayEquals(expected, ints(got), "persistent");
    }
    request.free();
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void withARoot() {
    check((s, r) -> WORLD.bcast(r, 3, INT, LAST), (s, r) -> WORLD.bcastInit(r, 3L, INT, LAST));
    check(
        (s, r) -> WORLD.gather(s, 2, INT, r, 2, INT, LAST),
        (s, r) -> WORLD.gatherInit(s, 2L, INT, r, 2L, INT, LAST));
    check(
        (s, r) -> WORLD.gatherv(s, own, INT, r, counts, places, INT, 0),
        (s, r) -> WORLD.gathervInit(s, own, INT, r, wide(counts), wide(places), INT, 0));
    check(
        (s, r) -> WORLD.scatter(s, 2, INT, r, 2, INT, 0),
        (s, r) -> WORLD.scatterInit(s, 2L, INT, r, 2L, INT, 0));
    check(
        (s, r) -> WORLD.scatterv(s, counts, places, INT, r, own, INT, LAST),
        (s, r) -> WORLD.scattervInit(s, counts, wide(places), INT, r, own, INT, LAST));
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void amongAllRanks() {
    check((s, r) -> WORLD.barrier(), (s, r) -> WORLD.barrierInit());
    check(
        (s, r) -> WORLD.allGather(s, 2, INT, r, 2, INT),
        (s, r) -> WORLD.allGatherInit(s, 2L, INT, r, 2L, INT));
    check(
        (s, r) -> WORLD.allGatherv(s, own, INT, r, counts, places, INT),
        (s, r) -> WORLD.allGathervInit(s, own, INT, r, wide(counts), places, INT));
    check(
        (s, r) -> WORLD.allToAll(s, 2, INT, r, 2, INT),
        (s, r) -> WORLD.allToAllInit(s, 2L, INT, r, 2L, INT));
    check(
        (s, r) -> WORLD.allToAllv(s, twos, places, INT, r, twos, places, INT),
        (s, r) -> WORLD.allToAllvInit(s, wide(twos), places, INT, r, twos, wide(places), INT));
    int[] bytes = narrow(byRank(rank -> 12 * rank));
    Datatype[] types = new Datatype[SIZE];
    Arrays.fill(types, INT);
    check(
        (s, r) -> WORLD.allToAllw(s, twos, bytes, types, r, twos, bytes, types),
        (s, r) -> WORLD.allToAllwInit(s, twos, wide(bytes), types, r, twos, bytes, types));
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void reductions() {
    check(
        (s, r) -> WORLD.reduce(s, r, 3, INT, SUM, LAST),
        (s, r) -> WORLD.reduceInit(s, r, 3L, INT, SUM, LAST));
    check(
        (s, r) -> WORLD.allReduce(s, r, 3, INT, SUM),
        (s, r) -> WORLD.allReduceInit(s, r, 3L, INT, SUM));
    check(
        (s, r) -> WORLD.reduceScatter(s, r, counts, INT, SUM),
        (s, r) -> WORLD.reduceScatterInit(s, r, wide(counts), INT, SUM));
    check(
        (s, r) -> WORLD.reduceScatterBlock(s, r, 2, INT, SUM),
        (s, r) -> WORLD.reduceScatterBlockInit(s, r, 2L, INT, SUM));
    check((s, r) -> WORLD.scan(s, r, 3, INT, SUM), (s, r) -> WORLD.scanInit(s, r, 3L, INT, SUM));
    check(
        (s, r) -> WORLD.exScan(s, r, 3, INT, SUM), (s, r) -> WORLD.exScanInit(s, r, 3L, INT, SUM));
  }

  @MpiTest(ranks = {1, 2})
  void inPlace() {
    check((s, r) -> WORLD.gather(r, 2, INT, 0), (s, r) -> WORLD.gatherInit(r, 2L, INT, 0));
    check((s, r) -> WORLD.scatter(r, 2, INT, 0), (s, r) -> WORLD.scatterInit(r, 2L, INT, 0));
    check((s, r) -> WORLD.allGather(r, 2, INT), (s, r) -> WORLD.allGatherInit(r, 2L, INT));
    check(
        (s, r) -> WORLD.allGatherv(r, counts, places, INT),
        (s, r) -> WORLD.allGathervInit(r, wide(counts), wide(places), INT));
    if (RANK == 0) {
      check(
          (s, r) -> WORLD.gatherv(r, counts, places, INT, 0),
          (s, r) -> WORLD.gathervInit(r, wide(counts), wide(places), INT, 0));
      check(
          (s, r) -> WORLD.scatterv(s, counts, places, INT, 0),
          (s, r) -> WORLD.scattervInit(s, wide(counts), wide(places), INT, 0));
    } else {
      check((s, r) -> WORLD.gatherv(s, own, INT, 0), (s, r) -> WORLD.gathervInit(s, own, INT, 0));
      check((s, r) -> WORLD.scatterv(r, own, INT, 0), (s, r) -> WORLD.scattervInit(r, own, INT, 0));
    }
    check(
        (s, r) -> WORLD.reduce(r, 3, INT, SUM, 0), (s, r) -> WORLD.reduceInit(r, 3L, INT, SUM, 0));
    check(
        (s, r) -> WORLD.allReduce(r, 3, INT, SUM), (s, r) -> WORLD.allReduceInit(r, 3L, INT, SUM));
    check((s, r) -> WORLD.scan(r, 3, INT, SUM), (s, r) -> WORLD.scanInit(r, 3L, INT, SUM));
    check((s, r) -> WORLD.exScan(r, 3, INT, SUM), (s, r) -> WORLD.exScanInit(r, 3L, INT, SUM));
  }

  /** MPI leaves open what lies behind a rank's share. */
  @MpiTest(ranks = {1, 2})
  void aReduceScatterInPlaceLeavesTheShareFirst() {
    int[] sums = data(1);
    WORLD.allReduce(sums, sums.length, INT, SUM);
    for (boolean isBlock : new boolean[] {false, true}) {
      MemorySegment buf = nativeInts(data(1));
      Prequest request =
          isBlock
              ? WORLD.reduceScatterBlockInit(buf, 2L, INT, SUM)
              : WORLD.reduceScatterInit(buf, wide(twos), INT, SUM);
      request.start();
      request.waitFor();
      request.free();
      assertArrayEquals(Arrays.copyOfRange(sums, 2 * RANK, 2 * RANK + 2), ints(buf.asSlice(0, 8)));
    }
  }

  @MpiTest(ranks = 2)
  void aLongShareOfAReduceScatterInPlaceMayOverlapItsPlace() {
    int[] buf = IntStream.range(0, 300_000).toArray();
    int[] shares = {7, buf.length - 7};
    WORLD.reduceScatter(buf, shares, INT, SUM);
    assertArrayEquals(
        IntStream.range(0, shares[RANK]).map(i -> 2 * (7 * RANK + i)).toArray(),
        Arrays.copyOf(buf, shares[RANK]));
  }

  @MpiTest(ranks = 2)
  void anExchangeMayUseTwoPartsOfOneSegment() {
    MemorySegment both = nativeInts(10 * RANK, 10 * RANK + 1, -1, -1);
    int[] ones = {1, 1};
    WORLD.iAllToAllv(both, ones, wide(0, 1), INT, both, ones, wide(2, 3), INT).waitFor();
    assertArrayEquals(new int[] {10 * RANK, 10 * RANK + 1, RANK, 10 + RANK}, ints(both));
  }

  @MpiTest(ranks = {1, 2, 3})
  void amongNeighbours() {
    int[] pair = {2, 2};
    int[] at = {7, 1};
    try (CartComm ring = WORLD.createCart(new int[] {SIZE}, new boolean[] {true}, false)) {
      check(
          (s, r) -> ring.neighborAllGather(s, 2, INT, r, 2, INT),
          (s, r) -> ring.neighborAllGatherInit(s, 2L, INT, r, 2L, INT));
      check(
          (s, r) -> ring.neighborAllGatherv(s, 2, INT, r, pair, at, INT),
          (s, r) -> ring.neighborAllGathervInit(s, 2L, INT, r, wide(pair), wide(at), INT));
      check(
          (s, r) -> ring.neighborAllToAll(s, 2, INT, r, 2, INT),
          (s, r) -> ring.neighborAllToAllInit(s, 2L, INT, r, 2L, INT));
      check(
          (s, r) -> ring.neighborAllToAllv(s, pair, at, INT, r, pair, at, INT),
          (s, r) -> ring.neighborAllToAllvInit(s, wide(pair), at, INT, r, pair, wide(at), INT));
    }
  }
}
