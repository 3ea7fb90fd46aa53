package mpi4j.openmpi;

import static mpi.MPI.INT;
import static mpi4j.openmpi.Fixtures.assertFails;
import static mpi4j.openmpi.Fixtures.direct;
import static mpi4j.openmpi.Fixtures.filled;
import static mpi4j.openmpi.Fixtures.ints;
import static mpi4j.openmpi.Fixtures.rank;
import static mpi4j.openmpi.Fixtures.size;
import static mpi4j.openmpi.Fixtures.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import mpi.Datatype;
import mpi.DoubleInt;
import mpi.FloatInt;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.Request;
import mpi.UserFunction;
import mpi.Win;
import mpi4j.junit.MpiTest;

/** All ranks of a collective come to the same result, or all hear that there is none. */
class AgreementTest {
  private static final int POISON = -1_000_000;

  /** Adds, and throws wherever it meets the poison. */
  private static final Op PICKY =
      new Op(
          new UserFunction() {
            @Override
            public void call(Object in, Object inOut, int count, Datatype type) {
              int[] from = (int[]) in;
              int[] into = (int[]) inOut;
              for (int i = 0; i < count; i++) {
                if (from[i] == POISON || into[i] == POISON) {
                  throw new ArithmeticException("poison");
                }
                into[i] += from[i];
              }
            }
          },
          true);

  private static void assertSpoiled(Runnable call) {
    String message = assertThrows(RuntimeException.class, call::run).getMessage();
    assertTrue(
        message.matches("poison|.*the user operation threw an exception on rank \\d"), message);
  }

  @MpiTest(ranks = {2, 3, 4})
  void aFailedUserOperationReachesEveryResultOfANonBlockingCall() {
    for (int share : ints(1, 20_000)) {
      int all = share * size();
      int[] own = filled(all, i -> rank() == 0 ? POISON : 1);
      int[] got = new int[all];
      assertSpoiled(() -> world().iAllReduce(own, got, all, INT, PICKY).waitFor());
      assertSpoiled(() -> world().iReduceScatterBlock(own, got, share, INT, PICKY).waitFor());
      int[] shares = filled(size(), any -> share);
      assertSpoiled(() -> world().iReduceScatter(own, got, shares, INT, PICKY).waitFor());
      Request scan = world().iScan(own, got, all, INT, PICKY);
      Request reduce = world().iReduce(own, new int[all], all, INT, PICKY, 1);
      if (rank() > 0) {
        assertSpoiled(scan::waitFor);
      }
      if (rank() == 1) {
        assertSpoiled(reduce::waitFor);
      }
      // Ranks without a spoiled result throw only if the function has run on them.
      for (Request request : List.of(scan, reduce)) {
        try {
          request.waitFor();
        } catch (ArithmeticException e) {
          assertEquals("poison", e.getMessage());
        }
      }
      world().iReduceScatter(filled(all, i -> i), got, shares, INT, PICKY).waitFor();
      assertArrayEquals(
          filled(share, i -> size() * (rank() * share + i)), Arrays.copyOf(got, share));
    }
  }

  @MpiTest(ranks = 4)
  void andBothGroupsOfAnIntercommunicator() {
    try (Intracomm half = world().split(rank() / 2, 0);
        Intercomm across = world().createIntercomm(half, 0, rank() < 2 ? 2 : 0, 1)) {
      int[] own = {rank() == 0 ? POISON : 1};
      assertSpoiled(() -> across.allReduce(own, new int[1], 1, INT, PICKY));
    }
  }

  @MpiTest(ranks = 3)
  void idleRanksOfAnIntercommunicatorStayInStep() {
    int root = rank() == 0 ? MPI.ROOT : rank() == 1 ? MPI.PROC_NULL : 0;
    try (Intracomm half = world().split(rank() / 2, 0);
        Intercomm across = world().createIntercomm(half, 0, rank() < 2 ? 2 : 0, 1)) {
      // The counts of the idle rank and of the others.
      for (int[] counts : new int[][] {{1, 1}, {0, 1}, {1, 0}, {0, 0}}) {
        int n = counts[rank() == 1 ? 0 : 1];
        int[] sent = {7};
        List<Function<int[], Request>> calls =
            List.of(
                got -> across.iBcast(rank() == 0 ? sent : got, n, INT, root),
                got -> across.iScatter(sent, n, INT, got, n, INT, root),
                got -> across.iGather(sent, n, INT, got, n, INT, root),
                got -> across.iReduce(sent, got, n, INT, MPI.SUM, root),
                got -> across.iReduce(sent, got, n, INT, PICKY, root));
        for (int i = 0; i < calls.size(); i++) {
          int[] got = {0};
          calls.get(i).apply(got).waitFor();
          assertEquals(rank() == (i < 2 ? 2 : 0) ? 7 * n : 0, got[0]);
          across.iAllReduce(ints(1), got, 1, INT, MPI.SUM).waitFor();
          assertEquals(across.getRemoteSize(), got[0]);
        }
      }
    }
  }

