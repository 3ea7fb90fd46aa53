package mpi4j.mpijava;

import static mpi4j.mpijava.World.*;
import static org.junit.jupiter.api.Assertions.*;

import java.lang.reflect.Array;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPI;
import mpi.Op;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.Tag;

/** The predefined operations against Java's arithmetic. */
@Tag("data")
class ReductionsTest {
  /** Pinned even as bytes, long enough for vector loops, and with a remainder for each of them. */
  private static final int COUNT = 2048 + 63;

  /** In any order, sums and products of these are exact, or NaN or infinite alike. */
  private static final double[] REALS = {
    0.0, -0.0, 1, -1, 2.5, -96, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
  };

  private enum Operation {
    SUM(MPI.SUM, Long::sum, Double::sum),
    PROD(MPI.PROD, (a, b) -> a * b, (a, b) -> a * b),
    MIN(MPI.MIN, Math::min, Math::min),
    MAX(MPI.MAX, Math::max, Math::max),
    BAND(MPI.BAND, (a, b) -> a & b, null),
    BOR(MPI.BOR, (a, b) -> a | b, null),
    BXOR(MPI.BXOR, (a, b) -> a ^ b, null),
    LAND(MPI.LAND, (a, b) -> a != 0 && b != 0 ? 1 : 0, null),
    LOR(MPI.LOR, (a, b) -> a != 0 || b != 0 ? 1 : 0, null),
    LXOR(MPI.LXOR, (a, b) -> a != 0 ^ b != 0 ? 1 : 0, null);

    final Op op;
    final LongBinaryOperator onIntegers;
    final DoubleBinaryOperator onReals;

    Operation(Op op, LongBinaryOperator onIntegers, DoubleBinaryOperator onReals) {
      this.op = op;
      this.onIntegers = onIntegers;
      this.onReals = onReals;
    }

    Set<Base> bases() {
      Set<Base> bases = EnumSet.copyOf(onReals == null ? Base.INTEGERS : Base.NUMBERS);
      if (compareTo(LAND) >= 0) {
        bases.add(Base.BOOLEAN);
      }
      return bases;
    }

    /** Returns the result for the operands of the first ranks at an index. */
    Object fold(Base base, int ranks, int index) {
      return IntStream.range(0, ranks)
          .mapToObj(rank -> operand(base, rank, index))
          .reduce((a, b) -> apply(base, a, b))
          .orElseThrow();
    }

    private Object apply(Base base, Object a, Object b) {
      if (base == Base.FLOAT) {
        return (float) onReals.applyAsDouble((float) a, (float) b);
      } else if (base == Base.DOUBLE) {
        return onReals.applyAsDouble((double) a, (double) b);
      }
      long result = onIntegers.applyAsLong(widen(a), widen(b));
      return base == Base.BOOLEAN ? (Object) (result != 0) : base.narrow(result);
    }

    private static long widen(Object value) {
      if (value instanceof Boolean truth) {
        return truth ? 1 : 0;
      }
      return value instanceof Character c ? c : ((Number) value).longValue();
    }
  }

