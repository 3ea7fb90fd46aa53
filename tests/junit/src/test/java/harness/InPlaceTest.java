package harness;

import static harness.Console.assertHas;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.nio.file.Path;
import java.util.List;
import mpi4j.support.Job;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests that go wrong under a launcher. */
class InPlaceTest {
  @TempDir Path folder;

  @Test
  void everyRankReachesTheVerdictOfTheOneThatFailed() {
    Console console = new Console(folder, "Lopsided").version(Console.JUNIT_5);
    Job.Result result = console.job().ranks(2).run();
    assertEquals(1, result.status(), result::toString);
    for (int rank = 0; rank < 2; rank++) {
      assertEquals(List.of("passesAfterwards[2]"), console.names(rank, "passed"));
      assertEquals(List.of("assumesOnOne[2]"), console.names(rank, "skipped"));
      assertEquals(List.of("failsOnOne[2]"), console.names(rank, "failed"));
      assertHas(console.verdicts(rank).get("failsOnOne[2]").text(), "rank 1 of 2: the rank ==>");
    }
  }

  @Test
  void strandedRankEndsTheJob() {
    assertHas(
        abortedBy(troubles("strands")),
        "Troubles > strands() on 2 ranks failed",
        "rank 1 of 2: the rank ==> expected: <0> but was: <1>",
        "at samples.Troubles.strands(");
  }

  @Test
  void timeoutEndsTheJobWithEveryStack() {
    // On a slow machine the verdict of a deadlock could otherwise come before the timeout.
    assertHas(
        abortedBy(troubles("deadlocks").environment("MPI4J_STANDSTILL_SECONDS", "60")),
        "rank 0: Troubles > deadlocks() on 2 ranks timed out after 2 s",
        "rank 1: Troubles > deadlocks() on 2 ranks timed out after 2 s",
        "waitsInPinnedReceive(",
        "waitsInBarrier(");
  }

  private Job troubles(String method) {
    return new Console(folder).arguments("-m", "samples.Troubles#" + method).job().ranks(2);
  }

  private static String abortedBy(Job job) {
    Job.Result result = job.run();
    assertNotEquals(0, result.status(), result::toString);
    return result.stderr();
  }
}
