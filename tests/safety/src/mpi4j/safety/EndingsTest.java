package mpi4j.safety;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import mpi4j.support.TwoHosts;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A job that fails ends soon, with a failing status and the reason. One that is sound succeeds. */
class EndingsTest {
  private static final String TRACE = "IllegalStateException: the program's own failure";

  private static final String DEADLOCK = "mpi4j: deadlock, ending the job";

  private static Job job(Ending ending) {
    return Job.of(Ending.class, ending.name()).ranks(2).timeoutSeconds(30);
  }

  /** Shortens the time for which a job must stand still before it is judged. */
  private static Job impatient(Ending ending) {
    return job(ending).environment("MPI4J_STANDSTILL_SECONDS", "0.05");
  }

  private static Job.Result fails(Job job, String... texts) {
    Job.Result result = job.run();
    assertNotEquals(0, result.status(), result::toString);
    for (String text : texts) {
      assertTrue(result.output().contains(text), () -> "\"" + text + "\" is not in " + result);
    }
    return result;
  }

  private static Job.Result failsWithinFiveSeconds(Job job, String... texts) {
    Job.Result result = fails(job, texts);
    long now = System.currentTimeMillis();
    String stamp =
        result
            .stdout()
            .lines()
            .filter(line -> line.startsWith(Ending.STAMP))
            .findAny()
            .orElseThrow(() -> new AssertionError(result));
    assertTrue(
        now - Long.parseLong(stamp.substring(Ending.STAMP.length())) < 5000, result::toString);
    return result;
  }

  @Test
  void anUncaughtExceptionEndsTheJobThoughOtherThreadsLive() {
    failsWithinFiveSeconds(job(Ending.THROWS_WHILE_A_THREAD_HOLDS_THE_OUTPUT), "rank 1", TRACE);
  }

  @Test
  void anUncaughtExceptionOnAnyThreadEndsTheJob() {
    failsWithinFiveSeconds(job(Ending.THROWS_ON_ANOTHER_THREAD), "rank 1", "\"worker\"", TRACE);
  }

  @Test
  void theProgramsOwnHandlerRunsAndOnlyTheMainThreadEndsTheJob() {
    failsWithinFiveSeconds(job(Ending.THROWS_TO_ITS_OWN_HANDLER), "handled worker", "handled main");
  }

  @Test
  void aCollectiveRefusedOnOneRankEndsTheJob() {
    failsWithinFiveSeconds(job(Ending.IS_REFUSED_A_COLLECTIVE), "rank 1", "room for 1 ints");
  }

  @Test
  void exitWithAFailingStatusEndsTheJob() {
    failsWithinFiveSeconds(job(Ending.EXITS_WITH_SEVEN));
  }

  @Test
  void aKilledRankEndsTheJob() {
    failsWithinFiveSeconds(job(Ending.IS_KILLED));
  }

  @Test
  void abortGivesItsStatus() {
    Job.Result result = failsWithinFiveSeconds(job(Ending.ABORTS_WITH_SEVEN));
    assertEquals(7, result.status(), result::toString);
  }

  @Test
  void exitWithZeroEndsAJobWhoseOtherRanksBlock() {
    fails(impatient(Ending.EXITS_WITH_ZERO).ranks(3), DEADLOCK, "called System.exit");
  }

  @Test
  void returningFromMainEndsAJobWhoseOtherRanksWait() {
    fails(impatient(Ending.RETURNS), DEADLOCK, "returned from main");
  }

  @Test
  void leavingWithoutFinalizeSucceedsHoweverLongTheOthersWork() {
    Job.Result result = impatient(Ending.LEAVES_WHILE_ANOTHER_WORKS).ranks(3).run();
    assertTrue(result.assertSuccess().stdout().contains("worked to the end"), result::toString);
  }

  @Test
  void callsBeforeInitAndAfterFinalizeAreRefused() {
    Job.Result result = job(Ending.FINALIZES_WITH_LOOSE_ENDS).run().assertSuccess();
    assertEquals(2, result.stdout().lines().filter("refused all"::equals).count());
  }

  @Test
  @Tag("stress")
  void failuresEndAJobAcrossTwoHosts() {
    try (TwoHosts hosts = TwoHosts.create()) {
      failsWithinFiveSeconds(hosts.spread(job(Ending.THROWS_ON_ANOTHER_THREAD), 1), TRACE);
      failsWithinFiveSeconds(hosts.spread(job(Ending.IS_KILLED), 1));
      failsWithinFiveSeconds(hosts.spread(job(Ending.EXITS_WITH_SEVEN), 1));
      fails(hosts.spread(job(Ending.EXITS_WITH_ZERO), 1), DEADLOCK, "called System.exit");
    }
  }

  @Test
  void noMpiFoundSaysWhatWasTriedAndWhatToDo(@TempDir Path folder) throws IOException {
    // Empty files in front of the system's folders hide the libraries of this machine.
    // The embedded one is left off the class path.
    for (String name :
        List.of("libmpi.so.40", "libmpi.so.12", "libmpich.so.12", "libmpi_abi.so.1")) {
      Files.createFile(folder.resolve(name));
    }
    fails(
        Job.of(Starter.class)
            .classPath(
                System.getProperty("java.class.path").replaceAll("[^:]*/java/mpich/[^:]*", ""))
            .environment("MPI4J_LAUNCHER", null)
            .environment("MPI4J_LIBRARY", null)
            .environment("PATH", folder.toString())
            .environment("LD_LIBRARY_PATH", folder.toString()),
        "no usable MPI library was found",
        "libmpi.so.40",
        "libmpich.so.12",
        "set MPI4J_LIBRARY");
  }

  @Test
  void aLibraryThatDoesNotMatchTheLauncherIsRefused() {
    String other = Suite.launcher().isOpenMpi() ? "libmpich.so.12" : "libmpi.so.40";
    Job.Result result =
        fails(
            Job.of(Starter.class).ranks(2).environment("MPI4J_LIBRARY", other),
            other,
            "Name the libmpi that belongs to your launcher");
    assumeFalse(result.output().contains("cannot open shared object"), other + " is not installed");
    assertTrue(result.output().contains("but the launcher is"), result::toString);
  }

  @Test
  void bothApisOnOneClassPathAreRefused() {
    Path lib = Suite.dist().resolve("lib");
    String path =
        String.join(
            File.pathSeparator,
            System.getProperty("java.class.path"),
            lib.resolve("mpj.jar").toString(),
            lib.resolve("openmpi/mpi.jar").toString());
    fails(Job.of(Starter.class).classPath(path), "both of mpi4j's APIs", "remove the other");
  }

  static final class Starter {
    public static void main(String[] args) {
      Calls.init();
    }
  }
}
