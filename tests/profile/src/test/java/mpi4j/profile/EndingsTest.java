package mpi4j.profile;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** However a job ends, it leaves a profile, and loses none. */
class EndingsTest {
  @TempDir Path folder;

  private Job job(String course) {
    return Programs.OPENMPI.profiled(folder, "Courses", course).ranks(2);
  }

  @Test
  void anExceptionLeavesTheCallsOfAllRanksAndTheOneUnderWay() throws IOException {
    Job.Result result = job("throws").run();
    assertNotEquals(0, result.status());
    assertTrue(result.stderr().contains("the job has not come to its end"), result::toString);
    String lastWait = "(?s).*in the last call, rank 0 waited up to \\d+ ms for rank 1\n.*";
    assertTrue(result.stderr().matches(lastWait), result::toString);
    Written profile = Written.below(folder);
    assertFalse(profile.isComplete());
    assertEquals(Map.of("barrier", 3L, "recv", 1L), profile.ofCalls(0, "count"));
    assertEquals(Map.of("barrier", 3L), profile.ofCalls(1, "count"));
  }

  @Test
  void sigtermToTheCommandLeavesAProfileInTheFolderThatItWasGiven() throws Exception {
    Path command = Suite.dist().resolve("bin/mpi4j");
    String classes = Programs.OPENMPI.classes();
    Job job =
        Job.command(
            command, "run", "-n", 2, "--profile=a b", "-cp", classes, "planted.Courses", "sleeps");
    try (Job.Running running = job.folder(folder).start()) {
      running.awaitOutput("asleep");
      running.process().destroy();
      running.await();
    }
    assertHasTheBarriers(Written.in(folder.resolve("a b")));
  }

  @Test
  @Tag("stress")
  void sigkillLeavesWhatWasSavedLast() throws Exception {
    try (Job.Running running = job("sleeps").start()) {
      running.awaitOutput("asleep");
      Thread.sleep(5000);
      running.kill();
    }
    assertHasTheBarriers(Written.below(folder));
  }

  @Test
  @Tag("stress")
  void aRankThatDoesNotProfileIsNamed() {
    String script =
        "[ ${OMPI_COMM_WORLD_RANK:-$PMI_RANK} = 1 ] || on=-Dmpi4j.profile; exec \"$0\" $on \"$@\"";
    String classPath = Programs.OPENMPI.classPath();
    Job job =
        Job.command("sh", "-c", script, Suite.java(), "-cp", classPath, "planted.Courses", "ends");
    Job.Result result = job.folder(folder).environment("MPI4J_MIXED_JOB", "0").ranks(2).run();
    assertNotEquals(0, result.status());
    assertTrue(result.stderr().contains("rank 1 does not profile"), result::toString);
  }

  @Test
  void aMixedJobSetsAnEarlierProfileAsideAndSaysSo() throws IOException {
    Path own =
        Files.createDirectories(folder.resolve(Written.FOLDER).resolve("earlier-1")).getParent();
    Files.writeString(own.resolve("summary.json"), "earlier");
    Job.Result result = job("ends").environment("MPI4J_MIXED_JOB", "1").run().assertSuccess();
    assertTrue(result.stderr().contains("has moved to mpi4j-profile/earlier-2"), result::toString);
    assertEquals("earlier", Files.readString(own.resolve("earlier-2/summary.json")));
    assertEquals(
        List.of("earlier-1", "earlier-2", "report.html", "summary.json", "trace.json"),
        Written.namesIn(own));
    assertTrue(Written.in(own).isComplete());
    assertHasTheBarriers(Written.in(own));
  }

  @Test
  void aFolderThatCannotBeMadeIsRefusedAtInit() throws IOException {
    Files.writeString(folder.resolve(Written.FOLDER), "a file");
    Job.Result result = Programs.OPENMPI.profiled(folder, "Courses", "ends").run();
    assertNotEquals(0, result.status());
    assertTrue(
        result.stderr().contains("cannot write to the folder mpi4j-profile"), result::toString);
  }

  private static void assertHasTheBarriers(Written profile) {
    for (int rank = 0; rank < 2; rank++) {
      assertEquals(3, profile.ofCalls(rank, "count").get("barrier"), profile::toString);
    }
    assertEquals(0, profile.line("barrier").get("lateRank").getAsInt());
  }
}
