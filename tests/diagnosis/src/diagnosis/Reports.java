package diagnosis;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import mpi4j.support.Job;
import mpi4j.support.Suite;

/** Judges what a job has printed, and how it has ended. */
final class Reports {
  private Reports() {}

  /** Runs the job, and asserts that all goes as the program's annotation says. */
  static void assertRuns(Case expected, Job job) throws InterruptedException {
    try (Job.Running running = job.start()) {
      boolean hangs = expected.program().is() == Outcome.SUSPICION;
      assertOutcome(
          expected, hangs ? killAfter(Outcome.SUSPICION.headline, running) : running.await());
    }
  }

  /** Waits for a headline, asserts that the job goes on nevertheless, and kills it. */
  static Job.Result killAfter(String headline, Job.Running running) throws InterruptedException {
    running.awaitOutput(headline);
    Thread.sleep(Jobs.PAST_A_VERDICT_MILLIS);
    boolean wentOn = running.process().isAlive();
    Job.Result result = running.kill();
    assertTrue(wentOn, () -> "the job has ended: " + result);
    return result;
  }

  static void assertOutcome(Case expected, Job.Result result) {
    Outcome outcome = expected.program().is();
    switch (outcome) {
      case DEADLOCK, DISAGREEMENT, WRONG_TYPE -> assertEnded(result);
      case FAILURE, SUSPICION -> assertNotEquals(0, result.status(), result::toString);
      default -> result.assertSuccess();
    }
    if (outcome.headline != null) {
      assertOnlyReport(outcome.headline, result);
    } else if (outcome == Outcome.HEALTHY_IF_SUSPECTED) {
      assertAtMostSuspected(result);
    } else if (outcome != Outcome.FAILURE) {
      assertNoReport(result);
    }
    Says.assertAll(expected, result.output(), result);
  }

  /** MPICH's launcher kills the ranks that are slower to exit, and then gives their status. */
  static void assertEnded(Job.Result result) {
    assertNotEquals(0, result.status(), result::toString);
    assertTrue(result.status() == 1 || !Suite.isOpenMpi(), result::toString);
  }

  static void assertOnlyReport(String headline, Job.Result result) {
    List<String> headlines = headlines(result);
    assertEquals(1, headlines.size(), result::toString);
    assertTrue(headlines.get(0).startsWith(headline), result::toString);
  }

  static void assertNoReport(Job.Result result) {
    assertEquals(List.of(), headlines(result), result::toString);
  }

  static void assertAtMostSuspected(Job.Result result) {
    if (!headlines(result).isEmpty()) {
      assertOnlyReport(Outcome.SUSPICION.headline, result);
    }
  }

  private static List<String> headlines(Job.Result result) {
    return result.stderr().lines().filter(line -> line.startsWith("mpi4j:")).toList();
  }
}
