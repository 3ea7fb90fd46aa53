package mpi4j.launcher;

import static mpi4j.launcher.Commands.PROGRAMS;
import static mpi4j.launcher.Commands.assertAllReported;
import static mpi4j.launcher.Commands.assertContains;
import static mpi4j.launcher.Commands.assertRefused;
import static mpi4j.launcher.Commands.command;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The settings that the commands check, and those that they give to the ranks. */
class SettingsTest {
  private static final String MIXED = "MPI4J_MIXED_JOB";
  private static final String PARAMETER = "pml_ob1_max_rdma_per_request";
  private static final String RDMA = "OMPI_MCA_" + PARAMETER;

  private static Job variables(String... launcherOptions) {
    List<String> options = Stream.of(launcherOptions).flatMap(it -> Stream.of("-L", it)).toList();
    return command("mpi4j", "run", "-n", 2, options, "-cp", PROGRAMS, "Variables", MIXED, RDMA);
  }

  private static void assertGiven(Job job, int ranks, String mixed, String rdmaOnOpenMpi) {
    Job.Result result = job.run().assertSuccess();
    assertAllReported(result, ranks, MIXED, mixed);
    assertAllReported(result, ranks, RDMA, Suite.isOpenMpi() ? rdmaOnOpenMpi : null);
  }

  @Test
  void ranksAreToldThatAllRunMpi4j() {
    assertGiven(command("mpjrun.sh", "-np", 2, "Variables", MIXED, RDMA), 2, "0", "00");
  }

  @Test
  void theUsersEnvironmentWins() {
    Job job = variables().environment(MIXED, "1");
    assertGiven(job.environment(RDMA, Suite.isOpenMpi() ? "4" : null), 2, "1", "4");
  }

  @Test
  void theUsersLauncherOptionsWin() {
    Job job =
        Suite.isOpenMpi()
            ? variables("-x", MIXED + "=1", "--mca", PARAMETER, "4")
            : variables("-genv", MIXED, "1");
    assertGiven(job, 2, "1", "4");
  }

  @Test
  void theUsersParameterFileWins(@TempDir Path home) throws IOException {
    assumeTrue(Suite.isOpenMpi(), "only Open MPI has parameter files");
    Files.writeString(
        Files.createDirectory(home.resolve(".openmpi")).resolve("mca-params.conf"),
        PARAMETER + " = 3\n# " + PARAMETER + " = 5\n");
    assertGiven(variables().environment("HOME", home.toString()), 2, "0", "3");
  }

  @Test
  void aJobWithAnotherProgramIsNotDeclaredOurs() {
    String other = "exec \"$0\" -cp \"$1\" Variables " + MIXED + " " + RDMA;
    String classPath = Commands.MPJ_JAR + ":" + PROGRAMS;
    Job job = variables("sh", "-c", other, Suite.java().toString(), classPath, ":", "-n", "1");
    assertGiven(job, 3, null, "00");
  }

  @Test
  void aBadPropertyIsRefusedBeforeAnyRankStarts() {
    assertRefused(
        command("mpjrun.sh", "-Dmpi4j.maxObjectBytes=3000000000", "Report"),
        "-Dmpi4j.maxObjectBytes must be a whole number from 1 to 2000000000, but is '3000000000'");
    assertRefused(
        command("prunjava", 2, "-Dmpi4j.pin", "Report"),
        "-Dmpi4j.pin must be one of true, false, but is ''");
  }

  @Test
  void checkMakesRanksThatDisagreeThrow() {
    Job.Result result = command("mpi4j", "run", "-n", 2, "--check", "TwoRoots").run();
    assertAllReported(result.assertSuccess(), 2, "otherSideNamed", true);
  }

  @Test
  void thePropertyChoosesTheLauncherAndIsNamedIfThereIsNone() {
    Job.Result result = command("mpi4j", "run", "-Dmpi4j.launcher=absent", "Report").run();
    assertEquals(1, result.status(), result::toString);
    assertContains(
        result.stderr(),
        "-Dmpi4j.launcher must be a program on PATH or the path of one, but is 'absent'");
  }
}
