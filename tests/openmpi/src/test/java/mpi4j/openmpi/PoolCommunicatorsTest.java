package mpi4j.openmpi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.NotSerializableException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi4j.junit.MpiTest;
import mpi4j.pool.MpiExecutor;

/** Pools on other communicators than the world. */
class PoolCommunicatorsTest {
  private final int rank = MPI.COMM_WORLD.getRank();

  @MpiTest(ranks = 4)
  void eachHalfRunsItsOwnPoolAlsoIfItsErrorsAreFatal() {
    List<Integer> workers = new ArrayList<>();
    try (Intracomm half = MPI.COMM_WORLD.split(rank % 2, -rank)) {
      half.setErrhandler(MPI.ERRORS_ARE_FATAL);
      MpiExecutor.run(
          half,
          pool -> {
            Exception thrown =
                assertThrows(CompletionException.class, pool.supply(Object::new)::join);
            assertInstanceOf(NotSerializableException.class, thrown.getCause());
            assertEquals(1, MpiExecutor.rankOf(thrown));
            workers.add(pool.supply(() -> MPI.COMM_WORLD.getRank()).join());
          });
    }
    assertEquals(rank >= 2 ? List.of(rank - 2) : List.of(), workers);
  }

  @MpiTest
  void anIntercommunicatorIsRefused() {
    try (Intercomm both = MPI.COMM_WORLD.createIntercomm(MPI.COMM_SELF, 0, 1 - rank, 5)) {
      Exception thrown = assertThrows(MPIException.class, () -> MpiExecutor.run(both, pool -> {}));
      assertTrue(
          thrown.getMessage().endsWith("run: a pool needs an intracommunicator: merge it first"));
    }
  }
}
