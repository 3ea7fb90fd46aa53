package mpi4j.loader;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi.MPI;
import mpi4j.internal.Library;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which library a rank takes. The real MPICH of the build stands in the places of other MPIs. */
class DiscoveryTest {
  private static final Path MPICH =
      Suite.root()
          .resolve(".toolchain/embedded")
          .resolve(System.getProperty("os.arch").replace("amd64", "x86_64"));

  @TempDir Path prefix;

  /** Prints the library. */
  static final class ShowLibrary {
    public static void main(String[] args) {
      MPI.Init(args);
      System.out.println(Library.load().path());
      MPI.Finalize();
    }
  }

  @BeforeEach
  void installALauncher() throws IOException {
    Files.createDirectories(prefix.resolve("bin"));
    Files.createDirectories(prefix.resolve("lib"));
    for (String program : List.of("bin/mpiexec", "bin/hydra_pmi_proxy")) {
      Files.copy(MPICH.resolve(program), prefix.resolve(program));
    }
    Files.createSymbolicLink(prefix.resolve("lib/mpich"), MPICH.resolve("lib/mpich"));
  }

  @Test
  void aLibraryNamedAsMvapichsIsTakenFromBesideItsLauncher() throws IOException {
    Path library = install("libmpi.so.0");

    Job.Result result = underTheLauncher().run().assertSuccess();

    assertEquals(library + "\n", result.output());
  }

  @Test
  void aLaunchersBrokenLibraryIsAnErrorAndNoOtherIsTaken() throws IOException {
    Path library = Files.writeString(prefix.resolve("lib/libmpi.so.12"), "damaged");

    Job.Result result = underTheLauncher().environment("LD_LIBRARY_PATH", MPICH + "/lib").run();

    assertTrue(result.status() != 0 && result.stderr().contains(library + ": "), result::toString);
    assertFalse(result.stdout().contains(MPICH.toString()), result::toString);
  }

  @Test
  void aLibraryFromElsewhereThanTheLauncherIsAnnounced() {
    Job.Result result = underTheLauncher().environment("LD_LIBRARY_PATH", MPICH + "/lib").run();

    assertEquals(MPICH + "/lib/libmpi.so.12\n", result.assertSuccess().stdout());
    assertTrue(result.stderr().contains(", and took " + MPICH + "/lib/"), result::toString);
  }

  @Test
  void craysModuleNamesItsLibrary() throws IOException {
    Path library = install("libmpi_gnu.so.12");
    Job job = Job.of(ShowLibrary.class).environment("CRAY_MPICH_DIR", prefix.toString());
    job.environment("MPI4J_LIBRARY", null).environment("MPI4J_LAUNCHER", null);

    assertEquals(library + "\n", job.run().assertSuccess().stdout());
  }

  @Test
  void aNamedLauncherThatHasNoMpiLeavesTheChoiceToThePath() throws IOException {
    Path library = install("libmpi.so.12");
    Job job = Job.of(ShowLibrary.class).environment("PATH", prefix.resolve("bin").toString());
    job.environment("MPI4J_LIBRARY", null).environment("MPI4J_LAUNCHER", "/usr/bin/env");

    assertEquals(library + "\n", job.run().assertSuccess().stdout());
  }

  private Path install(String name) throws IOException {
    return Files.createSymbolicLink(
        prefix.resolve("lib").resolve(name), MPICH.resolve("lib/libmpi.so.12"));
  }

  private Job underTheLauncher() {
    String classPath = System.getProperty("java.class.path");
    String access = "--enable-native-access=ALL-UNNAMED";
    Path mpiexec = prefix.resolve("bin/mpiexec");
    return Job.command(
            mpiexec, "-n", 1, Suite.java(), access, "-cp", classPath, ShowLibrary.class.getName())
        .environment("MPI4J_LIBRARY", null);
  }
}