  @MpiTest(ranks = 3)
  void minAndMaxFollowJavaAtEveryIndex() {
    for (int length : ints(1, 37, 20_000)) {
      for (int odd = 0; odd < size(); odd++) {
        boolean isOdd = rank() == odd;
        assertExtreme(length, isOdd ? Double.NaN : rank(), MPI.MAX, Double.NaN);
        assertExtreme(length, isOdd ? Double.NaN : rank(), MPI.MIN, Double.NaN);
        assertExtreme(length, isOdd ? 0.0 : -0.0, MPI.MAX, 0.0);
        assertExtreme(length, isOdd ? -0.0 : 0.0, MPI.MIN, -0.0);
      }
    }
  }

  private static void assertExtreme(int length, double own, Op op, double expected) {
    double[] doubles = new double[length];
    float[] floats = new float[length];
    Arrays.fill(doubles, own);
    Arrays.fill(floats, (float) own);
    world().allReduce(doubles, length, MPI.DOUBLE, op);
    world().iAllReduce(floats, length, MPI.FLOAT, op).waitFor();
    for (int i = 0; i < length; i++) {
      assertEquals(expected, doubles[i]);
      assertEquals((float) expected, floats[i]);
    }
  }

  @MpiTest(ranks = 3)
  void minLocAndMaxLocFindTheRankWithNaN() {
    int pairs = 3000;
    for (Op op : List.of(MPI.MINLOC, MPI.MAXLOC)) {
      byte[] doubles = new byte[pairs * MPI.doubleInt.getExtent()];
      byte[] floats = new byte[pairs * MPI.floatInt.getExtent()];
      for (int i = 0; i < pairs; i++) {
        float value = i % size() == rank() ? Float.NaN : rank();
        DoubleInt.Data wide = MPI.doubleInt.getData(doubles, i);
        FloatInt.Data narrow = MPI.floatInt.getData(floats, i);
        wide.putValue(value);
        wide.putIndex(rank());
        narrow.putValue(value);
        narrow.putIndex(rank());
      }
      world().allReduce(doubles, pairs, MPI.DOUBLE_INT, op);
      world().allReduce(floats, pairs, MPI.FLOAT_INT, op);
      for (int i = 0; i < pairs; i++) {
        DoubleInt.Data wide = MPI.doubleInt.getData(doubles, i);
        FloatInt.Data narrow = MPI.floatInt.getData(floats, i);
        assertEquals(
            List.of(Double.NaN, i % size(), Float.NaN, i % size()),
            List.of(wide.getValue(), wide.getIndex(), narrow.getValue(), narrow.getIndex()));
      }
    }
  }

  @MpiTest(ranks = 1)
  void anErrorThatTheProgramReportsIsThrownUnlessItHasChosenErrorsReturn() {
    try (Intracomm comm = world().dup();
        Win window = new Win(direct(0), 1, 1, MPI.INFO_NULL, comm)) {
      assertFails(MPI.ERR_OTHER, () -> comm.callErrhandler(MPI.ERR_OTHER));
      assertFails(MPI.ERR_ARG, () -> window.callErrhandler(MPI.ERR_ARG));
      comm.setErrhandler(MPI.ERRORS_RETURN);
      window.setErrhandler(MPI.ERRORS_RETURN);
      window.callErrhandler(MPI.ERR_ARG);
      try (Intracomm child = comm.dup()) {
        child.callErrhandler(MPI.ERR_OTHER);
        child.setErrhandler(world().getErrhandler());
        assertFails(MPI.ERR_OTHER, () -> child.callErrhandler(MPI.ERR_OTHER));
      }
    }
  }
}
