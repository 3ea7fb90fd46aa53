package samples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import mpi.MPI;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.Test;

/** A test on ranks and an ordinary one, which use nothing that an old JUnit lacks. */
class Mixed {
  @MpiTest(ranks = {1, 2})
  void adds() {
    assertEquals(Talk.size(), Talk.sum(1));
  }

  @Test
  void hasNoMpi() {
    assertFalse(MPI.Initialized());
  }
}
