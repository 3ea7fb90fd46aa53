package mpi4j.openmpi;

import static mpi.MPI.BYTE;
import static mpi.MPI.DOUBLE;
import static mpi.MPI.INT;
import static mpi.MPI.SUM;
import static mpi4j.openmpi.Fixtures.assertFails;
import static mpi4j.openmpi.Fixtures.committed;
import static mpi4j.openmpi.Fixtures.filled;
import static mpi4j.openmpi.Fixtures.ints;
import static mpi4j.openmpi.Fixtures.rank;
import static mpi4j.openmpi.Fixtures.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import mpi.Comm;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Request;
import mpi.UserFunction;
import mpi4j.junit.MpiTest;

/** Predefined and user-defined operations. */
class OpTest {
  /** Appends the second operand's digits to the first's, which does not commute. */
  private static final class Append extends UserFunction {
    @Override
    public void call(Object inVec, Object inOutVec, int count, Datatype datatype)
        throws MPIException {
      for (int i = 0; i < Array.getLength(inVec); i++) {
        String digits = "" + (int) Array.getDouble(inVec, i) + (int) Array.getDouble(inOutVec, i);
        Array.setInt(inOutVec, i, Integer.parseInt(digits));
      }
    }
  }

  private static UserFunction onArrays(BiConsumer<Object, Object> body) {
    return new UserFunction() {
      @Override
      public void call(Object inVec, Object inOutVec, int count, Datatype datatype) {
        body.accept(inVec, inOutVec);
      }
    };
  }

  @MpiTest(ranks = 1)
  void predefinedOperationsCombineAsJavaDoes() {
    Map.of(
            MPI.MAX, 6, MPI.MIN, 3, SUM, 9, MPI.PROD, 18, MPI.LAND, 1, MPI.BAND, 2, MPI.LOR, 1,
            MPI.BOR, 7, MPI.LXOR, 0, MPI.BXOR, 5)
        .forEach(
            (op, expected) -> {
              int[] inOut = {3};
              Comm.reduceLocal(ints(6), inOut, 1, INT, op);
              assertEquals(expected, inOut[0]);
              assertTrue(op.isCommutative());
              assertFalse(op.isNull());
            });
    assertFails(MPI.ERR_OP, () -> Comm.reduceLocal(ints(6), ints(3), 1, INT, MPI.REPLACE));
    assertFails(MPI.ERR_OP, () -> Comm.reduceLocal(ints(6), ints(3), 1, INT, MPI.NO_OP));
    assertFails(MPI.ERR_OP, SUM::free);
  }

  @MpiTest
  void bytesAreSignedAndNarrowSumsWrap() {
    byte[] bytes = {(byte) (rank() == 0 ? -1 : 1)};
    world().allReduce(bytes, 1, BYTE, MPI.MAX);
    assertEquals(1, bytes[0]);
    short[] shorts = new short[256];
    Arrays.fill(shorts, (short) 20_000);
    world().allReduce(shorts, shorts.length, MPI.SHORT, SUM);
    assertEquals((short) 40_000, shorts[0]);
    boolean[] truths = {true, rank() == 0};
    world().allReduce(truths, 2, MPI.BOOLEAN, MPI.LAND);
    assertArrayEquals(new boolean[] {true, false}, truths);
  }

  @MpiTest(ranks = 3)
  void anOperationThatDoesNotCommuteRunsInRankOrder() {
    Op append = new Op(new Append(), false);
    assertTrue(append.isNull());
    assertFalse(append.isCommutative());
    Forms.checkInPlace(
        ints(rank() + 1, 9 - rank()),
        ints(123, 987),
        b -> world().allReduce(b, 2, INT, append),
        b -> world().iAllReduce(b, 2, INT, append),
        b -> world().iAllReduce(b, 2, INT, append));
    assertFalse(append.isNull());
    append.free();
    append.free();
    assertTrue(append.isNull());
    assertFails(MPI.ERR_OP, () -> world().allReduce(ints(1), 1, INT, append));
  }

