package harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import mpi.MPI;
import mpi4j.internal.Pinning;
import mpi4j.junit.MpiTest;
import mpi4j.support.Suite;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a test finds on its ranks, when Gradle runs it. */
class RanksTest {
  private static final int SIZE = MPI.COMM_WORLD.Size();
  private final int rank = MPI.COMM_WORLD.Rank();

  @ParameterizedTest
  @ValueSource(ints = {1, 10})
  @MpiTest(ranks = {1, 2})
  void initializersAndArgumentsReachEveryRank(int factor) {
    int[] sum = new int[1];
    MPI.COMM_WORLD.Allreduce(new int[] {factor * (rank + 1)}, 0, sum, 0, 1, MPI.INT, MPI.SUM);
    assertEquals(factor * SIZE * (SIZE + 1) / 2, sum[0]);
  }

  @MpiTest
  void isToldThatAllRanksRunMpi4j() {
    assertEquals("0", System.getenv("MPI4J_MIXED_JOB"));
    assertEquals(
        Suite.isOpenMpi() ? "00" : null, System.getenv("OMPI_MCA_pml_ob1_max_rdma_per_request"));
  }

  @MpiTest
  void runsOnTheThreadThatCalledInitAndMayPin() {
    assertTrue(MPI.isMainThread());
    assertTrue(Pinning.isSafe());
  }
}
