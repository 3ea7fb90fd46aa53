package harness;

import static harness.Console.assertHas;
import static harness.Console.count;
import static org.junit.jupiter.api.Assertions.assertEquals;

import harness.Console.Verdict;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import mpi4j.support.Job;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One run of tests that go wrong on ranks that we start. */
class RecoveryTest {
  private static Job.Result result;
  private static Console console;
  private static Map<String, Verdict> verdicts;

  @BeforeAll
  static void run(@TempDir Path folder) {
    console = new Console(folder, "BrokenSetUp", "Troubles");
    console.arguments("-m", "samples.Lopsided#assumesOnOne");
    // On a slow machine the verdict of a deadlock could otherwise come before the timeout.
    result = console.job().environment("MPI4J_STANDSTILL_SECONDS", "60").run();
    verdicts = console.verdicts(0);
  }

  private static String failure(String name) {
    assertEquals("failed", verdicts.get(name).kind(), result::toString);
    return verdicts.get(name).text();
  }

  /** The sample's own timeout is far past the time limit of the job. */
  @Test
  void failureDoesNotWaitForStrandedRanks() {
    assertHas(
        failure("strands[2]"),
        "rank 1 of 2: the rank ==> expected: <0> but was: <1>",
        "at samples.Troubles.strands(Troubles.java:");
  }

  @Test
  void failedSetUpDoesNotWaitForItsCleanUp() {
    assertHas(failure("neverRuns[2]"), "rank 1 of 2: the set-up", "samples.BrokenSetUp.setUp(");
  }

  @Test
  void deadlockShowsWhereEachRankWaits() {
    String[] parts = failure("deadlocks[2]").split("\nrank \\d of 2:");
    assertHas(parts[0], "timed out after 2 s");
    assertHas(parts[1], "mpi.Comm.Recv(", "waitsInPinnedReceive(");
    assertHas(parts[2], "mpi.Intracomm.Barrier(", "waitsInBarrier(");
  }

  @Test
  void crashShowsWhatTheRankPrinted() {
    assertHas(failure("crashes[2]"), "rank 1 of 2 ended during the test", "[rank 1] my last words");
  }

  @Test
  void exceptionsOfAllRanksKeepTheirTypesAndCauses() {
    assertHas(
        failure("throwsAfterSending[2][1]"),
        "rank 0 of 2: java.lang.IllegalStateException: thrown by 0",
        "rank 1 of 2: java.lang.IllegalStateException: thrown by 1",
        "java.io.IOException: the cause");
  }

  @Test
  void assumptionOfOneRankSkipsTheTest() {
    assertEquals("skipped", verdicts.get("assumesOnOne[2]").kind());
    assertHas(
        verdicts.get("assumesOnOne[2]").text(), "rank 1 of 2: Assumption failed: only the first");
  }

  @Test
  void annotationWithoutRanksFails() {
    assertHas(failure("hasNoRanks[0]"), "one or more numbers of ranks");
  }

  @Test
  void laterTestsNoticeNothing() {
    assertEquals(
        List.of("comesLast[2]", "leavesThreadInReceive[2]", "throwsAfterSending[2][2]"),
        console.names(0, "passed"),
        result::toString);
    assertEquals(1, result.status());
  }

  /** They are those that threw, those that left a thread behind, and the last. */
  @Test
  void ranksThatStillAnswerRunAfterAll() {
    assertEquals(3, count(result.stdout(), "[rank 1] troubles cleaned up"), result::toString);
  }
}
