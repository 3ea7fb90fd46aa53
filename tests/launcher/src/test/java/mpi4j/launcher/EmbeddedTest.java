package mpi4j.launcher;

import static java.nio.file.attribute.PosixFilePermissions.fromString;
import static mpi4j.launcher.Commands.assertAllReported;
import static mpi4j.launcher.Commands.assertContains;
import static mpi4j.launcher.Commands.command;
import static mpi4j.launcher.Commands.java;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A machine with no MPI. */
class EmbeddedTest {
  private static final Path WITHOUT_MPI = Suite.root().resolve("tools/without-mpi");
  private static final Path MPI4J = Suite.dist().resolve("bin/mpi4j");

  @TempDir Path folder;

  @BeforeAll
  static void canHideTheMachinesMpi() {
    Job.Result trial = Job.command(WITHOUT_MPI, "true").run();
    assumeTrue(trial.status() == 0, () -> "cannot hide MPI here: " + trial.output());
  }

  @Test
  void doctorSaysThatTheEmbeddedMpichIsInUseAndWhy() {
    String report = withoutMpi(MPI4J, "doctor").run().assertSuccess().stdout();

    assertContains(report, " the embedded MPICH, since neither mpiexec nor mpirun is on PATH\n");
    assertContains(report, " " + cache() + "/mpich-5.");
    assertContains(report, "Two-rank check: passed\n");
  }

  @Test
  void theMachinesOwnMpiWinsAndNothingIsUnpacked() {
    Job job = command("mpi4j", "doctor").environment("MPI4J_LAUNCHER", null);
    job.environment("MPI4J_LIBRARY", null).environment("HOME", home().toString());
    assumeTrue(Job.command("sh", "-c", "command -v mpiexec").run().status() == 0, "no mpiexec");

    assertContains(job.run().assertSuccess().stdout(), " the machine's own, since mpiexec is on");
    assertFalse(Files.exists(cache()));
  }

  @Test
  void jvmsThatStartAtOnceUnpackOnceWhatOnlyTheirUserCanWrite() throws IOException {
    List<Job.Running> jobs =
        Stream.generate(() -> withoutMpi(java("Report")).start()).limit(4).toList();
    for (Job.Running job : jobs) {
      try (job) {
        assertAllReported(job.await().assertSuccess(), 1, "size", 1);
      }
    }
    Map<Path, Object> unpacked = filesOfCache();
    for (Path file : unpacked.keySet()) {
      assertEquals(fromString("rwx------"), Files.getPosixFilePermissions(file), file::toString);
    }

    assertAllReported(withoutMpi(java("-Dmpi4j.ranks=3", "Report")).run(), 3, "size", 3);
    assertEquals(unpacked, filesOfCache());
  }

  @Test
  void whatAKilledJvmOrACleanerLeavesIsMadeWhole() throws IOException {
    withoutMpi(MPI4J, "run", "--dry-run", "Report").run().assertSuccess();
    Path library = inCache("libmpi.so.12");
    long size = Files.size(library);
    Files.writeString(library, "cut short");
    Files.delete(inCache("hydra_pmi_proxy"));
    Files.writeString(cache().resolve("unfinished"), "half a file");

    assertAllReported(withoutMpi(MPI4J, "run", "-n", 2, "Report").run(), 2, "size", 2);
    assertEquals(size, Files.size(library));
    assertFalse(Files.exists(cache().resolve("unfinished")));
  }

  @Test
  void aCacheThatOthersCanWriteIsNeverUsed() throws IOException {
    Files.setPosixFilePermissions(Files.createDirectories(cache()), fromString("rwxrwxrwx"));
    Job job = withoutMpi(java("-Djava.io.tmpdir=" + folder, "Report"));

    assertAllReported(job.run(), 1, "size", 1);
    assertEquals(List.of(cache()), List.copyOf(filesOfCache().keySet()));

    Path second = folder.resolve("mpi4j-cache-" + Files.getAttribute(folder, "unix:uid"));
    Files.setPosixFilePermissions(second, fromString("rwxrwx---"));
    Job.Result refused = job.run();
    assertEquals(1, refused.status(), refused::toString);
    assertContains(refused.stderr(), second + " will not do");
    assertContains(refused.stderr(), "other users can write to it");
  }

