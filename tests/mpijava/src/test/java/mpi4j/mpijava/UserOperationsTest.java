package mpi4j.mpijava;

import static mpi4j.mpijava.World.*;
import static org.junit.jupiter.api.Assertions.*;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.User_function;
import mpi4j.junit.MpiTest;

/** Reductions by a {@link User_function}. */
class UserOperationsTest {
  interface Function<A> {
    void apply(A in, A inOut, int offset, int count);
  }

  /** Writes the digits of the operands side by side, so that the result shows their order. */
  private static final Op APPEND =
      UserOperationsTest.<int[]>op(
          false,
          (in, inOut, offset, count) -> {
            for (int i = offset; i < offset + count; i++) {
              inOut[i] = Integer.parseInt("" + in[i] + inOut[i]);
            }
          });

  /** The same on objects, which it changes as such functions do. */
  private static final Op JOIN =
      UserOperationsTest.<StringBuilder[]>op(
          false,
          (in, inOut, offset, count) ->
              IntStream.range(offset, offset + count).forEach(i -> inOut[i].insert(0, in[i])));

  static <A> Op op(boolean commutes, Function<A> function) {
    return new Op(
        new User_function() {
          @Override
          @SuppressWarnings("unchecked")
          public void Call(
              Object in, int inOffset, Object inOut, int inOutOffset, int count, Datatype type)
              throws MPIException {
            assertEquals(inOffset, inOutOffset);
            function.apply((A) in, (A) inOut, inOffset, count);
          }
        },
        commutes);
  }

  @MpiTest(ranks = 2)
  void aFunctionMayPackWithATypeThatTheLibraryHasNotSeen() {
    Datatype evens = Datatype.Vector(2, 1, 2, MPI.INT);
    evens.Commit();
    Op sumOfEvens =
        UserOperationsTest.<int[]>op(
            true,
            (in, inOut, offset, count) -> {
              byte[] packed = new byte[2 * Integer.BYTES];
              int[] pair = new int[2];
              WORLD.Pack(in, offset, 1, evens, packed, 0);
              WORLD.Unpack(packed, 0, pair, 0, 2, MPI.INT);
              inOut[offset] += pair[0];
              inOut[offset + 2] += pair[1];
            });
    int[] sums = new int[3];
    WORLD.Allreduce(new int[] {rank() + 1, 0, 10}, 0, sums, 0, 3, MPI.INT, sumOfEvens);
    assertArrayEquals(new int[] {3, 0, 20}, sums);
  }

  private static int digit(int rank, int index) {
    return 1 + (rank + index) % 9;
  }

