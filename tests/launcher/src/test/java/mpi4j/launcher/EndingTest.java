package mpi4j.launcher;

import static mpi4j.launcher.Commands.assertContains;
import static mpi4j.launcher.Commands.command;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EndingTest {
  @ParameterizedTest
  @CsvSource({"exit, 4", "abort, 5", "exit-before-init, 6", "exit-after-finalize, 7"})
  void returnsTheStatusOfTheRankThatFailed(String way, int status) {
    Job.Result result = command("mpjrun.sh", "-np", 2, "Ending", way).run();

    assertEquals(status, result.status(), result::toString);
  }

  @ParameterizedTest
  @ValueSource(strings = {"throw", "throw-before-init"})
  void anUncaughtExceptionEndsTheJobWithItsTrace(String way) {
    Job.Result result = command("mpjrun.sh", "-np", 2, "Ending", way).run();

    assertEquals(1, result.status(), result::toString);
    assertContains(result.stderr(), "IllegalStateException: thrown on purpose");
    assertContains(result.stderr(), "at Ending.main");
  }

  @ParameterizedTest(name = "forcibly: {0}")
  @ValueSource(booleans = {false, true})
  void killingTheCommandEndsEveryProcessOfTheJob(boolean forcibly) throws InterruptedException {
    try (Job.Running job = command("mpjrun.sh", "-np", 2, "Ending", "never").start()) {
      job.awaitOutput("waiting 0");
      job.awaitOutput("waiting 1");
      List<ProcessHandle> processes = job.process().descendants().toList();
      assertEquals(2, processes.stream().filter(it -> runs(it).endsWith("/java")).count());
      try {
        if (forcibly) {
          job.process().destroyForcibly();
        } else {
          job.process().destroy();
        }

        assertEquals(forcibly ? 128 + 9 : 128 + 15, job.await().status());
        awaitEnd(processes);
      } finally {
        processes.forEach(ProcessHandle::destroyForcibly);
      }
    }
  }

  @Test
  void ranksDoNotOutliveHydrasProxy() throws InterruptedException {
    assumeFalse(Suite.isOpenMpi(), "Open MPI has no such process");
    try (Job.Running job = command("mpjrun.sh", "-np", 2, "Ending", "never").start()) {
      job.awaitOutput("waiting 0");
      job.awaitOutput("waiting 1");
      List<ProcessHandle> processes = job.process().descendants().toList();
      try {
        processes.stream()
            .filter(it -> runs(it).endsWith("pmi_proxy"))
            .findAny()
            .get()
            .destroyForcibly();

        awaitEnd(processes);
      } finally {
        processes.forEach(ProcessHandle::destroyForcibly);
      }
    }
  }

  @Test
  void endingTheCommandLetsAShutdownHookFinish(@TempDir Path folder) {
    Path checkpoint = folder.resolve("saved");
    Job job = command("mpjrun.sh", "-np", 1, "-Dcheckpoint=" + checkpoint, "Ending", "never");
    try (Job.Running running = job.start()) {
      running.awaitOutput("waiting 0");
      running.process().destroy();

      Job.Result result = running.await();

      assertTrue(Files.exists(checkpoint), result::toString);
    }
  }

  private static void awaitEnd(List<ProcessHandle> processes) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(15);
    while (processes.stream().anyMatch(it -> !runs(it).isEmpty())) {
      assertTrue(System.nanoTime() < deadline, "a process of the job is still running");
      Thread.sleep(20);
    }
  }

  /** Returns a process's program, or nothing once it has ended, whether or not it is reaped. */
  private static String runs(ProcessHandle process) {
    return process.info().command().orElse("");
  }
}