  /** Integers fill their range, so that sums overflow, and a quarter of them are zero. */
  private static Object operand(Base base, int rank, int index) {
    int choice = (int) ((long) Base.LONG.sample(rank + 100, index) >>> 40);
    return switch (base) {
      case FLOAT -> (Object) (float) REALS[choice % REALS.length];
      case DOUBLE -> (Object) REALS[choice % REALS.length];
      default -> choice % 4 == 0 ? base.narrow(0) : base.sample(rank, index);
    };
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void everyOperationOnEveryTypeHasJavasArithmetic() {
    Route.PINNED.run(route -> allreduceEverything(COUNT));
  }

  @MpiTest(ranks = 2)
  void copiedAndShortOperandsGiveTheSameResults() {
    Route.COPIED.run(route -> allreduceEverything(COUNT));
    allreduceEverything(1);
    allreduceEverything(37);
  }

  private static void allreduceEverything(int count) {
    for (Operation operation : Operation.values()) {
      for (Base base : operation.bases()) {
        Object sent = base.array(count + 1, i -> operand(base, rank(), i));
        Object result = base.guards(count + 3);
        WORLD.Allreduce(sent, 1, result, 2, count, base.type, operation.op);
        Object expected =
            base.array(
                count + 3,
                i ->
                    i < 2 || i > count + 1
                        ? base.sample(-1, i)
                        : operation.fold(base, size(), i - 1));
        assertSameData(expected, result, operation + " on " + base);
        assertSameData(base.array(count + 1, i -> operand(base, rank(), i)), sent, "sendbuf");
      }
    }
  }

  @MpiTest(ranks = 2)
  void scanReduceAndReduceScatterApplyEveryOperationToo() {
    int[] shares = {70, 131};
    for (Operation operation : Operation.values()) {
      for (Base base : operation.bases()) {
        String what = operation + " on " + base;
        Object sent = base.array(201, i -> operand(base, rank(), i));
        Object result = base.guards(201);
        WORLD.Reduce(sent, 0, result, 0, 201, base.type, operation.op, 1);
        assertSameData(
            rank() == 1 ? base.array(201, i -> operation.fold(base, 2, i)) : base.guards(201),
            result,
            what);
        WORLD.Scan(sent, 0, result, 0, 201, base.type, operation.op);
        assertSameData(base.array(201, i -> operation.fold(base, rank() + 1, i)), result, what);
        Object share = base.guards(shares[rank()]);
        WORLD.Reduce_scatter(sent, 0, share, 0, shares, base.type, operation.op);
        assertSameData(
            base.array(shares[rank()], i -> operation.fold(base, 2, 70 * rank() + i)), share, what);
      }
    }
  }

  @MpiTest(ranks = 1)
  void reduceLocalCombinesIntoItsSecondBuffer() {
    for (Operation operation : Operation.values()) {
      for (Base base : operation.bases()) {
        Object inOut = base.array(COUNT, i -> operand(base, 1, i));
        Object in = base.array(COUNT, i -> operand(base, 0, i));
        WORLD.Reduce_local(in, inOut, COUNT, base.type, operation.op);
        assertSameData(
            base.array(COUNT, i -> operation.fold(base, 2, i)), inOut, operation + " on " + base);
      }
    }
  }

  @MpiTest(ranks = 1)
  void anOperationRefusesTypesThatItDoesNotSuit() {
    for (Operation operation : Operation.values()) {
      for (Base base : EnumSet.complementOf(EnumSet.copyOf(operation.bases()))) {
        assertRefused(
            base == Base.OBJECT ? "only by a user operation" : operation + " does not apply",
            () ->
                WORLD.Allreduce(base.guards(2), 0, base.guards(2), 0, 2, base.type, operation.op));
      }
    }
    for (Op op : new Op[] {MPI.MINLOC, MPI.MAXLOC}) {
      assertRefused("pair", () -> WORLD.Allreduce(new int[2], 0, new int[2], 0, 2, MPI.INT, op));
    }
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void minlocAndMaxlocPreferTheSmallerLocationOnATie() {
    Map<Base, Datatype> pairs =
        new TreeMap<>(
            Map.of(
                Base.SHORT, MPI.SHORT2,
                Base.INT, MPI.INT2,
                Base.LONG, MPI.LONG2,
                Base.FLOAT, MPI.FLOAT2,
                Base.DOUBLE, MPI.DOUBLE2));
    pairs.forEach(
        (base, pair) -> {
          locate(base, pair, MPI.MINLOC, 1);
          locate(base, pair, MPI.MAXLOC, -1);
        });
  }

  /** Values take three levels, so that ties abound, and locations do not follow the ranks. */
  private static void locate(Base base, Datatype pair, Op op, int sign) {
    int count = 517;
    long level = base == Base.LONG ? 1L << 40 : 100;
    long[][] all = new long[size()][2 * count];
    for (int rank = 0; rank < size(); rank++) {
      for (int i = 0; i < 2 * count; i++) {
        long bits = (long) Base.LONG.sample(rank, i) >> 40;
        all[rank][i] = i % 2 == 0 ? bits % 2 * level : bits % 1000;
      }
    }
    Object expected = base.guards(2 * count + 3);
    for (int i = 0; i < 2 * count; i += 2) {
      long[] best = all[0];
      for (long[] other : all) {
        int order = sign * Long.compare(other[i], best[i]);
        best = order < 0 || order == 0 && other[i + 1] < best[i + 1] ? other : best;
      }
      Array.set(expected, i + 3, base.narrow(best[i]));
      Array.set(expected, i + 4, base.narrow(best[i + 1]));
    }
    Object sent = base.array(2 * count + 1, i -> base.narrow(i == 0 ? 0 : all[rank()][i - 1]));
    Object result = base.guards(2 * count + 3);
    WORLD.Allreduce(sent, 1, result, 3, count, pair, op);
    assertSameData(expected, result, base + " with sign " + sign);
  }

  @MpiTest(ranks = 2)
  void aNanIsLocatedAsMathMinAndMaxWouldPickIt() {
    for (Op op : new Op[] {MPI.MINLOC, MPI.MAXLOC}) {
      double[] pairs = {rank() == 0 ? Double.NaN : 1, rank(), rank() == 1 ? Double.NaN : 1, rank()};
      WORLD.Allreduce(pairs, 0, pairs, 0, 2, MPI.DOUBLE2, op);
      assertArrayEquals(new double[] {Double.NaN, 0, Double.NaN, 1}, pairs);
    }
  }

  @MpiTest(ranks = 2)
  void onPairsAndDerivedTypesAnOperationAppliesToEachElement() {
    int[] pairs = {1, 2, 3, 4};
    WORLD.Allreduce(pairs, 0, pairs, 0, 2, MPI.INT2, MPI.SUM);
    assertArrayEquals(new int[] {2, 4, 6, 8}, pairs);

    short[] column = {20_000, 1, 20_000, 1, (short) rank()};
    WORLD.Allreduce(column, 0, column, 0, 1, Datatype.Vector(3, 1, 2, MPI.SHORT), MPI.SUM);
    assertArrayEquals(new short[] {(short) 40_000, 1, (short) 40_000, 1, 1}, column);
  }

  @MpiTest(ranks = {1, 2, 3})
  void oneArrayMayBeBothBuffers() {
    for (int count : new int[] {3, 5000}) {
      int[] sums = ints(count + 1, i -> i == 0 ? 0 : size() * i + size() * last() / 2);
      int[] own = ints(count + 1, i -> i == 0 ? 0 : i + rank());
      int[] data = own.clone();
      WORLD.Allreduce(data, 1, data, 1, count, MPI.INT, MPI.SUM);
      assertArrayEquals(sums, data);

      data = own.clone();
      WORLD.Reduce(data, 1, data, 1, count, MPI.INT, MPI.SUM, last());
      assertArrayEquals(rank() == last() ? sums : own, data);

      data = own.clone();
      WORLD.Scan(data, 1, data, 1, count, MPI.INT, MPI.MIN);
      assertArrayEquals(ints(count + 1, i -> i), data);

      data = own.clone();
      int share = count / size();
      WORLD.Reduce_scatter(data, 1, data, 1, ints(size(), r -> share), MPI.INT, MPI.SUM);
      assertArrayEquals(
          ints(count + 1, i -> i == 0 || i > share ? own[i] : sums[rank() * share + i]), data);
    }
  }

  @MpiTest(ranks = {1, 4})
  void reduceScatterDealsUnevenSharesAndLeavesTheSendBuffer() {
    int[] shares = ints(size() + 2, r -> r < size() ? r : -5);
    int total = size() * last() / 2;
    int[] sent = ints(total + 2, i -> i * (rank() + 1));
    int[] share = ints(rank() + 2, i -> -1);
    WORLD.Reduce_scatter(sent, 2, rank() == 0 ? null : share, 1, shares, MPI.INT, MPI.MAX);
    int first = rank() * (rank() - 1) / 2 + 1;
    assertArrayEquals(
        ints(rank() + 2, i -> i < 1 || i > rank() ? -1 : (first + i) * size()), share);
    assertArrayEquals(ints(total + 2, i -> i * (rank() + 1)), sent);
  }
}
