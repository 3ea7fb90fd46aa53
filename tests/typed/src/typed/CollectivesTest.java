package typed;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.function.BinaryOperator;
import mpi.MPIException;
import mpi4j.junit.MpiTest;

/** The collectives on values. */
class CollectivesTest extends Base {
  private sealed interface Shape {}

  private record Circle(double radius) implements Shape {}

  private record Square(int side) implements Shape {}

  /** A rank that is strict cannot make one of a negative number. */
  private record Fussy(int number) {
    static boolean isStrict;

    Fussy {
      if (isStrict && number < 0) {
        throw new IllegalArgumentException("a negative number");
      }
    }
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void theRootsValuesAreBroadcastAndScattered() {
    Particle own = rank == last ? Particle.number(7) : null;
    List<Particle> each = rank == last ? list(size, Particle::number) : null;

    assertEquals(Particle.number(7), world.broadcast(own, last));
    assertEquals(Particle.number(rank), world.scatter(each, last));
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void valuesAreGatheredInOrderOfRank() {
    assertEquals(
        list(rank == last ? size : 0, Particle::number), world.gather(Particle.number(rank), last));
    assertEquals(list(size, "x"::repeat), world.allGather("x".repeat(rank)));
    assertEquals(
        list(size, from -> from + ">" + rank), world.allToAll(list(size, to -> rank + ">" + to)));
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void reductionsCombineInOrderOfRankAndLeaveTheCallersValue() {
    BinaryOperator<List<Integer>> append =
        (left, right) -> {
          left.addAll(right);
          right.clear();
          return left;
        };
    List<Integer> own = new ArrayList<>(List.of(rank));

    assertEquals(list(size, i -> i), world.allReduce(own, append));
    assertEquals(list(rank + 1, i -> i), world.scan(own, append));
    assertEquals(rank == last ? list(size, i -> i) : null, world.reduce(own, append, last));
    assertEquals(List.of(rank), own);
  }

  @MpiTest(ranks = 2)
  void valuesOfMegabytesNeedNoCounts() {
    long[] many = new Random(0).longs(200_000).toArray();

    assertArrayEquals(many, world.broadcast(rank == 0 ? many : null, 0));
    assertArrayEquals(many, world.scatter(List.of(many, many), 1));
    assertArrayEquals(
        list(rank == 0 ? 2 : 0, i -> many).toArray(), world.gather(many, 0).toArray());
  }

  @MpiTest(ranks = 4)
  void aReductionGoesOverATree() {
    assertEquals("((0 1) (2 3))", world.allReduce("" + rank, (a, b) -> "(" + a + " " + b + ")"));
  }

  @MpiTest(ranks = 2)
  void recordsAndNullsAreReducedToo() {
    assertEquals(
        new Square(3),
        world.allReduce(new Square(rank + 1), (a, b) -> new Square(a.side + b.side)));
    assertEquals("b", world.allReduce(rank == 0 ? null : "b", (a, b) -> a == null ? b : a));
    assertNull(world.allReduce("a", (a, b) -> null));
    assertNull(world.broadcast(rank == 0 ? null : "ignored", 0));
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void exchangeGivesItemsBySenderAndThenInTheirOrder() {
    List<Particle> all = list(20 * size, Particle::number);
    List<Particle> own = all.subList(20 * rank, 20 * rank + 20);
    int[] asked = {0};

    List<Particle> got =
        world.exchange(
            own,
            particle -> {
              asked[0]++;
              return (int) particle.at().x() % size;
            });

    assertEquals(all.stream().filter(it -> (int) it.at().x() % size == rank).toList(), got);
    assertEquals(20, asked[0]);
  }

  @MpiTest(ranks = 2)
  void exchangeTakesAnyCollectionOfAnyValues() {
    List<Shape> shapes = List.of(new Circle(rank), new Square(rank), new Circle(5));
    List<int[]> rows = List.of(new int[] {rank});

    assertEquals(
        List.of("b" + previous, "a" + previous),
        world.exchange(new LinkedHashSet<>(List.of("b" + rank, "a" + rank)), it -> next));
    assertEquals(
        List.of(new Circle(previous), new Square(previous), new Circle(5)),
        world.exchange(shapes, it -> next));
    assertEquals(
        Arrays.asList((Object) null), world.exchange(Arrays.asList((Object) null), it -> next));
    assertArrayEquals(new int[][] {{previous}}, world.exchange(rows, it -> next).toArray());
    assertEquals(List.of(), world.exchange(List.<Particle>of(), it -> 0));
    List<Particle> onlyOnZero = list(rank == 0 ? 20_000 : 0, Particle::number);
    assertEquals(
        list(rank == 1 ? 20_000 : 0, Particle::number), world.exchange(onlyOnZero, it -> 1));
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void aValueThatCannotBeSentThrowsOnEveryRank() {
    Object own = rank == last ? new Object() : "fine";

    assertFailsFromLast(MPIException.class, "gather: cannot serialize", () -> world.gather(own, 0));
    assertGoesOn();
  }

  @MpiTest(ranks = {2, 3, 4})
  void aLambdaThatThrowsDoesSoOnEveryRank() {
    RuntimeException mine = new IllegalStateException("no sum");
    BinaryOperator<Integer> add =
        (a, b) -> {
          if (rank == last) {
            throw mine;
          }
          return a + b;
        };

    assertFailsFromLast(IllegalStateException.class, "no sum", () -> world.scan(1, add));
    assertFailsFromLast(
        IllegalStateException.class,
        "no sum",
        () -> world.exchange(List.of(0), it -> add.apply(0, 0)));
    assertGoesOn();
  }

  @MpiTest(ranks = 2)
  void everyCollectiveFailsOnAllRanksTogether() {
    Object own = rank == last ? new Object() : "fine";
    List<Object> each = List.of(own, own);
    Class<MPIException> ours = MPIException.class;
    String reason = "NotSerializable";

    assertFailsFromLast(ours, reason, () -> world.broadcast(own, last));
    assertFailsFromLast(ours, reason, () -> world.scatter(each, last));
    assertFailsFromLast(ours, reason, () -> world.allGather(own));
    assertFailsFromLast(ours, reason, () -> world.allToAll(each));
    assertFailsFromLast(ours, reason, () -> world.allReduce(own, (a, b) -> a));
    assertFailsFromLast(ours, reason, () -> world.reduce(own, (a, b) -> a, 0));
    assertFailsFromLast(ours, reason, () -> world.scan(own, (a, b) -> a));
    assertFailsFromLast(ours, reason, () -> world.concat(new Object[] {own}));
    assertFailsFromLast(ours, reason, () -> world.exchange(each, it -> 0));
    assertFailsFromLast(
        ours, "values has 1 entries, but 2 ranks", () -> world.scatter(List.of(1), last));
    assertFailsFromLast(ours, "values has 3 entries", () -> world.allToAll(list(2 + rank, i -> i)));
    assertFailsFromLast(ours, "values is null", () -> world.scatter(null, last));
    assertFailsFromLast(
        ours, "destination 2 of item 0", () -> world.exchange(List.of(1), it -> 2 * rank));
    assertFailsFromLast(
        ours, "op is null", () -> world.allReduce(1, rank == last ? null : Integer::sum));
    assertFailsFromLast(
        ArithmeticException.class, "zero", () -> world.reduce(0, (a, b) -> a / b, last));
    assertFails(() -> world.broadcast(1, 2), "broadcast: root 2 is outside the ranks 0 to 1");
    assertGoesOn();
  }

  @MpiTest(ranks = 2)
  void aConstructorThatRefusesWhatArrivesThrowsOnEveryRank() {
    Fussy own = new Fussy(rank - 1);
    Fussy.isStrict = rank == last;
    try {
      assertFailsFromLast(MPIException.class, "a negative number", () -> world.broadcast(own, 0));
      assertFailsFromLast(
          MPIException.class, "a negative number", () -> world.exchange(List.of(own), it -> last));
    } finally {
      Fussy.isStrict = false;
    }
    assertSame(own, world.exchange(List.of(own), it -> rank).get(0));
  }

  @MpiTest(ranks = 2)
  void ranksWhoseRecordClassesDifferAllThrow() {
    Object own = rank == 0 ? new Circle(1) : new Vector(1, 2, 3);

    assertFails(
        () -> world.allGather(own), "record classes differ", "Circle(double radius)", "Vector(");
    assertFails(() -> world.broadcast(own, 0), "record classes differ");
    assertFails(() -> world.exchange(List.of(own), it -> next), "record classes differ");
    assertFails(
        () -> world.concat(rank == 0 ? new Circle[] {new Circle(1)} : new Vector[0]),
        "record classes differ");
    assertEquals(
        List.of(new Circle(1), new Square(1)),
        world.allGather(rank == 0 ? new Circle(1) : new Square(1)));
  }

  @MpiTest(ranks = 3)
  void recordsOfTwoClassesAreRefusedByARankThatGivesNone() {
    List<Object> own =
        world.rank() == 2
            ? List.of()
            : List.of(world.rank() == 0 ? new Circle(1) : new Vector(1, 2, 3));

    assertFails(() -> world.exchange(own, item -> 2), "record classes differ");
  }
}