  private static int digits(int ranks, int index) {
    return IntStream.range(0, ranks).reduce(0, (sum, rank) -> 10 * sum + digit(rank, index));
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void anOperationThatDoesNotCommuteSeesTheRanksInOrder() {
    int count = 2 * size();
    int[] sent = ints(count, i -> digit(rank(), i));
    int[] all = ints(count, i -> digits(size(), i));
    int[] result = new int[count];
    for (int root : new int[] {0, last()}) {
      WORLD.Reduce(sent, 0, rank() == root ? result : null, 0, count, MPI.INT, APPEND, root);
      assertArrayEquals(rank() == root ? all : new int[count], result);
      Arrays.fill(result, 0);
    }
    WORLD.Allreduce(sent, 0, result, 0, count, MPI.INT, APPEND);
    assertArrayEquals(all, result);
    WORLD.Scan(sent, 0, result, 0, count, MPI.INT, APPEND);
    assertArrayEquals(ints(count, i -> digits(rank() + 1, i)), result);
    int[] share = new int[3];
    WORLD.Reduce_scatter(sent, 0, share, 1, ints(size(), r -> 2), MPI.INT, APPEND);
    assertArrayEquals(new int[] {0, all[2 * rank()], all[2 * rank() + 1]}, share);
    assertArrayEquals(ints(count, i -> digit(rank(), i)), sent);
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void objectsAreCombinedInOrderAndInCopies() {
    int count = 2 * size();
    StringBuilder[] sent = new StringBuilder[count + 1];
    Arrays.setAll(sent, i -> i == 0 ? null : new StringBuilder().append(digit(rank(), i - 1)));
    String before = text(sent);
    StringBuilder[] result = new StringBuilder[count];
    WORLD.Reduce(sent, 1, rank() == last() ? result : null, 0, count, MPI.OBJECT, JOIN, last());
    assertEquals(rank() == last() ? joined(size(), 0, count) : "", text(result));
    WORLD.Allreduce(sent, 1, result, 0, count, MPI.OBJECT, JOIN);
    assertEquals(joined(size(), 0, count), text(result));
    WORLD.Scan(sent, 1, result, 0, count, MPI.OBJECT, JOIN);
    assertEquals(joined(rank() + 1, 0, count), text(result));
    StringBuilder[] share = new StringBuilder[3];
    WORLD.Reduce_scatter(sent, 1, share, 1, ints(size(), r -> 2), MPI.OBJECT, JOIN);
    assertEquals(joined(size(), 2 * rank(), 2), text(share));
    assertNull(share[0]);
    assertEquals(before, text(sent));

    WORLD.Allreduce(sent, 1, sent, 1, count, MPI.OBJECT, JOIN);
    assertEquals(joined(size(), 0, count), text(sent));
  }

  private static String text(StringBuilder[] parts) {
    return Arrays.stream(parts).filter(part -> part != null).collect(Collectors.joining(" "));
  }

  private static String joined(int ranks, int first, int count) {
    return IntStream.range(first, first + count)
        .mapToObj(i -> "" + digits(ranks, i))
        .collect(Collectors.joining(" "));
  }

  @MpiTest(ranks = 1)
  void reduceLocalPutsItsFirstBufferOnTheLeft() {
    int[] numbers = {3, 4};
    WORLD.Reduce_local(new int[] {1, 2}, numbers, 2, MPI.INT, APPEND);
    assertArrayEquals(new int[] {13, 24}, numbers);
    StringBuilder[] words = {new StringBuilder("b")};
    WORLD.Reduce_local(new StringBuilder[] {new StringBuilder("a")}, words, 1, MPI.OBJECT, JOIN);
    assertEquals("ab", text(words));
  }

  @MpiTest(ranks = 2)
  void theFunctionGetsArraysOfTheCallersClassAndTheCallersDatatypeAtOffsetZero() {
    for (Base base : Base.values()) {
      Datatype type = Datatype.Vector(2, 1, 2, base.type);
      Object data = base.samples(rank(), 7);
      User_function keepsFirst =
          new User_function() {
            @Override
            public void Call(
                Object in, int inOffset, Object inOut, int inOutOffset, int count, Datatype given) {
              assertSame(type, given);
              assertEquals(List.of(0, 0, 2), List.of(inOffset, inOutOffset, count));
              assertSame(data.getClass(), in.getClass());
              assertSame(data.getClass(), inOut.getClass());
              IntStream.of(0, 2, 3, 5).forEach(i -> Array.set(inOut, i, Array.get(in, i)));
            }
          };
      WORLD.Allreduce(data, 1, data, 1, 2, type, new Op(keepsFirst, false));
      assertSameData(
          base.array(7, i -> base.sample(i % 3 == 2 || i == 0 ? rank() : 0, i)), data, base.name());
    }
  }

  @MpiTest(ranks = {2, 4})
  void theFunctionSeesWholeBuffersAsInTheOriginalLibraries() {
    for (int count : new int[] {8, 3000, LARGE}) {
      // The array is one value: a score, and then the data that go with it.
      Op best =
          UserOperationsTest.<int[]>op(
              true,
              (in, inOut, offset, items) -> {
                assertEquals(count, items);
                if (in[0] > inOut[0]) {
                  System.arraycopy(in, 0, inOut, 0, count);
                }
              });
      int[] result = new int[count];
      WORLD.Allreduce(dataOf(rank(), count), 0, result, 0, count, MPI.INT, best);
      assertArrayEquals(dataOf(last(), count), result);
      Arrays.fill(result, 0);
      WORLD.Reduce(dataOf(rank(), count), 0, result, 0, count, MPI.INT, best, 0);
      assertArrayEquals(rank() == 0 ? dataOf(last(), count) : new int[count], result);
    }
  }

  @MpiTest(ranks = 2)
  void rowsAndDerivedTypesOfObjectsCanBeReduced() {
    Op add =
        UserOperationsTest.<int[][]>op(
            true,
            (in, inOut, offset, count) -> IntStream.of(0, 2).forEach(i -> inOut[i][0] += in[i][0]));
    int[][] rows = {{1}, {2}, {3 + rank()}};
    int[][] sums = new int[3][];
    WORLD.Allreduce(rows, 0, sums, 0, 1, Datatype.Vector(2, 1, 2, MPI.OBJECT), add);
    assertArrayEquals(new int[][] {{2}, null, {7}}, sums);
    assertArrayEquals(new int[][] {{1}, {2}, {3 + rank()}}, rows);
  }

  @MpiTest(ranks = {2, 3})
  void anExceptionInTheFunctionReachesItsCallerAndNoRankGoesOnWithABadResult() {
    for (Base base : List.of(Base.INT, Base.OBJECT)) {
      List<RuntimeException> thrown = new ArrayList<>();
      Op failing =
          op(
              true,
              (in, inOut, offset, count) -> {
                thrown.add(new ArithmeticException("in the function"));
                throw thrown.get(0);
              });
      RuntimeException error =
          assertThrows(
              RuntimeException.class,
              () -> WORLD.Allreduce(base.guards(2), 0, base.guards(2), 0, 2, base.type, failing));
      if (thrown.isEmpty()) {
        assertInstanceOf(MPIException.class, error);
      } else {
        assertSame(thrown.get(0), error);
      }
    }
    int[] result = {digit(rank(), 0)};
    WORLD.Allreduce(result, 0, result, 0, 1, MPI.INT, APPEND);
    assertEquals(digits(size(), 0), result[0]);
  }

  @MpiTest(ranks = 2)
  void threadsReduceAtOnceEachWithItsOwnFunction() throws Exception {
    Intracomm[] comms = {(Intracomm) WORLD.clone(), (Intracomm) WORLD.clone()};
    onThreads(
        2,
        thread -> {
          Op op =
              UserOperationsTest.<int[]>op(
                  true, (in, inOut, offset, count) -> inOut[0] += in[0] + 100 * thread);
          for (int round = 0; round < 10; round++) {
            int[] value = {round};
            comms[thread].Allreduce(value, 0, value, 0, 1, MPI.INT, op);
            assertEquals(2 * round + 100 * thread, value[0]);
          }
          comms[thread].Free();
        });
  }

  @MpiTest(ranks = 2)
  @SuppressWarnings({"deprecation", "removal"})
  void freeAndFinalizeMayBeCalledByHandAndRepeatedly() {
    for (Op op : new Op[] {APPEND, APPEND, MPI.SUM}) {
      op.free();
      op.finalize();
    }
    int[] value = {2};
    WORLD.Allreduce(value, 0, value, 0, 1, MPI.INT, MPI.SUM);
    WORLD.Allreduce(value, 0, value, 0, 1, MPI.INT, APPEND);
    assertEquals(44, value[0]);
  }
}
