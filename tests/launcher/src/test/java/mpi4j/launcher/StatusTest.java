package mpi4j.launcher;

import static mpi4j.launcher.Commands.assertContains;
import static mpi4j.launcher.Commands.assertRefused;
import static mpi4j.launcher.Commands.assertReported;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import mpi4j.support.Job;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code mpi4j status}, in a namespace where the only jobs are those of the test. */
class StatusTest {
  private static final String RECV =
      "rank 2 +Recv\\(from 0, tag 7, 1 INT, COMM_WORLD\\) +Stuck.java:20 +for \\d+ s +pid (\\d+)";
  private static final String BARRIER =
      "ranks 1, 3-4 +Barrier\\(COMM_WORLD\\) +Stuck.java:23 +for [\\d-]+ s +pid \\d+, \\d+, \\d+";

  @AutoClose private final OwnNetwork network = new OwnNetwork();
  @TempDir Path folder;

  private String status() {
    Job job = network.mpi4j("status").environment("MPI4J_LIBRARY", "/no/libmpi.so");
    Job.Result result = job.run().assertSuccess();
    assertEquals("", result.stderr());
    return result.stdout();
  }

  /** Asks until the ranks have come to where each pattern matches a line. */
  private String awaitStatus(String... lines) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
    while (true) {
      String status = status();
      if (List.of(lines).stream().allMatch(line -> find(line, status).find())) {
        return status;
      }
      assertTrue(
          System.nanoTime() - deadline < 0, () -> List.of(lines) + " are not in:\n" + status);
    }
  }

  private static Matcher find(String line, String status) {
    return Pattern.compile("(?m)^ *" + line + "$").matcher(status);
  }

  /** Returns once the job is in MPI: two of Open MPI's launchers can clash as they start. */
  private Job.Running start(int ranks, Object... program) {
    Job job = network.mpi4j("run", "-n", ranks, List.of(program), folder.resolve("go"));
    Job.Running running = job.timeoutSeconds(150).start();
    running.awaitOutput("0 pid=");
    return running;
  }

  private static void signal(String name, long pid) {
    Job.command("sh", "-c", "kill -" + name + " " + pid).run().assertSuccess();
  }

  @Test
  void showsWhereTheRanksOfEachJobAreAndWhichIsStoppedAndHarmsNone() throws IOException {
    try (Job.Running large = start(5, "Stuck");
        Job.Running small = start(1, "Stuck")) {
      String status =
          awaitStatus(RECV, BARRIER, "job \\S+: Stuck, 5 ranks", "job \\S+: Stuck, 1 rank");
      assertEquals(2, find("rank 0 +outside MPI .*for \\d+ s +pid \\d+", status).results().count());
      long pid = Long.parseLong(find(RECV, status).results().findAny().orElseThrow().group(1));

      signal("STOP", pid);
      try {
        awaitStatus("rank 2 +does not answer +pid " + pid, BARRIER);
      } finally {
        signal("CONT", pid);
      }
      awaitStatus(RECV);

      Files.createFile(folder.resolve("go"));
      small.await().assertSuccess();
      Job.Result result = large.await().assertSuccess();
      assertReported(result, 2, "pid", pid);
      assertReported(result, 2, "got", 42);
      assertEquals("", result.stderr());
    }
    assertContains(status(), "You have no job on this host");
  }

  @Test
  void printsNoControlCharacterOfAProgramsName() throws IOException {
    Path source = folder.resolve("St\033[2Juck.java");
    Files.copy(Commands.SOURCES.resolve("mpijava/Stuck.java"), source);
    try (Job.Running job = start(1, "--api", "mpijava", "--wdir", folder, source)) {
      String status = awaitStatus("job .*\\[2Juck.*, 1 rank");
      assertFalse(status.contains("\033"), status);
      Files.createFile(folder.resolve("go"));
      job.await().assertSuccess();
    }
  }

  @Test
  void takesNoOption() {
    assertRefused(network.mpi4j("status", "--all"), "status has no option --all");
  }
}
