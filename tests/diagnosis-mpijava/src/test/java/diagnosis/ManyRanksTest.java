package diagnosis;

import mpi4j.support.Job;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** A job of 32 ranks gets one report, in which ranks that are alike share a row. */
@Tag("stress")
@Isolated
class ManyRanksTest {
  @Test
  void aDeadlock() {
    assertReport(
        "Stuck.wrongTag",
        "rank 0 Recv(*) {A} rank 1 has sent tag 8",
        "ranks 1-31 Barrier(*) {B} waiting for rank 0");
  }

  @Test
  void aDisagreement() {
    assertReport(
        "Mismatches.anotherOperation",
        "ranks 0, 2-31 Allreduce(*SUM*) call 2",
        "rank 1 Allreduce(*MAX*) call 2");
  }

  private static void assertReport(String name, String... rows) {
    Case program = Case.named(name);
    Job.Result result = Jobs.of(program).ranks(32).timeoutSeconds(180).run();
    Reports.assertEnded(result);
    Reports.assertOnlyReport(program.program().is().headline, result);
    Says.assertAll(program, result.stderr(), result, rows);
  }
}
