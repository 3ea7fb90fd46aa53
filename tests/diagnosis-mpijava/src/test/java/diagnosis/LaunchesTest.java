package diagnosis;

import static diagnosis.Outcome.SUSPICION;
import static mpi.MPI.DOUBLE;
import static mpi.MPI.INT;
import static mpi.MPI.SUM;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import mpi.MPI;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The verdicts hold under mpi4j's own command, on the newest JDK, and beside a rank in C. */
@Tag("stress")
class LaunchesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "Endings.theSenderReturns",
        "Slow.twoLeaveWhileTheThirdWorks",
        "Slow.oneExitsWhileTheOtherWorksAndPolls",
        "Checked.aMessageIsNeverReceived"
      })
  void underMpi4jRun(String name) throws InterruptedException {
    Case program = Case.named(name);
    List<Object> words = new ArrayList<>(List.of(Suite.dist().resolve("bin/mpi4j"), "run"));
    if (program.program().check()) {
      words.add("--check");
    }
    words.addAll(List.of("-n", program.program().ranks(), "--api", "mpijava"));
    words.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName(), name));
    Reports.assertRuns(program, Jobs.impatient(Job.command(words)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Endings.finallyFinalize",
        "Stuck.besideAnIdlePool",
        "Slow.aVirtualThreadSendsLate",
        "Slow.aFutureTimesOutAndSends"
      })
  void onJdk25(String name) throws InterruptedException {
    Case program = Case.named(name);
    Reports.assertRuns(program, Jobs.of(program).jdk(Suite.jdk(25)).jvmOptions("-XX:+UseG1GC"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSlowRankInCIsAtMostSuspected(boolean check, @TempDir Path folder) {
    Job job = besideC(folder, "sends").jvmOptions("-Dmpi4j.check=" + check);
    Job.Result result = job.run().assertSuccess();
    assertFalse(result.stderr().contains("ending the job"), result::toString);
    assertEquals(List.of("2.5 3"), result.sortedLines(), result::toString);
  }

  @Test
  void aDeadlockWithARankInCIsOnlySuspected(@TempDir Path folder) throws InterruptedException {
    try (Job.Running job = besideC(folder, "receives").start()) {
      Job.Result result = Reports.killAfter(SUSPICION.headline, job);
      Reports.assertOnlyReport(SUSPICION.headline, result);
      assertTrue(result.stderr().contains("Recv(from 1, tag 0, 1 DOUBLE"), result::toString);
    }
  }

  private static Job besideC(Path folder, String first) {
    String peer = Suite.compileC(Api.SUITE, folder).toString();
    return Jobs.impatient(Job.of(BesideC.class, ":", "-n", "1", peer, first)).ranks(1);
  }

  /** The other rank runs peer.c. */
  static final class BesideC {
    public static void main(String[] args) {
      MPI.Init(args);
      double[] real = {0};
      MPI.COMM_WORLD.Recv(real, 0, 1, DOUBLE, 1, 0);
      int[] sum = {1};
      MPI.COMM_WORLD.Allreduce(sum, 0, sum, 0, 1, INT, SUM);
      System.out.println(real[0] + " " + sum[0]);
      MPI.Finalize();
    }
  }
}
