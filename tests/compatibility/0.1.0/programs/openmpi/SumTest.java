import static org.junit.jupiter.api.Assertions.assertEquals;

import mpi.MPI;
import mpi4j.junit.MpiTest;

class SumTest {
  @MpiTest(
      ranks = {1, 4},
      timeoutSeconds = 30)
  void sumsRanks() {
    int size = MPI.COMM_WORLD.getSize();
    int[] sum = {MPI.COMM_WORLD.getRank()};
    MPI.COMM_WORLD.allReduce(sum, 1, MPI.INT, MPI.SUM);
    assertEquals(size * (size - 1) / 2, sum[0]);
  }
}
