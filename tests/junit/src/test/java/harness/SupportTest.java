package harness;

import static harness.Console.assertHas;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import mpi4j.support.Job;
import mpi4j.support.Surface;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The checks that the other suites rely on can fail. */
class SupportTest {
  @Test
  void jobPassesInputEnvironmentAndFolder(@TempDir Path folder) throws IOException {
    Job.Result result =
        Job.command("sh", "-c", "cat; echo $WORD $MPI4J_LAUNCHER; pwd -P >&2; exit 3")
            .stdin("in ")
            .environment("WORD", "word")
            .environment("MPI4J_LAUNCHER", null)
            .folder(folder)
            .run();
    assertEquals(3, result.status());
    assertEquals("in word\n", result.stdout());
    assertEquals(folder.toRealPath() + "\n", result.stderr());
  }

  @Test
  void jobFailsAtItsTimeLimit() {
    Job job = Job.command("sh", "-c", "echo begun; sleep 60").timeoutSeconds(1);
    assertHas(
        assertThrows(AssertionError.class, job::run).getMessage(), "did not end in 1 s", "begun\n");
  }

  @Test
  void jobFailsOnJniWarning() {
    Job job = Job.command("echo", "WARNING in native method: JNI call made with exception pending");
    assertHas(assertThrows(AssertionError.class, job::run).getMessage(), "-Xcheck:jni warned");
  }

  @Test
  void surfaceFindsEachKindOfDifference() {
    List<String> sound =
        List.of(
            "mpi.Cartcomm\tpublic class mpi.Cartcomm extends mpi.Comm",
            "mpi.Cartcomm\tpublic int Rank()\tmpj",
            "mpi.CartParms\tpublic mpi.CartParms()",
            "mpi.CartParms\tpublic int[] dims",
            "java.util.Objects\tpublic static <T> T requireNonNull(T obj)");
    assertEquals(List.of(), Surface.faults(sound));
    for (String wrong :
        List.of(
            "mpi.None\tpublic class mpi.None",
            "mpi.Comm\tpublic class mpi.Comm extends mpi.Group",
            "mpi.Comm\tpublic interface mpi.Comm",
            "mpi.Comm\tpublic long Rank()",
            "mpi.Comm\tpublic static int Rank()",
            "mpi.Comm\tpublic int Rank(int other)",
            "mpi.Comm\tpublic long handle",
            "mpi.Comm\tpublic mpi.Comm()",
            "java.lang.String\tpublic class java.lang.String")) {
      assertEquals(1, Surface.faults(List.of(wrong)).size(), wrong);
    }
  }
}
