package mpi4j.launcher;

import static mpi4j.launcher.Commands.MPJ_JAR;
import static mpi4j.launcher.Commands.SOURCES;
import static mpi4j.launcher.Commands.assertReported;

import java.nio.file.Path;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The machine's own launcher, with none of our commands. */
class PlainLauncherTest {
  @Test
  void runsASourceFileThatSendsObjectsOfItsOwnClasses(@TempDir Path folder) {
    Path source = SOURCES.resolve("mpijava/Parcels.java");
    String path = Suite.java().getParent() + ":" + System.getenv("PATH");

    Job.Result result =
        Job.command("java", "-cp", MPJ_JAR, source)
            .ranks(4)
            .folder(folder)
            .environment("PATH", path)
            .run()
            .assertSuccess();

    for (int rank = 0; rank < 4; rank++) {
      int sender = (rank + 3) % 4;
      assertReported(result, rank, "got", "item" + sender + "@" + sender);
    }
  }
}
