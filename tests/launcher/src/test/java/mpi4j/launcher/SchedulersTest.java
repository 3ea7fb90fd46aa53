package mpi4j.launcher;

import static mpi4j.launcher.Commands.CORES;
import static mpi4j.launcher.Commands.assertAllReported;
import static mpi4j.launcher.Commands.assertContains;
import static mpi4j.launcher.Commands.assertRefused;
import static mpi4j.launcher.Commands.command;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands in an allocation, as its variables describe it, and under another launcher. */
class SchedulersTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SLURM_JOB_ID=1;SLURM_TASKS_PER_NODE=4(x3),1 | | 13 |",
        "SLURM_JOB_ID=1;SLURM_JOB_CPUS_PER_NODE=8(x2);SLURM_CPUS_PER_TASK=4 | | 4 |",
        "PBS_NODEFILE=FILE | a/a/b//a | 4 | a:3,b:1",
        "LSB_JOBID=1;LSB_MCPU_HOSTS=a 2 b 3 | | 5 | a:2,b:3",
        "PE_HOSTFILE=FILE | a 4 all.q@a UNDEFINED/b 3 all.q@b UNDEFINED | 7 | a:4,b:3"
      })
  void withNoCountTheAllocationIsFilled(String variables, String lines, int ranks, String hosts)
      throws IOException {
    String line = dryRun(variables, lines).assertSuccess().stdout();

    assertContains(line, " -n " + ranks + " ");
    if (Suite.isOpenMpi() && hosts != null) {
      assertContains(line, " --host " + hosts + " ");
    }
  }

  @Test
  void anAllocationThatCannotBeReadIsNamed() throws IOException {
    Job.Result result = dryRun("PE_HOSTFILE=FILE", "a many");

    assertEquals(1, result.status(), result::toString);
    assertContains(result.stderr(), "the slots of a in PE_HOSTFILE must be a whole number");
  }

  @Test
  void underALauncherEachCommandIsOneRankOfItsJob() {
    Job.Result result = command("mpi4j", "run", "Report", "a b").ranks(3).run().assertSuccess();

    assertAllReported(result, 3, "size", 3);
    assertAllReported(result, 3, "given", "a b");
    assertAllReported(result, 3, "cores", Math.max(1, CORES / 3));
  }

  @Test
  void underALauncherAnotherCountIsRefused() {
    assertRefused(
        command("mpi4j", "run", "-n", 3, "Report").environment("SLURM_STEP_NUM_TASKS", "2"),
        "3 ranks are asked for, but a launcher has started this command as a job of 2");
  }

  @Test
  void aLauncherThatTellsNoSizeStillMakesTheCommandOneRank() {
    Job job = command("mpi4j", "run", "--dry-run", "Report").environment("ALPS_APP_PE", "5");

    assertContains(job.run().assertSuccess().stdout(), "/bin/sh -c 'cd ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PMIX_RANK", "PALS_RANKID", "ALPS_APP_PE"})
  void mpjrunGivesMainTheRankThatAnyLauncherTells(String variable) throws IOException {
    Path source = folder.resolve("Echo.java");
    Files.writeString(
        source,
        "class Echo { public static void main(String[] a) { System.out.print(a[0] + a[1]); } }");
    Job job = command("mpjrun.sh", "-np", "8", source).environment(variable, "5");

    assertEquals("58", job.run().assertSuccess().stdout());
  }

  /** A slash in the lines of the file stands for Windows' line end. */
  private Job.Result dryRun(String variables, String lines) throws IOException {
    assumeFalse(Suite.launcher().isEmbedded(), "the embedded MPICH refuses allocations");
    Path file = folder.resolve("hosts");
    Files.writeString(file, String.valueOf(lines).replace("/", "\r\n"));
    Job job = command("mpi4j", "run", "--dry-run", "--api", "mpijava", "Report");
    for (String variable : variables.split(";")) {
      String[] parts = variable.split("=");
      job.environment(parts[0], parts[1].replace("FILE", file.toString()));
    }
    return job.run();
  }
}
