package mpi4j.launcher;

import static mpi4j.launcher.Commands.CORES;
import static mpi4j.launcher.Commands.PROGRAMS;
import static mpi4j.launcher.Commands.assertAllReported;
import static mpi4j.launcher.Commands.assertContains;
import static mpi4j.launcher.Commands.assertRefused;
import static mpi4j.launcher.Commands.assertReported;
import static mpi4j.launcher.Commands.command;
import static mpi4j.launcher.Commands.copyFolder;
import static mpi4j.launcher.Commands.tool;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MpjrunTest {
  @TempDir Path folder;

  @Test
  void passesArgumentsVerbatimAfterMpjsThreeFromALinkedDistributionWithSpaces() throws IOException {
    Path home = folder.resolve("it's my $HOME");
    copyFolder(Suite.dist(), home);
    Path link = folder.resolve("link");
    Files.createSymbolicLink(link, folder.relativize(home.resolve("bin/mpjrun.sh")));
    List<String> arguments =
        List.of(
            "two words",
            "",
            ":",
            "$HOME",
            "`id`",
            "$(id)",
            "it's",
            "\"",
            "\\",
            "*",
            "a\nb",
            ";",
            "@file",
            "-np",
            "9",
            "-dev",
            "-cp",
            "tcp",
            "--mca",
            "a",
            "b",
            "-h",
            "");

    Job.Result result =
        command(link, "-np", 3, "-Dgreeting=a 'b' : $c", "Report", arguments).run().assertSuccess();

    String own = String.join("|", arguments).replace("\n", "\\n");
    for (int rank = 0; rank < 3; rank++) {
      assertReported(result, rank, "given", rank + "|3|smpdev|" + own);
    }
    assertAllReported(result, 3, "own", own);
    assertAllReported(result, 3, "size", 3);
    assertAllReported(result, 3, "greeting", "a 'b' : $c");
    assertAllReported(result, 3, "cores", Math.max(1, CORES / 3));
    assertAllReported(result, 3, "frames", 1);
    assertAllReported(result, 3, "systemLoader", true);
  }

  @Test
  void forwardsInputAndKeepsBlankLinesAndStandardErrorApart() {
    Job.Result result =
        command("mpjrun.sh", "-np", 1, "-Dreads=true", "-Dstreams=true", "Report")
            .stdin("typed by hand\n")
            .run()
            .assertSuccess();

    assertReported(result, 0, "input", "typed by hand");
    assertReported(result, 0, "cores", CORES);
    assertContains(result.stdout(), "above\n\nbelow\n");
    assertFalse(result.stdout().contains("complaint"), result::toString);
    // From JDK 24 on, a warning of native access would be here too.
    assertEquals("complaint\n", result.stderr());
  }

  @Test
  void starterJarTakesTheRanksAfterTheClassAndIgnoresTheDaemonsOptions() throws IOException {
    List<?> ignored = List.of("-dport", 1, "-psl", 2, "-mxboardnum", 3, "-src");
    List<?> starter = List.of("-jar", Suite.dist().resolve("lib/starter.jar"));

    Job.Result result =
        command(Suite.java(), starter, ignored, "-wdir", PROGRAMS, "Report", "x", "-np", 2, "y")
            .folder(folder)
            .run()
            .assertSuccess();

    assertReported(result, 1, "given", "1|2|smpdev|x|y");
    assertAllReported(result, 2, "folder", PROGRAMS.toRealPath());
  }

  @Test
  void runsAJarAsItsManifestSays() throws IOException {
    tool("jar", "cf", folder.resolve("library.jar"), "-C", PROGRAMS, "Report.class");
    Path manifest = folder.resolve("manifest");
    Files.writeString(
        manifest, "Main-Class: Report\nClass-Path: library.jar\nAdd-Opens: java.base/java.lang\n");
    tool("jar", "cfm", folder.resolve("my app.jar"), manifest, "-C", PROGRAMS, "Ending.class");

    Job.Result result =
        command("mpjrun", "-jar", "my app.jar", "x").folder(folder).run().assertSuccess();

    assertAllReported(result, CORES, "size", CORES);
    assertAllReported(result, CORES, "own", "x");
    assertAllReported(result, CORES, "opensLang", true);
  }

  @Test
  void aClusterDeviceRunsOnTheHostsOfTheMachinesFile() throws IOException {
    Files.writeString(folder.resolve("machines"), "# mine\r\n\r\nLocalhost \r\nlocalhost:2\r\n");

    Job.Result result =
        command("mpjrun.sh", "--verbose", "-np", 4, "-dev", "niodev", "-cp", PROGRAMS, "Report")
            .folder(folder)
            .environment("OMP_NUM_THREADS", "64")
            .run()
            .assertSuccess();

    assertContains(result.stderr(), " localhost:4 ");
    assertReported(result, 3, "given", "3|4|niodev");
    assertAllReported(result, 4, "cores", Math.max(1, CORES / 4));
  }

  @Test
  void multicoreReadsNoMachinesFile() throws IOException {
    Files.writeString(folder.resolve("machines"), "not a list of hosts");

    String line =
        command("mpjrun.sh", "--dry-run", "A").folder(folder).run().assertSuccess().stdout();

    assertFalse(line.contains(" --host ") || line.contains(" -hosts "), line);
  }

  @Test
  void inASlurmAllocationTheSchedulersHostsAndTasksCount() throws IOException {
    Files.writeString(folder.resolve("machines"), "not a list of hosts");

    Job.Result result =
        inAllocation(command("mpjrun.sh", "-dev", "hybdev", "-cp", PROGRAMS, "Report"));

    assertAllReported(result, 3, "size", 3);
    assertAllReported(result, 3, "cores", Math.max(1, CORES / 3));
  }

  @Test
  void inASlurmAllocationMulticoreStaysOnThisHost() {
    Job.Result result = inAllocation(command("mpjrun.sh", "--dry-run", "-dev", "multicore", "A"));

    assertContains(result.stdout(), " localhost:3 ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "-np 2 | the program to run is missing",
        "-np | the value of -np is missing",
        "-np 0 Report | -np must be a whole number from 1, but is '0'",
        "-dev infiniband Report | -dev must be one of",
        "-dev niodev Report | cannot read the file of hosts",
        "-wdir nowhere Report | there is no folder nowhere",
        "-jar none.jar | there is no file none.jar",
        "-jar Report.class | Report.class is not a jar",
        "-debug 8000 Report | -debug is not supported",
        "-yarn Report | -yarn is not supported"
      })
  void namesTheMistakeInACommandLine(String words, String reason) {
    assertRefused(command("mpjrun.sh", List.of(words.split(" "))), reason);
  }

  private Job.Result inAllocation(Job job) {
    Map.of(
            "SLURM_JOB_ID", "1",
            "SLURM_JOBID", "1",
            "SLURM_NODELIST", "localhost",
            "SLURM_NNODES", "1",
            "SLURM_NTASKS", "3",
            "SLURM_TASKS_PER_NODE", "3",
            // There is no srun here for the launchers to start their daemons with.
            "OMPI_MCA_plm", "^slurm",
            "PRTE_MCA_plm", "^slurm",
            "HYDRA_LAUNCHER", "fork")
        .forEach(job::environment);
    return job.folder(folder).run().assertSuccess();
  }
}
