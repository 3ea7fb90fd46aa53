package samples;

import static org.junit.jupiter.api.Assertions.assertEquals;

import mpi.MPI;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.RepeatedTest;

/** Open MPI's API. */
class OtherApi {
  @RepeatedTest(2)
  @MpiTest
  void startsSumsAndEnds() {
    MPI.Init(new String[0]);
    int[] sum = {MPI.COMM_WORLD.getRank() + 1};
    MPI.COMM_WORLD.allReduce(sum, 1, MPI.INT, MPI.SUM);
    assertEquals(3, sum[0]);
    MPI.Finalize();
  }
}
