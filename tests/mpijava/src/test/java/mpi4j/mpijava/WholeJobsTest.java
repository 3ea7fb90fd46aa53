package mpi4j.mpijava;

import static org.junit.jupiter.api.Assertions.*;

import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What shows only in a job of its own: its start, its end and its JVM's options. */
class WholeJobsTest {
  private static List<String> lines(Job job) {
    return job.run().assertSuccess().sortedLines();
  }

  @Test
  void plainJavaIsAJobOfOneRankWhoseArgumentsAreAllItsOwn() throws URISyntaxException {
    Path classes = Path.of(getClass().getProtectionDomain().getCodeSource().getLocation().toURI());
    String path = Suite.dist().resolve("lib/mpj.jar") + File.pathSeparator + classes;
    assertEquals(
        List.of("rank 0 of 1: sum 7, arguments [0, 1, smpdev, x]"),
        lines(Job.of("mpi.Lodger", "0", "1", "smpdev", "x").classPath(path)));
  }

  @Test
  void initStripsTheLaunchersArgumentsAndTheWorldAnswersAfterFinalize() {
    Job job = Job.of(Programs.Life.class, "0", "2", "smpdev", "a b", "c").ranks(2);
    assertEquals(
        List.of("0 of 2 [a b, c]", "1 of 2 [a b, c]"),
        lines(job.jvmOptions("-Dmpi4j.mpjArguments=true")));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theEndServesALateReceiverReportsUnmatchedSendsAndDropsPendingReceives(boolean finalizes) {
    String[] arguments = finalizes ? new String[0] : new String[] {"without Finalize"};
    Job.Result result = Job.of(Programs.Careless.class, arguments).ranks(2).run().assertSuccess();
    assertTrue(result.stdout().contains("received late"), result::toString);
    assertTrue(
        result.stderr().matches("(?s).*never received.*rank 1 with tag 77.*"), result::toString);
  }

  @Test
  void shortMessagesThatNobodyReceivedDoNotFailTheJob() {
    Job.Result result = Job.of(Programs.Unread.class).ranks(2).run().assertSuccess();
    assertEquals(List.of("finalized", "finalized"), result.sortedLines());
  }

  @Test
  void aSecondThreadMayJoinWhileTheFirstIsBusy() {
    Job.Result result = Job.of(Programs.Latecomer.class).ranks(1).run().assertSuccess();
    assertEquals(List.of("finalized"), result.sortedLines());
  }

  @Test
  void aSecondThreadMayBlockInRecvAfterPlainInitAndUntilFinalize() {
    Job.Result result = Job.of(Programs.Listener.class).ranks(2).run().assertSuccess();
    assertEquals(List.of("from 0 through 1", "from 1 through 0"), result.sortedLines());
    assertFalse(result.stderr().contains("Exception"), result::toString);
  }

  @Test
  void aListenerThatFinalizeFindsBetweenTwoReceivesEndsQuietlyAndASenderDoesNot() {
    Job.Result result = Job.of(Programs.Stragglers.class).run().assertSuccess();
    assertFalse(result.stderr().contains("listener"), result::toString);
    assertTrue(
        result.stderr().matches("(?s).*\"sender\".*Send: MPI is finalized.*"), result::toString);
  }

  @Test
  void abortEndsAllRanksWithItsCode() {
    Job.Result result = Job.of(Programs.Failing.class, "abort").ranks(2).run();
    assertEquals(42, result.status(), result::toString);
    assertFalse(result.stdout().contains("went on"), result::toString);
  }

  @ParameterizedTest
  @ValueSource(strings = {"uncaught", "fatal"})
  void anErrorThatIsUncaughtOrFatalEndsTheJob(String how) {
    Job.Result result = Job.of(Programs.Failing.class, how).ranks(2).run();
    assertNotEquals(0, result.status(), result::toString);
    assertTrue(
        result.stderr().matches("(?s).*rank 1: .*" + how + ".*Send: dest 5.*"), result::toString);
    assertFalse(result.stdout().contains("went on"), result::toString);
  }

  @Test
  void underTheSerialCollectorASecondThreadTurnsPinningOff() {
    Job job = Job.of(Programs.TwoThreads.class).ranks(2).checkJni(false);
    assertEquals(
        List.of("pinned, copied: [1, 1]"), lines(job.jvmOptions("-XX:+UseSerialGC", "-Xmx48m")));
  }

  @Test
  void aHotNullPointerExceptionIsStillCaughtAfterInit() {
    Job job = Job.of(Programs.NullPointers.class).ranks(2).checkJni(false);
    assertEquals(
        List.of("50000", "50000"), lines(job.jvmOptions("-XX:TieredStopAtLevel=4", "-Xbatch")));
  }

  @Test
  void objectsPassTheSerializationFilterAndTheLimitOfTheirSize() {
    Job job =
        Job.of(Programs.Restricted.class)
            .jvmOptions(
                "-Djdk.serialFilter=maxarray=1000;!java.util.TreeMap",
                "-Dmpi4j.maxObjectBytes=100000");
    assertEquals(List.of("[allowed]"), lines(job));
  }

  @Test
  @Tag("stress")
  void anObjectMessageMayExceedAGibibyte() {
    Job job = Job.of(Programs.Huge.class).ranks(2).jvmOptions("-Xmx2g").timeoutSeconds(180);
    assertEquals(List.of("null 1056 MiB", "serialized 1056 MiB"), lines(job));
  }
}
