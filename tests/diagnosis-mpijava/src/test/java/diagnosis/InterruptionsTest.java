package diagnosis;

import static diagnosis.Jobs.PAST_A_SUSPICION_MILLIS;
import static diagnosis.Jobs.PAST_A_VERDICT_MILLIS;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import mpi4j.support.Job;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A healthy job outlasts whatever holds it up from outside. */
@Tag("stress")
class InterruptionsTest {
  private static Job doubler() {
    return Jobs.of(Case.named("Slow.aRankReadsItsInput")).pipeStdin();
  }

  @Test
  void aRankWaitsForItsInput() throws InterruptedException {
    try (Job.Running job = doubler().start()) {
      job.awaitOutput("holding 1.");
      Thread.sleep(PAST_A_SUSPICION_MILLIS);
      job.type("0");
      Reports.assertNoReport(job.await().assertSuccess());
    }
  }

  /** Rank 1 stops in its receive, and rank 0 then waits for its answer. */
  @Test
  void oneRankAndThenBothAreStoppedAndContinued() throws InterruptedException {
    try (Job.Running job = doubler().start()) {
      job.awaitOutput("holding 1.");
      Thread.sleep(PAST_A_VERDICT_MILLIS);
      signal("STOP", job, 1);
      job.type("2");
      Thread.sleep(PAST_A_VERDICT_MILLIS);
      signal("STOP", job, 0);
      Thread.sleep(PAST_A_VERDICT_MILLIS);
      signal("CONT", job, 0);
      signal("CONT", job, 1);
      job.awaitOutput("holding 4.");
      job.type("0");
      Reports.assertAtMostSuspected(job.await().assertSuccess());
    }
  }

  @Test
  void eachRankInTurnIsSuspendedInADebugger() throws Exception {
    String agent = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0";
    try (Job.Running job = doubler().jvmOptions(agent).start()) {
      job.awaitOutput("holding 1.");
      job.awaitOutput("rank 1 is process");
      Matcher port = Pattern.compile("dt_socket at address: (\\d+)").matcher(job.output());
      for (int value = 1; value <= 2; value++) {
        assertTrue(port.find(), job::output);
        VirtualMachine rank = attach(port.group(1));
        rank.suspend();
        job.type("" + value);
        Thread.sleep(PAST_A_VERDICT_MILLIS);
        rank.dispose();
        job.awaitOutput("holding " + 2 * value + ".");
      }
      job.type("0");
      Reports.assertAtMostSuspected(job.await().assertSuccess());
    }
  }

  private static void signal(String name, Job.Running job, int rank) {
    job.awaitOutput("rank " + rank + " is process");
    Matcher pid = Pattern.compile("rank " + rank + " is process (\\d+)\\.").matcher(job.output());
    assertTrue(pid.find(), job::output);
    Job.command("sh", "-c", "kill -" + name + " " + pid.group(1)).run().assertSuccess();
  }

  private static VirtualMachine attach(String port) throws Exception {
    AttachingConnector connector =
        Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(each -> each.name().endsWith("SocketAttach"))
            .findAny()
            .orElseThrow();
    Map<String, Connector.Argument> arguments = connector.defaultArguments();
    arguments.get("hostname").setValue("127.0.0.1");
    arguments.get("port").setValue(port);
    return connector.attach(arguments);
  }
}
