package mpi4j.safety;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import mpi4j.support.Job;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Random calls neither crash nor write astray. */
class FuzzTest {
  @Test
  void inAShortRun() {
    fuzz(1, 10_000);
  }

  @Test
  @Tag("stress")
  void inAMillionCalls() {
    fuzz(2, 1_000_000);
  }

  private static void fuzz(long seed, int calls) {
    Job job = Job.of(Fuzzer.class, Long.toString(seed), Integer.toString(calls)).ranks(2);
    Job.Result result = job.jvmOptions("-Xmx128m").timeoutSeconds(60 + calls / 2000).run();
    List<String> tallies =
        result.assertSuccess().stdout().lines().filter(line -> line.endsWith(" refused")).toList();
    assertEquals(2, tallies.size(), result::toString);
    long refused = Long.parseLong(tallies.get(0).split(" ")[2]);
    assertTrue(refused > calls / 10 && refused < calls * 9L / 10, "both kinds of call were made");
  }
}
