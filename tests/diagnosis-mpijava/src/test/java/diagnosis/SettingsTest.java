package diagnosis;

import static diagnosis.Outcome.SUSPICION;
import static mpi.MPI.INT;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi4j.junit.MpiTest;
import mpi4j.support.Job;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The default times, and the settings that turn parts of the diagnosis on and off. */
class SettingsTest {
  @Test
  @Tag("stress")
  void byDefaultADeadlockEndsWithinTenSeconds() {
    Case program = Case.named("Stuck.bothReceiveAfterALineOfInput");
    try (Job.Running job = Jobs.of(program).environment(Jobs.STANDSTILL, null).start()) {
      job.awaitOutput("ready");
      long start = System.nanoTime();
      Job.Result result = job.await();
      assertTrue(secondsSince(start) < 10, result::toString);
      Reports.assertOutcome(program, result);
    }
  }

  @Test
  void inReportModeADeadlockedJobGoesOn() throws InterruptedException {
    Case program = Case.named("Stuck.wrongTag");
    try (Job.Running job = Jobs.of(program).environment("MPI4J_DEADLOCK", "report").start()) {
      Job.Result result = Reports.killAfter("mpi4j: deadlock\n", job);
      Reports.assertOnlyReport("mpi4j: deadlock", result);
      Says.assertAll(program, result.stderr(), result);
    }
  }

  @MpiTest
  void thePropertyTurnsTheCheckOnInMpiTest() {
    Intracomm world = MPI.COMM_WORLD;
    MPIException e =
        assertThrows(MPIException.class, () -> world.Bcast(new int[1], 0, 1, INT, world.Rank()));
    assertTrue(e.getMessage().contains("SettingsTest.java:"), e::getMessage);
  }

  @Test
  @Tag("stress")
  void byDefaultASuspicionComesAfterAMinute() throws InterruptedException {
    Case program = Case.named("Endings.theSenderReturnsWhileTheOtherPolls");
    long start = System.nanoTime();
    Job patient = Jobs.of(program).environment(Jobs.STANDSTILL, null).timeoutSeconds(90);
    try (Job.Running job = patient.start()) {
      Job.Result result = Reports.killAfter(SUSPICION.headline, job);
      assertTrue(secondsSince(start) >= 60, result::toString);
      Reports.assertOutcome(program, result);
    }
  }

  private static double secondsSince(long start) {
    return (System.nanoTime() - start) / 1e9;
  }
}
