package samples;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import mpi.MPI;
import mpi.MPIException;
import mpi4j.internal.Pinning;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.DisplayNameGeneration;
import org.junit.jupiter.api.DisplayNameGenerator;

/** Needs properties that are set only once JUnit's JVM is running, as Surefire sets them. */
@DisplayNameGeneration(LateProperties.Setter.class)
class LateProperties {
  /** JUnit makes one as it finds the tests, which on a rank is after Init. */
  static final class Setter extends DisplayNameGenerator.Standard {
    Setter() {
      System.setProperty("mpi4j.pin", "false");
      System.setProperty("mpi4j.check", "true");
    }
  }

  @MpiTest
  void doesNotPin() {
    assertFalse(Pinning.isSafe());
  }

  @MpiTest
  void checksCollectives() {
    assertThrows(
        MPIException.class, () -> MPI.COMM_WORLD.Bcast(new int[1], 0, 1, MPI.INT, Talk.rank()));
  }
}
