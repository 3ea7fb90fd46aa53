package mpi4j.loader;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import mpi.MPI;
import mpi4j.internal.Library;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnpackingTest {
  private static final String MOUNT =
      "mount -t tmpfs -o \"$1\" none \"$0\" && shift && exec \"$@\"";

  @TempDir Path folder;
  @TempDir Path other;

  /** Prints the number of ranks, by a reduction. */
  static final class CountRanks {
    public static void main(String[] args) {
      MPI.Init(args);
      int[] count = {1};
      MPI.COMM_WORLD.allReduce(count, 1, MPI.INT, MPI.SUM);
      System.out.println(count[0]);
      MPI.Finalize();
    }
  }

  /** Prints the ABI that the loader chose. */
  static final class ShowAbi {
    public static void main(String[] args) {
      MPI.Init(args);
      System.out.println(Library.load().abi());
      MPI.Finalize();
    }
  }

  @Test
  void ranksThatShareAFolderAllLoadAndLeaveNothing() throws IOException {
    Job job = Job.of(CountRanks.class).jvmOptions("-Dmpi4j.tmpdir=" + folder).ranks(8);
    assertEquals(Collections.nCopies(8, "8"), job.run().assertSuccess().sortedLines());
    try (Stream<Path> left = Files.list(folder)) {
      assertEquals(List.of(), left.toList());
    }
  }

  @Test
  void theBridgeFitsTheLaunchersLibrary() {
    boolean standard = System.getenv().getOrDefault("MPI4J_LIBRARY", "").contains("libmpi_abi");
    String abi = standard ? "abi" : Suite.isOpenMpi() ? "openmpi" : "mpich";
    assertEquals(
        List.of(abi, abi), Job.of(ShowAbi.class).ranks(2).run().assertSuccess().sortedLines());
  }

  @Test
  void aMissingFolderIsNamedWithTheSetting() {
    Path missing = folder.resolve("missing");
    Job.Result result = Job.of(CountRanks.class).jvmOptions("-Dmpi4j.tmpdir=" + missing).run();
    assertEquals(1, result.status(), result::toString);
    assertTrue(
        result.stderr().contains("-Dmpi4j.tmpdir must be a folder that exists, but is '" + missing),
        result::toString);
  }

  @Test
  void aNoexecFolderIsNamedWithTheSettingThatCuresIt() {
    assertNamesTheSetting(runWithTemporaryFolder("noexec"), folder);
    Job.Result cured = runWithTemporaryFolder("noexec", "-Dmpi4j.tmpdir=" + other);
    assertEquals(List.of("1"), cured.assertSuccess().sortedLines());
  }

  @Test
  void aFullFolderIsNamedWithTheSetting() {
    assertNamesTheSetting(runWithTemporaryFolder("size=16k"), folder);
  }

  private static void assertNamesTheSetting(Job.Result result, Path folder) {
    assertNotEquals(0, result.status(), result::toString);
    assertTrue(result.stderr().contains("native library from " + folder), result::toString);
    assertTrue(
        result.stderr().contains("noexec, name another with -Dmpi4j.tmpdir"), result::toString);
  }

  /** Runs a rank whose temporary folder is a file system that no other process sees. */
  private Job.Result runWithTemporaryFolder(String mountOptions, String... jvmOptions) {
    List<Object> command = new ArrayList<>(List.of("unshare", "--mount"));
    if (!System.getProperty("user.name").equals("root")) {
      command.add("--map-root-user");
    }
    command.addAll(List.of("sh", "-c", MOUNT, folder, mountOptions));
    Job.Result trial =
        Job.command(Stream.concat(Stream.of("env"), command.stream()).toList()).run();
    assumeTrue(trial.status() == 0, () -> "cannot mount a file system here: " + trial.stderr());

    command.addAll(List.of(Suite.java(), "-Djava.io.tmpdir=" + folder));
    command.addAll(List.of(jvmOptions));
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), CountRanks.class.getName()));
    return Job.command(command).ranks(1).run();
  }
}
