package samples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import mpi.MPI;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Its set-up fails on one rank, whose clean-up then waits for the other. */
class BrokenSetUp {
  @BeforeAll
  static void setUp() {
    assertEquals(0, Talk.rank(), "the set-up");
  }

  @AfterAll
  static void cleanUp() {
    MPI.COMM_WORLD.Barrier();
  }

  @MpiTest(timeoutSeconds = 600)
  void neverRuns() {
    fail("it ran");
  }
}
