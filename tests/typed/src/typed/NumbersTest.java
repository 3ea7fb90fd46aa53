package typed;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import mpi.MPI;
import mpi.MPIException;
import mpi4j.junit.MpiTest;
import mpi4j.typed.TypedComm;

/** The calls on numbers and on arrays of them. */
class NumbersTest extends Base {
  @MpiTest(ranks = {1, 2, 3, 4})
  void scalarsAreReducedOnEveryRank() {
    int sum = size * last / 2;
    assertEquals(sum, world.sum(rank));
    assertEquals((long) sum << 40, world.sum((long) rank << 40));
    assertEquals(sum / 2.0, world.sum(rank / 2.0));
    assertEquals(-last, world.min(-rank));
    assertEquals(Long.MIN_VALUE, world.min(Long.MIN_VALUE + rank));
    assertEquals(-0.5, world.min(rank - 0.5));
    assertEquals(last, world.max(rank));
    assertEquals(Long.MAX_VALUE, world.max(Long.MAX_VALUE - rank));
    assertEquals(last + 0.5, world.max(rank + 0.5));
    assertTrue(world.any(rank == last));
    assertFalse(world.any(false));
    assertTrue(world.all(true));
    assertFalse(world.all(rank != last));
    assertEquals((1L << 33 + rank) - (1L << 33), world.prefixSum(1L << 33 + rank));
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void arraysAreReducedElementByElementIntoANewOne() {
    int[] own = {rank, 1};
    int[] sums = world.sum(own);

    assertArrayEquals(new int[] {size * last / 2, size}, sums);
    assertArrayEquals(new int[] {rank, 1}, own);
    assertNotSame(own, sums);
    assertArrayEquals(new long[] {0, -last}, world.min(new long[] {rank, -rank}));
    assertArrayEquals(new double[] {last, 0}, world.max(new double[] {rank, -rank}));
    assertArrayEquals(new boolean[] {true, false}, world.any(new boolean[] {rank == last, false}));
  }

  @MpiTest(ranks = 2)
  void theLeastAndTheGreatestRealsAreJavas() {
    for (int odd = 0; odd < size; odd++) {
      assertEquals(Double.NaN, world.max(rank == odd ? Double.NaN : 1));
      assertEquals(Double.NaN, world.min(rank == odd ? Double.NaN : 1));
      assertEquals(-0.0, world.min(rank == odd ? -0.0 : 0.0));
    }
  }

  @MpiTest(ranks = 2)
  void eachReductionTakesEachKindOfArray() {
    assertArrayEquals(new long[] {1L << 41}, world.sum(new long[] {1L << 40}));
    assertArrayEquals(new float[] {1}, world.sum(new float[] {0.5f}));
    assertArrayEquals(new double[] {1}, world.sum(new double[] {0.5}));
    assertArrayEquals(new int[] {0}, world.min(new int[] {rank}));
    assertArrayEquals(new float[] {0}, world.min(new float[] {rank}));
    assertArrayEquals(new double[] {0}, world.min(new double[] {rank}));
    assertArrayEquals(new int[] {1}, world.max(new int[] {rank}));
    assertArrayEquals(new long[] {1}, world.max(new long[] {rank}));
    assertArrayEquals(new float[] {1}, world.max(new float[] {rank}));
    assertArrayEquals(new boolean[] {false, true}, world.all(new boolean[] {rank == 0, true}));
    assertArrayEquals(new int[0], world.sum(new int[0]));
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void concatJoinsArraysOfAnyLengthsInOrderOfRank() {
    int[] own = IntStream.range(0, rank).map(i -> 10 * rank + i).toArray();

    assertArrayEquals(
        Arrays.copyOf(new int[] {10, 20, 21, 30, 31, 32}, size * last / 2), world.concat(own));
  }

  @MpiTest(ranks = 2)
  void concatTakesEveryKindOfArray() {
    assertArrayEquals(new byte[] {0, 1}, world.concat(new byte[] {(byte) rank}));
    assertArrayEquals(new boolean[] {true, false}, world.concat(new boolean[] {rank == 0}));
    assertArrayEquals(new char[] {'a', 'b'}, world.concat(new char[] {(char) ('a' + rank)}));
    assertArrayEquals(new short[] {0, 1}, world.concat(new short[] {(short) rank}));
    assertArrayEquals(new long[] {0, 1}, world.concat(new long[] {rank}));
    assertArrayEquals(new float[] {0, 1}, world.concat(new float[] {rank}));
    assertArrayEquals(new double[0], world.concat(new double[0]));
    assertArrayEquals(
        new String[] {"0", null, "1", null}, world.concat(new String[] {"" + rank, null}));
    assertArrayEquals(new int[][] {{0}, {1}}, world.concat(new int[][] {{rank}}));
    assertArrayEquals(
        list(2, Particle::number).toArray(), world.concat(new Particle[] {Particle.number(rank)}));
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void exchangeGivesNumbersBySenderAndThenInTheirOrder() {
    long[] own = randomLongs(rank, 50);

    long[] got = world.exchange(own, n -> Math.floorMod(n, size));

    assertArrayEquals(sentHere(50), got);
    assertArrayEquals(randomLongs(rank, 50), own);
  }

  @MpiTest(ranks = 2)
  void exchangeTakesEachKindOfNumberAndManyOfThem() {
    assertArrayEquals(
        new int[] {rank, rank + 2}, world.exchange(new int[] {2 * rank, 2 * rank + 1}, n -> n % 2));
    assertArrayEquals(new float[] {previous}, world.exchange(new float[] {rank}, x -> next));
    assertArrayEquals(
        rank == 0 ? new double[0] : new double[] {0, 1},
        world.exchange(new double[] {rank}, x -> 1));
    assertArrayEquals(
        sentHere(200_000), world.exchange(randomLongs(rank, 200_000), n -> Math.floorMod(n, size)));
    assertArrayEquals(
        sentHere(1000), world.exchange(randomLongs(rank, 1000), n -> Math.floorMod(n, size)));
    assertArrayEquals(
        new short[] {(short) previous}, world.exchange(new short[] {(short) rank}, n -> next));
    assertArrayEquals(
        new byte[] {(byte) previous}, world.exchange(new byte[] {(byte) rank}, n -> next));
    Particle[] got = world.exchange(new Particle[] {Particle.number(rank)}, it -> next);
    assertArrayEquals(new Particle[] {Particle.number(previous)}, got);
    byte[] many = new byte[5 << 20];
    new Random(0).nextBytes(many);
    int half = many.length / 2;
    assertArrayEquals(many, world.concat(Arrays.copyOfRange(many, half * rank, half * (rank + 1))));
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void aDestinationOutOfRangeThrowsOnEveryRank() {
    assertFailsFromLast(
        MPIException.class,
        "exchange: destination " + size + " of item 1 is outside the ranks 0 to " + last,
        () -> world.exchange(new int[] {0, rank + 1}, n -> n));
    assertGoesOn();
  }

  @MpiTest(ranks = 2)
  void arraysThatDoNotMatchAreRefusedOnEveryRank() {
    int[] own = rank == last ? null : new int[1];
    assertFailsFromLast(MPIException.class, "sum: the array is null", () -> world.sum(own));
    assertFailsFromLast(MPIException.class, "concat: the array is null", () -> world.concat(own));
    assertFailsFromLast(MPIException.class, "is null", () -> world.exchange(own, n -> 0));
    assertFailsFromLast(
        ArithmeticException.class,
        "zero",
        () -> world.exchange(new int[1], n -> n / (last - rank)));
    assertFailsFromLast(
        MPIException.class, "destination -1", () -> world.exchange(new int[1], n -> -rank));
    assertFails(() -> world.max(new double[rank + 1]), "max: ", "from 1 to 2 elements");
    assertFails(() -> world.concat(rank == 0 ? new int[1] : new float[1]), "other elements");
    assertFails(() -> world.concat("text"), "a String is not an array");
    assertFails(
        rank == 0 ? () -> world.sum(new int[1]) : () -> world.sum(new float[1]), "other elements");
    assertGoesOn();
  }

  @MpiTest(ranks = 2)
  void aViewIsOfItsOwnCommunicator() {
    TypedComm self = TypedComm.of(MPI.COMM_SELF);

    assertEquals(0, self.rank());
    assertEquals(1, self.size());
    assertEquals(rank + 5, self.sum(rank + 5));
    assertFails(() -> TypedComm.of(null), "of: comm is null");
  }

  private long[] sentHere(int each) {
    return IntStream.range(0, size)
        .mapToObj(from -> randomLongs(from, each))
        .flatMapToLong(Arrays::stream)
        .filter(n -> Math.floorMod(n, size) == rank)
        .toArray();
  }

  /** Among more than two ranks, rank 1 has none. */
  private long[] randomLongs(int of, int count) {
    return new Random(of).longs(of == 1 && size > 2 ? 0 : count).toArray();
  }
}
