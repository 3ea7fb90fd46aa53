package mpi4j.openmpi;

import static mpi.MPI.INT;
import static mpi4j.openmpi.Fixtures.assertFails;
import static mpi4j.openmpi.Fixtures.committed;
import static mpi4j.openmpi.Fixtures.filled;
import static mpi4j.openmpi.Fixtures.ints;
import static mpi4j.openmpi.Fixtures.rank;
import static mpi4j.openmpi.Fixtures.size;
import static mpi4j.openmpi.Fixtures.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;
import mpi.UserFunction;
import mpi4j.junit.MpiTest;

/** The life of a persistent collective. The suite in tests/large tries each kind. */
class PersistentCollectiveTest {
  @MpiTest(ranks = {1, 2, 3, 4})
  void ranksMayStartThemInDifferentOrders() {
    int[] ones = new int[1];
    int[] hundreds = new int[1];
    Prequest first = world().allReduceInit(ones, 1, INT, MPI.SUM);
    Prequest second = world().allReduceInit(hundreds, 1, INT, MPI.SUM);
    Prequest[] both =
        rank() % 2 == 0 ? new Prequest[] {first, second} : new Prequest[] {second, first};
    for (int round = 1; round <= 2; round++) {
      ones[0] = round;
      hundreds[0] = 100 * round;
      Prequest.startAll(both);
      Request.waitAll(both);
      assertArrayEquals(ints(round * size(), 100 * round * size()), ints(ones[0], hundreds[0]));
    }
    Arrays.stream(both).forEach(Request::free);
    assertFails(MPI.ERR_REQUEST, first::start);
  }

  @MpiTest(ranks = {1, 3})
  void itOutlivesItsCommunicatorDatatypeAndCounts() {
    Intracomm comm = world().dup();
    Datatype pair = committed(Datatype.createContiguous(2, INT));
    int[] counts = filled(size(), rank -> 1);
    int[] got = new int[2 * size()];
    Prequest request =
        comm.allGathervInit(
            ints(2 * rank(), 2 * rank() + 1), 1, pair, got, counts, filled(size(), at -> at), pair);
    comm.free();
    pair.free();
    Arrays.fill(counts, -1);
    request.start();
    request.waitFor();
    request.free();
    assertArrayEquals(filled(2 * size(), at -> at), got);
  }

  @MpiTest(ranks = {1, 3})
  void aUserOperationRunsAtEachStart() {
    UserFunction add =
        new UserFunction() {
          @Override
          public void call(Object in, Object inOut, int count, Datatype type) {
            ((int[]) inOut)[0] += ((int[]) in)[0];
          }
        };
    int[] value = new int[1];
    int[] sum = new int[1];
    Prequest request = world().scanInit(value, sum, 1, INT, new Op(add, false));
    for (value[0] = 5; value[0] <= 6; value[0]++) {
      request.start();
      request.waitFor();
      assertEquals(value[0] * (rank() + 1), sum[0]);
    }
    request.free();
  }

  @MpiTest(ranks = {1, 3})
  void badArgumentsAreRefusedWhenItIsPrepared() {
    assertFails(MPI.ERR_BUFFER, () -> world().bcastInit(new int[1], 2, INT, 0));
    assertFails(MPI.ERR_ROOT, () -> world().bcastInit(new int[1], 1, INT, size()));
    assertFails(MPI.ERR_OP, () -> world().allReduceInit(new int[1], 1, INT, MPI.MINLOC));
  }

  @MpiTest(ranks = 1)
  void freeingOneGivesBackWhatItTookOfTheLibrary() {
    int[] got = new int[1];
    for (int i = 0; i < 2100; i++) {
      Prequest request = world().allGatherInit(ints(i), 1, INT, got, 1, INT);
      request.start();
      request.waitFor();
      request.free();
      assertEquals(i, got[0]);
    }
  }
}
