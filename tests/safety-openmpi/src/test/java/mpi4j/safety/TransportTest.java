package mpi4j.safety;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import mpi.MPI;
import mpi4j.internal.Environment;
import mpi4j.support.Job;
import mpi4j.support.Library;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Tag;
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
    assertLogs("guards: " + Suite.hasPml("ob1"), mixed());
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

  /** The host gets a network card in a /sys/class of its own. */
  private static List<String> describe(String portState, boolean allowsTcp) {
    assumeTrue(Job.command("unshare", "--mount", "true").run().status() == 0, "mounts need root");
    String script =
        """
        mount --bind /sys/class/net /mnt && mount -t tmpfs none /sys/class && cd /sys/class &&
        mkdir -p net infiniband/card0/ports/1 && mount --move /mnt net &&
        echo "$0" >infiniband/card0/ports/1/state && exec "$@"
        """;
    Job job = Job.of(Describe.class).ranks(2);
    job.prefix("unshare", "--mount", "sh", "-c", script, portState);
    if (allowsTcp) {
      job.environment("OMPI_MCA_btl", "self,vader,tcp").environment("I_MPI_FABRICS", "ofi");
      job.environment("UCX_TLS", "self,sm,tcp").environment("UCX_NET_DEVICES", "lo");
    } else {
      job.environment("I_MPI_FABRICS", "shm");
    }
    return job.run().assertSuccess().stdout().lines().toList();
  }

  @Test
  void tcpBesideAnActiveRdmaDeviceDrawsAWarning() {
    assumeFalse(Suite.launcher().isEmbedded(), "the embedded MPICH never uses TCP");
    List<String> lines = describe("4: ACTIVE", true);
    String layer = Library.isOneOf(Library.INTEL) ? "libfabric" : "UCX";
    assertEquals(
        Suite.hasPml("ob1") ? "ob1 over shared memory and TCP" : layer + " over TCP", lines.get(0));
    String warning = "would use TCP, although this host has the RDMA device card0. ";
    assertTrue(lines.get(1).contains(warning), lines::toString);
  }

  @Test
  @Tag("stress")
  void noWarningForAnUnpluggedDeviceOrWithoutTcp() {
    assertEquals("null", describe("1: DOWN", true).get(1));
    List<String> lines = describe("4: ACTIVE", false);
    assertFalse(lines.get(0).contains("TCP"), lines::toString);
    assertEquals("null", lines.get(1));
  }

  static final class Describe {
    public static void main(String[] args) {
      MPI.Init(args);
      if (MPI.COMM_WORLD.getRank() == 0) {
        System.out.println(Environment.transport());
        System.out.println(Environment.tcpFallback());
      }
      MPI.Finalize();
    }
  }

  static final class Empty {
    public static void main(String[] args) {
      MPI.Init(args);
      assertEquals(MPI.THREAD_SINGLE, MPI.queryThread());
      MPI.Finalize();
    }
  }
}
