package mpi4j.mpijava;

import static mpi4j.mpijava.World.WORLD;
import static mpi4j.mpijava.World.assertRefused;
import static mpi4j.mpijava.World.assertSameData;
import static mpi4j.mpijava.World.dataOf;
import static mpi4j.mpijava.World.ints;
import static mpi4j.mpijava.World.next;
import static mpi4j.mpijava.World.onThreads;
import static mpi4j.mpijava.World.previous;
import static mpi4j.mpijava.World.rank;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.util.concurrent.ExecutionException;
import mpi.Intracomm;
import mpi.MPI;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.Tag;

/** The copies that Java makes of arrays, in memory that one call after another uses. */
@Tag("data")
class StagingTest {
  /** The ints that fill a staging. */
  private static final int MOST = 1 << 20;

  @MpiTest(ranks = 2)
  void aShortMessageLeavesTheRestOfTheArrayWhateverTheLastCallLeftBehind() {
    for (Base base : Base.NUMBERS) {
      for (int count : new int[] {1, 2, 7, 191}) {
        Object array = base.guards(count + 4);
        WORLD.Bsend(base.samples(rank(), count + 3), 3, count, base.type, next(), 0);
        WORLD.Bcast(base.samples(9, count + 1), 0, count + 1, base.type, 0);
        WORLD.Recv(array, 2, count + 1, base.type, previous(), 0);
        Object expected =
            base.array(
                count + 4,
                i -> i < 2 || i >= count + 2 ? base.sample(-1, i) : base.sample(previous(), i + 1));
        assertSameData(expected, array, count + " of " + base);
      }
    }
  }

  @MpiTest(ranks = 2)
  void aMessageThatEndsInsideAnElementKeepsTheRestOfIt() {
    long[] array = {-1, -1, 0x1122334455667788L, -1};
    WORLD.Bsend(new byte[] {1, 0, 0, 0, 0, 0, 0, 0, 2, 3, 4}, 0, 11, MPI.BYTE, next(), 0);
    WORLD.Recv(array, 1, 3, MPI.LONG, previous(), 0);
    assertArrayEquals(new long[] {-1, 1, 0x1122334455040302L, -1}, array);
  }

  @MpiTest(ranks = 2)
  void aScatterOfLessThanTheRoomLeavesTheRest() {
    int[] own = {-1, -2, -3};
    WORLD.Allreduce(new int[64], 0, new int[64], 0, 64, MPI.INT, MPI.SUM);
    ((Intracomm) MPI.COMM_SELF).Scatter(new int[] {7, 8}, 0, 2, MPI.INT, own, 0, 3, MPI.INT, 0);
    assertArrayEquals(new int[] {7, 8, -3}, own);
  }

  @MpiTest(ranks = 2)
  void arraysAroundTheSizeOfAStagingArriveWhole() {
    Route.onBothPaths(
        () -> {
          for (int count : new int[] {384, 385, MOST / 2, MOST / 2 + 1, MOST, MOST + 1}) {
            int[] data = dataOf(rank(), count);
            int[] sums = new int[count];
            WORLD.Allreduce(data, 0, sums, 0, count, MPI.INT, MPI.SUM);
            assertArrayEquals(ints(count, i -> 3_000_000 + 2 * i), sums);
            WORLD.Bcast(data, 0, count, MPI.INT, 1);
            assertArrayEquals(dataOf(1, count), data);
          }
        });
  }

  @MpiTest(ranks = 2)
  void moreThreadsThanStagingsKeepTheirDataApart() throws InterruptedException, ExecutionException {
    onThreads(
        8,
        thread -> {
          int[] ball = ints(16, i -> 1000 * thread + i);
          for (int turn = 0; turn < 20; turn++) {
            if (turn % 2 == rank()) {
              WORLD.Send(ball, 0, ball.length, MPI.INT, next(), thread);
              ball = new int[ball.length];
            } else {
              WORLD.Recv(ball, 0, ball.length, MPI.INT, next(), thread);
              assertArrayEquals(ints(16, i -> 1000 * thread + i), ball);
            }
          }
        });
  }

  @MpiTest(ranks = 2)
  void aNewCommunicatorIsNotTakenForAFreedOne() {
    for (int first = 0; first < 2; first++) {
      Intracomm comm = WORLD.Split(0, rank() == first ? 0 : 1);
      int[] all = new int[2];
      comm.Gather(new int[] {10 + rank()}, 0, 1, MPI.INT, all, 0, 1, MPI.INT, 0);
      assertArrayEquals(rank() == first ? new int[] {10 + first, 11 - first} : new int[2], all);
      comm.Free();
      assertRefused("freed", () -> comm.Bcast(all, 0, 2, MPI.INT, 0));
    }
  }
}