  @Test
  void itListensOnLoopbackAloneAndTheRanksAreNotPreloaded() throws IOException {
    try (OwnNetwork network = new OwnNetwork()) {
      Job job =
          network.command(
              WITHOUT_MPI, MPI4J.resolveSibling("mpjrun.sh"), "-np", 2, "Ending", "never");
      try (Job.Running running = asNewUser(job).environment("UCX_TLS", "all").start()) {
        running.awaitOutput("waiting 1");
        String sockets = network.command("ss", "-Hlntu").run().assertSuccess().stdout();

        List<String> addresses =
            sockets.lines().map(row -> row.split(" +")[4].split(":")[0]).toList();
        assertEquals(List.of("127.0.0.1"), addresses, sockets);
        for (ProcessHandle process : running.process().descendants().toList()) {
          String maps = Files.readString(Path.of("/proc/" + process.pid() + "/maps"));
          assertFalse(maps.contains("libjvm") && maps.contains("loopback"), process::toString);
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "SLURM_JOB_ID, an allocation of Slurm",
    "PBS_JOBID, an allocation of PBS",
    "LSB_JOBID, an allocation of LSF",
    "SGE_JOB_SPOOL_DIR, an allocation of Grid Engine",
    "PMIX_RANK, another launcher has started"
  })
  void inAnAllocationOrUnderAnotherLauncherAMissingMpiIsAnError(String variable, String reason) {
    for (Job job :
        List.of(withoutMpi(java("Report")), withoutMpi(MPI4J, "run", "-n", 2, "Report"))) {
      Job.Result result = job.environment(variable, "1").run();

      assertEquals(1, result.status(), result::toString);
      assertContains(result.stderr(), reason);
      assertContains(result.stderr(), "load your cluster's MPI module");
    }
    assertFalse(Files.exists(cache()));
  }

  @Test
  void theOptionThatNamesAFolderMovesTheCache() {
    Job job = withoutMpi(MPI4J, "run", "--dry-run", "-Dmpi4j.tmpdir=" + folder, "Report");

    assertContains(job.run().assertSuccess().stdout(), folder + "/mpi4j-cache-");
    assertFalse(Files.exists(cache()));
  }

  @Test
  void otherHostsAreRefused() throws IOException {
    Path hosts = Files.writeString(folder.resolve("hosts"), "localhost\nnode7.invalid\n");

    Job.Result result =
        withoutMpi(MPI4J, "run", "--dry-run", "-n", 2, "--hostfile", hosts, "Report").run();

    assertEquals(1, result.status(), result::toString);
    assertContains(result.stderr(), "this host alone. To use node7.invalid, install");
  }

  @Tag("stress")
  @ParameterizedTest
  @CsvSource({"exit, 4", "abort, 5", "throw, 1", "exit-before-init, 6", "exit-after-finalize, 7"})
  void theStatusIsTheJobs(String way, int status) {
    Job.Result result =
        withoutMpi(MPI4J.resolveSibling("mpjrun.sh"), "-np", 2, "Ending", way).run();

    assertEquals(status, result.status(), result::toString);
  }

  @Test
  void theJarHasTheLicencesAndIsUnderTenMegabytesForEachProcessor() throws IOException {
    Path file = Suite.dist().resolve("lib/mpi4j-mpich.jar");
    try (FileSystem jar = FileSystems.newFileSystem(file);
        Stream<Path> processors = Files.list(jar.getPath("mpi4j/embedded-mpich"))) {
      assertTrue(Files.size(file) < 10_000_000 * processors.count());
      assertContains(Files.readString(jar.getPath("META-INF/licenses/mpich/LICENSE")), "Argonne");
    }
  }

  private Job withoutMpi(Object... words) {
    return asNewUser(command(WITHOUT_MPI, words));
  }

  private Job asNewUser(Job job) {
    job.environment("UCX_TLS", null).environment("HYDRA_IFACE", null);
    return job.environment("HOME", home().toString()).environment("XDG_CACHE_HOME", null);
  }

  private Path home() {
    return folder.resolve("a user's $HOME");
  }

  private Path cache() {
    return home().resolve(".cache/mpi4j");
  }

  private Path inCache(String name) throws IOException {
    return filesOfCache().keySet().stream().filter(file -> file.endsWith(name)).findAny().get();
  }

  /** Returns when each file and folder was last written. */
  private Map<Path, Object> filesOfCache() throws IOException {
    try (Stream<Path> files = Files.walk(cache())) {
      return files.collect(Collectors.toMap(file -> file, file -> file.toFile().lastModified()));
    }
  }
}
