package slurm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import mpi.MPI;
import mpi4j.junit.MpiTest;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** mpi4j's own ways to start ranks, under {@code srun} and inside an allocation. */
@Isolated("another job would change where Slurm puts the tasks")
class AllocationTest {
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  @TempDir Path folder;

  /** Takes words that have no blanks, and then any others. */
  private Job job(String start, Object... rest) {
    List<Object> words = new ArrayList<>(List.of(start.split(" ")));
    words.addAll(List.of(rest));
    return Job.command(words).folder(folder).timeoutSeconds(15);
  }

  private Job mpi4jRun(String start, String options) {
    String run = " run -cp " + Courses.classes() + " " + options;
    return job(start + " " + Suite.dist().resolve("bin/mpi4j") + run);
  }

  private static void assertPlaces(int first, int second, List<String> lines, Object context) {
    List<String> places = new ArrayList<>(Collections.nCopies(first, "n1 in " + (first + second)));
    places.addAll(Collections.nCopies(second, "n2 in " + (first + second)));
    assertEquals(places, lines.stream().sorted().toList(), context::toString);
  }

  private static void assertPlaces(int first, int second, Job job) {
    Job.Result result = job.run().assertSuccess();
    assertPlaces(first, second, result.sortedLines(), result);
  }

  @Test
  void srunMakesEachTaskOfTheCommandOneRank() {
    assertPlaces(2, 1, mpi4jRun("srun -N 2 -n 3", "--check --profile=p slurm.Courses host"));
    assertTrue(Files.exists(folder.resolve("p/report.html")));
  }

  @Test
  void theCommandUnderSrunGivesTheStatusOfARankThatExits() {
    Job.Result result = mpi4jRun("srun -N 2 -n 2", "slurm.Courses exits 1").run();
    assertEquals(7, result.status(), result::toString);
  }

  @ParameterizedTest
  @CsvSource({
    "-N 2, 1, 1",
    "-N 2 -n 3, 2, 1",
    "-N 2 --ntasks-per-node=2, 2, 2",
    "-N 2 -n 2 -c 3, 1, 1"
  })
  void withNoCountTheCommandFillsTheAllocation(String options, int first, int second) {
    assertPlaces(first, second, mpi4jRun("salloc " + options, "slurm.Courses host"));
  }

  @Test
  void soItDoesInABatchScript() throws IOException {
    mpi4jRun("sbatch --wait -o out -N 2 --ntasks-per-node=1 -c 2 " + script(), "slurm.Courses host")
        .run()
        .assertSuccess();
    assertPlaces(1, 1, Files.readAllLines(folder.resolve("out")), "the job's output");
  }

  private Path script() throws IOException {
    return Files.writeString(folder.resolve("script"), "#!/bin/sh\nexec \"$@\"\n");
  }

  @Test
  void theRanksPropertyStartsNoFurtherJobUnderSrun() {
    assertPlaces(1, 1, Job.of(Courses.class, "host").jvmOptions("-Dmpi4j.ranks=2").ranks(2));
  }

  @ParameterizedTest
  @CsvSource({"srun -N 2", "salloc -n 2"})
  void aMissingMpiIsAnErrorThoughTheEmbeddedOneIsAtHand(String start) {
    Job job =
        mpi4jRun(start + " " + Suite.root().resolve("tools/without-mpi"), "slurm.Courses host");
    Job.Result result = job.run();
    assertNotEquals(0, result.status(), result::toString);
    assertTrue(result.stderr().contains("this is an allocation of Slurm"), result::toString);
  }

  @ParameterizedTest
  @CsvSource({"srun -N 2", "salloc -N 2 -n 2"})
  void anMpiTestRunsOnBothNodes(String start) {
    String console = "org.junit.platform.console.ConsoleLauncher";
    String test = "--select-class=" + OnTwoNodes.class.getName();
    Job job =
        job(
            start,
            Suite.java(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            CLASS_PATH,
            console,
            "execute",
            test);
    Job.Result result = job.run().assertSuccess();
    assertTrue(result.stdout().contains(" 1 tests successful"), result::toString);
  }

  static final class OnTwoNodes {
    @MpiTest(ranks = 2)
    void eachRankHasItsNode() {
      assertEquals("n" + (MPI.COMM_WORLD.Rank() + 1), MPI.Get_processor_name());
    }
  }
}
