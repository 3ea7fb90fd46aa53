package mpi4j.openmpi;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;

/** Virtual threads on JDK 25 that share one carrier, as they do on a rank bound to a core. */
class VirtualThreadTest {
  @Test
  void manyWaitInPointToPointCallsWhileAnotherSends() {
    assertPasses("messages");
  }

  @Test
  void thoseWhoseWaitsCannotSleepLetANewOneRun() {
    assertPasses("restless");
  }

  @Test
  void oneInACollectiveOrAFenceLetsTheOneRunThatItWaitsFor() {
    assertPasses("collectives");
  }

  @Test
  void sendRecvWaitsForItsSendToo() {
    assertPasses("edge");
  }

  @Test
  void putsAndReductionsGiveTheRightResults() {
    assertPasses("results");
  }

  private static void assertPasses(String scenario) {
    Job job = Job.of(VirtualThreads.class, scenario).ranks(2).jdk(Suite.jdk(25));
    Job.Result result = job.jvmOptions("-Djdk.virtualThreadScheduler.parallelism=1").run();
    assertEquals(
        List.of("passed", "passed"), result.assertSuccess().sortedLines(), result::toString);
  }
}
