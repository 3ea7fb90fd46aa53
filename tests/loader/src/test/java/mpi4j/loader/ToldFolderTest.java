package mpi4j.loader;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi4j.loader.DiscoveryTest.ShowLibrary;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With a separate PRRTE, or from pip, Open MPI 5's library is not beside the ranks' parent. */
class ToldFolderTest {
  @Test
  void theFolderThatOpenMpiTellsComesFirst(@TempDir Path folder) throws IOException {
    assumeTrue(Suite.isOpenMpi(), "only Open MPI tells its folder");
    Path own = Path.of(Job.of(ShowLibrary.class).ranks(1).run().assertSuccess().stdout().strip());
    Path told = Files.createSymbolicLink(folder.resolve("told"), own.getParent());
    String classPath = System.getProperty("java.class.path");
    String main = ShowLibrary.class.getName();
    Job job = Job.command("env", "OMPI_LIBDIR_LOC=" + told, Suite.java(), "-cp", classPath, main);

    Job.Result result = job.ranks(1).run().assertSuccess();

    assertEquals(told.resolve(own.getFileName()) + "\n", result.stdout());
  }
}
