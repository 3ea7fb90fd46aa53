package mpi4j.safety;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Random calls neither crash nor write astray. */
class FuzzTest {
  private static final int PINNED_CALLS = 15_000;

  @Test
  void inAShortRun() {
    fuzz(1, 10_000);
  }

  /** The serial collector lets a rank pin only while it has a single thread. */
  @Test
  void onPinnedArraysInOptimizedCode() {
    fuzz(pinned(3), PINNED_CALLS);
  }

  @Test
  void onArraysInPinnedRegionsInOptimizedCode() {
    fuzz(pinned(4).jdk(Suite.jdk(25)).jvmOptions("-XX:+UseG1GC"), PINNED_CALLS);
  }

  @Test
  @Tag("stress")
  void inAMillionCalls() {
    fuzz(2, 1_000_000);
  }

  private static void fuzz(long seed, int calls) {
    fuzz(Job.of(Fuzzer.class, Long.toString(seed), Integer.toString(calls)), calls);
  }

  /** Under -Xcheck:jni the JVM would hand out copies of the arrays. */
  private static Job pinned(long seed) {
    return Job.of(Fuzzer.class, Long.toString(seed), Integer.toString(PINNED_CALLS), "pinned")
        .checkJni(false)
        .jvmOptions("-XX:TieredStopAtLevel=4", "-XX:CompileThresholdScaling=0.2");
  }

  private static void fuzz(Job job, int calls) {
    Job.Result result = job.ranks(2).jvmOptions("-Xmx128m").timeoutSeconds(60 + calls / 2000).run();
    System.out.print(result.stdout());
    List<String> tallies =
        result.assertSuccess().stdout().lines().filter(line -> line.endsWith(" refused")).toList();
    assertEquals(2, tallies.size(), result::toString);
    long refused = Long.parseLong(tallies.get(0).split(" ")[2]);
    assertTrue(refused > calls / 10 && refused < calls * 9L / 10, "both kinds of call were made");
  }
}
