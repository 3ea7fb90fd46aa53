package samples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import mpi.MPI;

/** What the samples say over MPI. */
final class Talk {
  private Talk() {}

  static int rank() {
    return MPI.COMM_WORLD.Rank();
  }

  static int size() {
    return MPI.COMM_WORLD.Size();
  }

  static int sum(int value) {
    int[] sum = new int[1];
    MPI.COMM_WORLD.Allreduce(new int[] {value}, 0, sum, 0, 1, MPI.INT, MPI.SUM);
    return sum[0];
  }

  /** Fails if a stray message comes first, and hangs if a stray receive takes ours. */
  static void assertQuietWorld() {
    assertNull(MPI.COMM_SELF.Iprobe(MPI.ANY_SOURCE, MPI.ANY_TAG));
    int next = (rank() + 1) % size();
    int previous = (rank() + size() - 1) % size();
    int[] got = new int[1];
    MPI.COMM_WORLD.Sendrecv(
        new int[] {1000 + rank()},
        0,
        1,
        MPI.INT,
        next,
        0,
        got,
        0,
        1,
        MPI.INT,
        previous,
        MPI.ANY_TAG);
    assertEquals(1000 + previous, got[0]);
  }
}
