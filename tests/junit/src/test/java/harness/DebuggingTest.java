package harness;

import static harness.Console.assertHas;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import mpi4j.support.Job;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A debugger on one rank, by {@code -Dmpi4j.debug} and by {@code mpi4j run --debug}. */
class DebuggingTest {
  /** Twice the timeout of the sample's test. */
  private static final long STOP_MILLIS = 2000;

  @TempDir Path folder;

  private static void stopRankOne(int port, long millis) throws Exception {
    Debugger debugger = Debugger.attach(port);
    assertEquals(1, debugger.stopIn("samples.Debugged", "share"));
    Thread.sleep(millis);
    debugger.resume();
  }

  private static String advice(String rank, int port) {
    return "mpi4j: " + rank + " waits for a debugger. Attach with: jdb -attach 127.0.0.1:" + port;
  }

  @Test
  void eachJobThatHasTheRankWaitsInTurnAndOutlastsItsTimeoutAtABreakpoint() throws Exception {
    int port = Debugger.freePort();
    Console console = new Console(folder, "Debugged").options("-Dmpi4j.debug=1:" + port);
    try (Job.Running run = console.job().start()) {
      run.awaitOutput(advice("rank 1 of 2", port));
      stopRankOne(port, STOP_MILLIS);
      run.awaitOutput(advice("rank 1 of 3", port));
      stopRankOne(port, 0);
      run.await().assertSuccess();
    }
    assertEquals(List.of("isAlone[1]", "sums[2]", "sums[3]"), console.names(0, "passed"));
  }

  @Test
  void aFailureIsToldAtOnceAndEndsTheTestWhenTheDebuggerHasLeft() throws Exception {
    int port = Debugger.freePort();
    Console console = new Console(folder).arguments("-m", "samples.Troubles#strands");
    try (Job.Running run = console.options("-Dmpi4j.debug=0:" + port).job().start()) {
      run.awaitOutput(advice("rank 0 of 2", port));
      Debugger debugger = Debugger.attach(port);
      debugger.resume();
      run.awaitOutput("mpi4j: rank 1 has failed: the rank ==> expected: <0> but was: <1>");
      debugger.detach();
      assertEquals(1, run.await().status());
    }
    assertHas(console.verdicts(0).get("strands[2]").text(), "rank 1 of 2: the rank ==>");
  }

  @Test
  void underMpi4jRunTheRankWaitsAndOutlastsItsTimeoutToo() throws Exception {
    int port = Debugger.freePort();
    Job job = new Console(folder, "Debugged").underMpi4jRun("-n", 2, "--debug", "1:" + port);
    try (Job.Running run = job.start()) {
      run.awaitOutput(advice("rank 1", port));
      stopRankOne(port, STOP_MILLIS + 1000);
      Job.Result result = run.await().assertSuccess();
      assertHas(result.stdout(), " 1 tests successful");
      assertEquals(1, Console.count(result.stderr(), "mpi4j:"), result::toString);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1:http | -Dmpi4j.debug must be RANK or RANK:PORT",
        "3 | -Dmpi4j.debug names rank 3, but the largest of these tests has 3 ranks"
      })
  void aBadValueFailsEveryTest(String value, String reason) {
    Console console = new Console(folder, "Debugged").options("-Dmpi4j.debug=" + value);
    assertEquals(1, console.job().run().status());
    assertEquals(List.of("isAlone[1]", "sums[2]", "sums[3]"), console.names(0, "failed"));
    assertHas(console.verdicts(0).get("sums[2]").text(), reason);
  }

  @Test
  void aPortInUseFailsTheTestByName() throws IOException {
    try (ServerSocket taken = Debugger.takePort()) {
      int port = taken.getLocalPort();
      Console console = new Console(folder, "Endless").options("-Dmpi4j.debug=1:" + port);
      assertEquals(1, console.job().run().status());
      assertHas(
          console.verdicts(0).get("waits[2]").text(),
          "rank 1 cannot wait for a debugger on port " + port);
    }
  }

  @Test
  void underMpirunThePropertyIsRefused() {
    Console console = new Console(folder, "Endless").options("-Dmpi4j.debug=1");
    assertEquals(1, console.job().ranks(2).run().status());
    assertHas(console.verdicts(0).get("waits[2]").text(), "mpi4j run --debug");
  }
}
