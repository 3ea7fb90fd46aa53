package samples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import mpi.MPI;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Tests in which one rank stops early, and no other waits for it. */
@TestMethodOrder(MethodOrderer.MethodName.class)
class Lopsided {
  @Test
  void ordinaryTestEndsMpi() {
    MPI.Init(new String[0]);
    MPI.Finalize();
  }

  @MpiTest
  void assumesOnOne() {
    assumeTrue(Talk.rank() == 0, "only the first");
  }

  @MpiTest
  void failsOnOne() {
    MPI.COMM_WORLD.Send(new int[1], 0, 1, MPI.INT, 1 - Talk.rank(), 0);
    assertEquals(0, Talk.rank(), "the rank");
  }

  @MpiTest(timeoutSeconds = 20)
  void passesAfterwards() {
    Talk.assertQuietWorld();
  }
}