  @MpiTest(ranks = 1)
  void theBufferFormGetsDirectViewsAndTheVeryDatatype() {
    try (Datatype triple = committed(Datatype.createContiguous(3, INT))) {
      UserFunction add =
          new UserFunction() {
            @Override
            public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype)
                throws MPIException {
              assertSame(triple, datatype);
              assertTrue(in.isDirect() && inOut.isDirect());
              assertEquals(12 * count, in.capacity());
              for (int at = 0; at < in.capacity(); at += 4) {
                inOut.putInt(at, in.getInt(at) + inOut.getInt(at));
              }
            }
          };
      int[] inOut = filled(6, i -> 10);
      Comm.reduceLocal(filled(6, i -> i), inOut, 2, triple, new Op(add, true));
      assertArrayEquals(filled(6, i -> 10 + i), inOut);
    }
  }

  @MpiTest(ranks = 1)
  void theArrayFormGetsBaseElementsDirectlyOrThroughTheDefaultBufferForm() {
    BiConsumer<Object, Object> copy =
        (in, inOut) -> System.arraycopy(in, 0, inOut, 0, Array.getLength(in));
    UserFunction throughBuffers =
        new UserFunction() {
          @Override
          public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype) {
            super.call(in, inOut, count, datatype);
          }

          @Override
          public void call(Object inVec, Object inOutVec, int count, Datatype datatype) {
            copy.accept(inVec, inOutVec);
          }
        };
    Map<Datatype, Object> samples =
        Map.of(
            BYTE,
            new byte[] {1},
            MPI.BOOLEAN,
            new boolean[] {true},
            MPI.CHAR,
            new char[] {'c'},
            MPI.SHORT,
            new short[] {2},
            INT,
            ints(3),
            MPI.LONG,
            new long[] {4},
            MPI.FLOAT,
            new float[] {5},
            MPI.DOUBLE_COMPLEX,
            new double[] {6, 7},
            MPI.INT2,
            new byte[] {1, 2, 3, 4, 5, 6, 7, 8});
    for (UserFunction function : List.of(onArrays(copy), throughBuffers)) {
      samples.forEach(
          (type, in) -> {
            Object inOut = Array.newInstance(in.getClass().getComponentType(), Array.getLength(in));
            Comm.reduceLocal(in, inOut, 1, type, new Op(function, true));
            assertArrayEquals(new Object[] {in}, new Object[] {inOut});
          });
    }
  }

  @MpiTest(ranks = 1)
  void whatTheFunctionThrowsComesOutUnchanged() {
    RuntimeException own = new IllegalStateException();
    Op throwing =
        new Op(
            onArrays(
                (in, inOut) -> {
                  throw own;
                }),
            true);
    assertSame(
        own,
        assertThrows(
            RuntimeException.class, () -> Comm.reduceLocal(ints(1), ints(2), 1, INT, throwing)));
    Op empty = new Op(new UserFunction() {}, true);
    assertThrows(
        UnsupportedOperationException.class,
        () -> Comm.reduceLocal(ints(1), ints(2), 1, INT, empty));
  }

  @MpiTest
  void oneOperationServesOtherThreadsTypesAndOverlappingReductions() {
    try (Op append = new Op(new Append(), false);
        Intracomm other = world().dup()) {
      int[] first = {rank() + 1};
      double[] second = {rank() + 3};
      long[] third = {rank() + 5};
      var elsewhere = CompletableFuture.runAsync(() -> other.allReduce(third, 1, MPI.LONG, append));
      Request.waitAll(
          new Request[] {
            world().iAllReduce(first, 1, INT, append), world().iAllReduce(second, 1, DOUBLE, append)
          });
      elsewhere.join();
      assertEquals(List.of(12, 34.0, 56L), List.of(first[0], second[0], third[0]));
    }
  }
}
