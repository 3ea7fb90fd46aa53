package pooling;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static pooling.Pools.assertContains;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import mpi.MPI;
import mpi4j.internal.Lifecycle;
import mpi4j.internal.Settings;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pools in jobs of their own: at other thread levels, under the check, and from a source file. */
class PoolJobsTest {
  private static final String SOURCE =
      """
      import java.util.List;
      import java.util.concurrent.Callable;
      import java.util.stream.IntStream;
      import mpi.MPI;
      import mpi4j.pool.MpiExecutor;

      public class Farm {
        record Point(int x) {}

        public static void main(String[] args) throws Exception {
          MPI.Init(args);
          MpiExecutor.on(MPI.COMM_WORLD).threads(2).rootWorks(true).run(pool -> {
            List<Point> points = IntStream.range(0, 4).mapToObj(Point::new).toList();
            List<Point> moved = pool.map(points, point -> {
              Thread.sleep(point.x() == 3 ? 1200 : 0);
              return new Point(-point.x());
            });
            Callable<Point> ordinary = () -> moved.get(2);
            System.out.println(moved.get(3) + " " + pool.submit(ordinary).get());
            pool.execute(() -> Integer.parseInt("unheard"));
          });
          MPI.Finalize();
        }
      }
      """;

  @TempDir Path folder;

  /**
   * Runs the tests in which several threads call MPI, at the level that the property names. An
   * argument is the seed of a random load.
   */
  static final class AtLevel {
    public static void main(String[] args) throws Exception {
      Lifecycle.init(Settings.threadLevel());
      PoolTasksTest.threadsAndCallbacks();
      PoolWorkersTest.ownMessages();
      PoolServiceTest.cancelling();
      if (args.length > 0) {
        RandomLoad.run(Long.parseLong(args[0]));
      }
      MPI.Finalize();
    }
  }

  @Test
  void threadsShareARankAtTheLowestThreadLevelAndUnderTheCheck() {
    assertQuiet(Job.of(AtLevel.class).ranks(2), "single", true);
  }

  @Test
  @Tag("stress")
  void threadsShareARankAtEveryLevel() {
    for (String level : List.of("single", "funneled", "serialized", "multiple")) {
      for (int ranks = 1; ranks <= 4; ranks++) {
        assertQuiet(Job.of(AtLevel.class, "" + ranks).ranks(ranks), level, ranks % 2 == 1);
      }
    }
  }

  private static void assertQuiet(Job job, String level, boolean checks) {
    job.jvmOptions("-Dmpi4j.threadLevel=" + level, "-Dmpi4j.check=" + checks);
    assertEquals("", job.run().assertSuccess().output());
  }

  @Test
  @Tag("stress")
  void aSourceFileRunsAPoolWhoseLongMapShowsProgressOnATerminal() throws IOException {
    String output = onTerminal("").output();
    assertContains("\rmap: 3/4 (75%), about 0 s left", output);
    assertContains("\rmap: 4/4 (100%) in ", output);
    assertContains("Point[x=-3] Point[x=-2]", output);
    assertContains("mpi4j: java.util.concurrent.CompletionException: the task failed", output);
    assertContains("NumberFormatException: For input string: \"unheard\"", output);
  }

  @Test
  @Tag("stress")
  void noProgressGoesToAFileOrAPipe() throws IOException {
    for (String redirection : List.of(" 2>log; cat log", " 2>&1 | cat")) {
      String output = onTerminal(redirection).output();
      assertContains("unheard", output);
      assertFalse(output.contains("map:"), output);
    }
  }

  @Test
  @Tag("stress")
  void ordinaryLambdasTravelOnTheNewestJdk() throws IOException {
    Path java = Suite.jdk(25).resolve("bin/java");
    Job job = Job.command(java, "-cp", System.getProperty("java.class.path"), source()).ranks(2);
    assertContains("Point[x=-3] Point[x=-2]", job.run().assertSuccess().stdout());
  }

  private Path source() throws IOException {
    return Files.writeString(folder.resolve("Farm.java"), SOURCE);
  }

  /** util-linux's {@code script} gives the launcher a terminal. */
  private Job.Result onTerminal(String redirection) throws IOException {
    assumeTrue(Files.isExecutable(Path.of("/usr/bin/script")), "script is not installed");
    List<String> words = new ArrayList<>(Suite.launcher().command(2));
    words.addAll(List.of(Suite.java().toString(), "-XX:TieredStopAtLevel=1"));
    words.addAll(List.of("-cp", System.getProperty("java.class.path"), source().toString()));
    String command =
        words.stream()
            .map(word -> "'" + word.replace("'", "'\\''") + "'")
            .collect(Collectors.joining(" ", "", " </dev/null" + redirection));
    Job job = Job.command("/usr/bin/script", "-qec", command, "/dev/null").pipeStdin();
    return job.folder(folder).environment("SHELL", "/bin/sh").run().assertSuccess();
  }
}
