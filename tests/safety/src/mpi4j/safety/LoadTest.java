package mpi4j.safety;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Large arrays, many threads and long runs. */
class LoadTest {
  private static Job threads(String collector, int rounds) {
    return Job.of(Loads.class, "threads", Integer.toString(rounds))
        .ranks(2)
        .checkJni(false)
        .jvmOptions("-XX:+Use" + collector + "GC", "-Xmx96m");
  }

  @Test
  void eightThreadsSendReceiveAndAllocate() {
    threads("Serial", 9).run().assertSuccess();
  }

  @Test
  void eightVirtualThreadsDoSoOnOneCarrier() {
    Job job = threads("G1", 9).jdk(Suite.jdk(25));
    Job.Result result = job.jvmOptions("-Djdk.virtualThreadScheduler.parallelism=1").run();
    assertTrue(result.assertSuccess().stdout().contains("virtual threads too"), result::toString);
  }

  @ParameterizedTest
  @Tag("stress")
  @CsvSource({
    "17, Serial", "17, Parallel", "17, G1", "17, Z",
    "25, Serial", "25, Parallel", "25, G1", "25, Z"
  })
  void eightThreadsUnderEachCollector(int release, String collector) {
    Job.Result result = threads(collector, 30).jdk(Suite.jdk(release)).run().assertSuccess();
    assertEquals(release >= 21, result.stdout().contains("virtual threads too"), result::toString);
  }

  @Test
  @Tag("stress")
  void anArrayOfMoreThanTwoGibibytesGoesThrough() throws IOException {
    long free = Loads.kibibytes("/proc/meminfo", "MemAvailable") >> 20;
    assumeTrue(free >= 15, "two ranks need 15 GiB, and " + free + " are free");
    Job job = Job.of(Loads.class, "huge").ranks(2).timeoutSeconds(300);
    job.jvmOptions("-Xms2600m", "-Xmx2600m", "-Xmn64m").run().assertSuccess();
  }

  @Test
  @Tag("stress")
  void residentMemoryStaysFlat() {
    Job job = Job.of(Loads.class, "memory").ranks(2).timeoutSeconds(300);
    Job.Result result = job.jvmOptions("-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch").run();
    System.out.print(result.assertSuccess().stdout());
  }
}
