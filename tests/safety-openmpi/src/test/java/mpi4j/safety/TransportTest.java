package mpi4j.safety;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import mpi.MPI;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;

/** The guards and the library's thread level go by the transport, as the engine's log tells. */
class TransportTest {
  private static Job mixed() {
    Job job = Job.of(Empty.class).ranks(1).environment("MPI4J_LOG", "info");
    return job.environment("MPI4J_MIXED_JOB", "1");
  }

  private static void assertLogs(String words, Job job) {
    Job.Result result = job.run().assertSuccess();
    assertTrue(result.stderr().contains(words), result::toString);
  }

  @Test
  void onlyOb1IsGuardedAndNotForAUserWhoHasChosen() {
    assertLogs("guards: " + Suite.isOpenMpi(), mixed());
    assertLogs("guards: false", mixed().environment("OMPI_MCA_pml_ob1_max_rdma_per_request", "4"));
  }

  @Test
  void ucxIsToldThatThreadsMayCallInTurn() {
    Job job = mixed().environment("OMPI_MCA_pml", "ucx");
    job.environment("OMPI_MCA_pml_ucx_tls", "any").environment("OMPI_MCA_pml_ucx_devices", "any");
    Job.Result result = job.run();
    assumeTrue(!result.stderr().contains("No components were able"), "this Open MPI lacks UCX");
    String expected = "at THREAD_SERIALIZED; mixed job: true; guards: false";
    assertTrue(result.assertSuccess().stderr().contains(expected), result::toString);
  }

  static final class Empty {
    public static void main(String[] args) {
      MPI.Init(args);
      assertEquals(MPI.THREAD_SINGLE, MPI.queryThread());
      MPI.Finalize();
    }
  }
}
