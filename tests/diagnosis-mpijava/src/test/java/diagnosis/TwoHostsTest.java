package diagnosis;

import static diagnosis.Jobs.PAST_A_VERDICT_MILLIS;
import static diagnosis.Outcome.DEADLOCK;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.nio.file.Path;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import mpi4j.support.TwoHosts;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The verdicts hold across hosts. */
@Tag("stress")
class TwoHostsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "Stuck.wrongTag",
        "Mismatches.anotherOperation",
        "Endings.rankZeroExits",
        "Slow.aDaemonSendsLate"
      })
  void aProgramEndsAsOnOneHost(String name) throws InterruptedException {
    Case program = Case.named(name);
    try (TwoHosts hosts = TwoHosts.create()) {
      Reports.assertRuns(program, hosts.spread(Jobs.of(program), 1));
    }
  }

  /** A long transfer takes 2 s, which is ten times as long as a standstill. */
  @ParameterizedTest
  @ValueSource(strings = {"Slow.longTransfers", "Slow.manyShortMessages"})
  void aSlowCableEndsNoJob(String name) {
    try (TwoHosts hosts = TwoHosts.create()) {
      hosts.limitRate(16);
      Job.Result result = hosts.spread(Jobs.of(Case.named(name)), 1).run();
      Reports.assertAtMostSuspected(result.assertSuccess());
    }
  }

  /** Both ranks wait in a receive and can be asked, while a short message is on its way. */
  @Test
  void aMessageThatTheNetworkHoldsUpEndsNoJob() throws InterruptedException {
    Job doubler = MpiPorts.confine(Jobs.of(Case.named("Slow.aRankReadsItsInput"))).pipeStdin();
    try (TwoHosts hosts = TwoHosts.create();
        Job.Running job = hosts.spread(doubler, 1).start()) {
      job.type("1");
      job.awaitOutput("holding 2.");
      hosts.block(MpiPorts.FIRST, MpiPorts.LAST);
      job.type("2");
      Thread.sleep(PAST_A_VERDICT_MILLIS);
      assertFalse(job.output().contains("holding 4."), job::output);
      hosts.unblock(MpiPorts.FIRST, MpiPorts.LAST);
      job.type("0");
      Reports.assertAtMostSuspected(job.await().assertSuccess());
    }
  }

  @Test
  void anExceptionThatUnwindsIntoTheCloseOfAGridIsPrinted(@TempDir Path folder) {
    assumeFalse(Suite.isOpenMpi(), "Open MPI 4.1 cannot make a window over TCP");
    Case program = Case.named("Endings.aDistributedGridCloses");
    try (TwoHosts hosts = TwoHosts.create()) {
      Job.Result result = hosts.spread(Jobs.of(program), 1).folder(folder).run();
      Reports.assertOutcome(program, result);
      Reports.assertOnlyReport(DEADLOCK.headline, result);
    }
  }
}
