package slurm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the tests of other suites leave open under plain {@code srun java}, on two nodes. */
class SrunTest {
  private static final String VANISHED = " has been killed or has crashed";

  @TempDir Path folder;

  private Job job(int ranks, String... arguments) {
    return Job.of(Courses.class, arguments).ranks(ranks).folder(folder).timeoutSeconds(20);
  }

  private static String after(String start, String output) {
    return output
        .lines()
        .filter(line -> line.startsWith(start))
        .findAny()
        .orElseThrow(() -> new AssertionError(output))
        .substring(start.length());
  }

  private static Job.Result failsWithinFiveSeconds(Job job, String text) {
    Job.Result result = job.run();
    long took = System.currentTimeMillis() - Long.parseLong(after(Courses.STAMP, result.output()));
    assertTrue(took < 5000, () -> took + " ms: " + result);
    assertNotEquals(0, result.status(), result::toString);
    assertTrue(result.stderr().contains(text), result::toString);
    return result;
  }

  /** With one task on each node, Slurm's PMIx notices neither. */
  @ParameterizedTest
  @CsvSource({"KILL, 0", "crashes, 1"})
  void aRankThatVanishesIsNamedAndEndsTheJob(String course, String rank) {
    Job job = job(2, course, rank).jvmOptions("-XX:-CreateCoredumpOnCrash");
    failsWithinFiveSeconds(job, "rank " + rank + VANISHED);
  }

  @ParameterizedTest
  @CsvSource({"TERM, 143", "halts, 7"})
  void sigtermOrHaltOnOneRankGivesTheJobItsStatus(String course, int status) {
    Job.Result result = failsWithinFiveSeconds(job(2, course, "1"), "");
    assertEquals(status, result.status(), result::toString);
  }

  /** Rank 4 is three steps from rank 2 in the tree along which the status spreads. */
  @Test
  void exitGivesItsStatusAndAllOutputArrivesWhole() {
    Job.Result result = failsWithinFiveSeconds(job(5, "prints", "4"), "");
    Set<String> lines = result.output().lines().collect(Collectors.toSet());
    long missing =
        IntStream.range(0, 5 * Courses.LINES)
            .filter(n -> !lines.contains(Courses.line(n % 5, n / 5)))
            .count();
    assertEquals(List.of(7, 0L), List.of(result.status(), missing));
  }

  @Test
  void exitEndsAJobWhoseRanksMayOpenNoPort() {
    failsWithinFiveSeconds(job(2, "exits", "1").environment("MPI4J_LISTEN", "0"), "");
  }

  @Test
  void aRankThatFailsBeforeInitEndsTheJobIfItsNodeHasAnother() {
    failsWithinFiveSeconds(job(3, "failsEarly", "1"), "has ended before Init");
  }

  /** The variable stands for {@code srun -K}. */
  @Test
  void aRankThatFailsBeforeInitAloneOnItsNodeEndsTheJobIfSrunIsTold() {
    Job job = job(2, "failsEarly", "1").environment("SLURM_KILL_BAD_EXIT", "1");
    failsWithinFiveSeconds(job, "task 1: Exited with exit code");
  }

  /** Only the first task has the terminal. */
  @Test
  void aCommandInSrunsTerminalStartsAJobOfItsOwn() {
    String line =
        "srun -n 2 --pty sh -c '[ $SLURM_PROCID = 1 ] || %s run -n 3 --dry-run -cp %s %s'"
            .formatted(Suite.dist().resolve("bin/mpi4j"), Courses.classes(), "slurm.Courses");
    Job.Result result = Job.command("script", "-qec", line, "/dev/null").run().assertSuccess();
    assertTrue(result.stdout().contains(" -n 3 "), result::toString);
  }

  @Test
  void aCancelledJobRunsItsShutdownHooksToTheirEnd() {
    try (Job.Running running = job(2, "saves", "1").start()) {
      running.awaitOutput("step ");
      Job.command("scancel", "--signal=TERM", after("step ", running.output())).run();
      Job.Result result = running.await();
      assertTrue(result.stdout().contains("1 has saved"), result::toString);
    }
  }

  @Test
  void statusShowsTheRanksOfANode() {
    try (Job.Running running = job(2, "sleeps", "1").start()) {
      running.awaitOutput("step ");
      Path mpi4j = Suite.dist().resolve("bin/mpi4j");
      Job.Result result = Job.command("srun", "--mpi=none", "-N", 2, "-l", mpi4j, "status").run();
      Job.command("scancel", after("step ", running.output())).run();
      running.await();
      String shown = result.assertSuccess().stdout().replaceAll(" +", " ");
      assertTrue(shown.contains("0: rank 0 Barrier(COMM_WORLD) Courses.java:"), shown);
      assertTrue(shown.contains("1: rank 1 outside MPI Courses.java:"), shown);
    }
  }

  private static String java(String... arguments) {
    String path = Courses.classes() + ":" + Suite.dist().resolve("lib/mpj.jar");
    return "%s -XX:TieredStopAtLevel=1 -cp %s slurm.Courses %s"
        .formatted(Suite.java(), path, String.join(" ", arguments));
  }

  private static void assertMixed(int ranks, int inJava, Job job) {
    // Over UCX and TCP, the Finalize of MPICH 4.0 can hang in a mixed job, as it can in C.
    job.environment("UCX_TLS", "self,sm").environment("UCX_NET_DEVICES", null);
    Job.Result result = job.environment("MPI4J_LOG", "info").timeoutSeconds(20).run();
    List<String> lines = IntStream.range(0, ranks).mapToObj(it -> it + " of " + ranks).toList();
    assertEquals(lines, result.assertSuccess().sortedLines(), result::toString);
    long mixed = result.stderr().lines().filter(it -> it.contains("mixed job: true")).count();
    assertEquals(inJava, mixed, result::toString);
  }

  /** Ranks 0 and 2 are no neighbours of rank 3, and must hear of it from rank 1. */
  @Test
  void aScriptThatStartsOneRankInCMakesTheJobMixedOnAll() {
    String script = "[ $SLURM_PROCID = 3 ] && exec " + peer() + "; " + java("sums");
    assertMixed(4, 3, Job.command("sh", "-c", script).ranks(4));
  }

  @Test
  void multiProgWithRankZeroInCIsMixed() throws IOException {
    Path programs = folder.resolve("programs");
    Files.writeString(programs, "0 " + peer() + "\n1-2 " + java("sums") + "\n");
    assertMixed(3, 2, Job.command("--multi-prog", programs).ranks(3));
  }

  @Test
  void aHeterogeneousJobWithARankInCIsMixed() {
    String command = "srun -n 1 -w n1 " + java("sums") + " : -n 1 -w n2 " + peer();
    assertMixed(2, 1, Job.command(List.of(command.split(" "))));
  }

  @Test
  void exitEndsAJobWithARankInC() {
    String script = "[ $SLURM_PROCID = 0 ] && exec " + peer() + "; " + java("exits", "1");
    failsWithinFiveSeconds(Job.command("sh", "-c", script).ranks(2).timeoutSeconds(20), "");
  }

  private Path peer() {
    return Suite.compileC("slurm", folder);
  }
}
