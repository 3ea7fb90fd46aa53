package mpi4j.onesided;

import static mpi.MPI.COMM_SELF;
import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.INFO_NULL;
import static mpi.MPI.INT;
import static mpi4j.onesided.Checks.array;
import static mpi4j.onesided.Checks.ints;
import static mpi4j.onesided.Checks.next;
import static mpi4j.onesided.Checks.rank;
import static mpi4j.onesided.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Windows and files at the end of a job, beside C ranks, and in the examples. */
class WholeJobTest {
  @TempDir Path folder;

  private static int[] contents(Path file) throws IOException {
    return array(
        ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.nativeOrder()).asIntBuffer());
  }

  @Test
  void finalizeClosesWhatIsOpenAndBuffersOutliveIt() throws IOException {
    Path file = folder.resolve("data");
    Job.Result result = Job.of(Untidy.class, file.toString()).ranks(2).run().assertSuccess();
    assertEquals(List.of("1 11 21", "2 12 22"), result.sortedLines(), result::toString);
    // Open MPI 5 complains of each window for which it cannot use UCX.
    assertEquals("", result.stderr().replaceAll(".*osc_ucx_component.*", "").strip());
    assertArrayEquals(IntStream.range(0, 2 * Untidy.INTS).toArray(), contents(file));
  }

  /** Ends with a lock held, a fence open and a write under way. */
  static final class Untidy {
    static final int INTS = 1 << 20;

    public static void main(String[] args) {
      MPI.Init(args);
      IntBuffer own = ints(0);
      Win created = new Win(own, 1, 1, INFO_NULL, COMM_WORLD);
      created.fence(0);
      created.put(ints(1 + next()), 1, INT, next(), 0, 1, INT);

      Win shared = Win.allocateShared(4, 4, INFO_NULL, COMM_WORLD);
      ByteBuffer neighbours = shared.getBuffer(next());
      shared.lock(MPI.LOCK_EXCLUSIVE, rank(), 0);
      shared.put(ints(11 + next()), 1, INT, rank(), 0, 1, INT);

      ByteBuffer alone = Win.allocate(1 << 20, 1, INFO_NULL, COMM_SELF).getBuffer();
      alone.putInt(0, 21 + rank());
      new Win(INFO_NULL, COMM_WORLD).attach(ints(0), 1);

      File file = new File(COMM_WORLD, args[0], MPI.MODE_CREATE | MPI.MODE_WRONLY);
      int first = rank() * INTS;
      file.iWriteAt(4L * first, IntStream.range(first, first + INTS).toArray(), INTS, INT);
      MPI.Finalize();
      System.gc();
      System.out.println(own.get(0) + " " + neighbours.getInt(0) + " " + alone.getInt(0));
    }
  }

  @Test
  void aFatalHandlerOnAWindowEndsTheJob() {
    Job.Result result = Job.of(Fatal.class).ranks(1).run();
    assertNotEquals(0, result.status(), result::toString);
    assertTrue(result.stderr().contains("rank 0 is not locked"), result::toString);
    assertFalse(result.stdout().contains("caught"), result::toString);
  }

  static final class Fatal {
    public static void main(String[] args) {
      MPI.Init(args);
      Win win = Win.allocate(4, 4, INFO_NULL, COMM_WORLD);
      win.setErrhandler(MPI.ERRORS_ARE_FATAL);
      try {
        win.unlock(0);
      } catch (MPIException e) {
        System.out.println("caught");
      }
      MPI.Finalize();
    }
  }

  @Test
  void windowsAndFilesAreSharedWithARankInC() throws IOException {
    String file = folder.resolve("data").toString();
    Job.of(
            Mixed.class,
            file,
            ":",
            "-n",
            "1",
            Suite.compileC("onesided", folder).toString(),
            "mixed",
            file)
        .ranks(1)
        .run()
        .assertSuccess();
    assertArrayEquals(new int[] {6, 7}, contents(Path.of(file)));
  }

  static final class Mixed {
    public static void main(String[] args) {
      MPI.Init(args);
      exchange(
          new Win(ints(0), 1, 1, INFO_NULL, COMM_WORLD),
          win -> refused(MPI.ERR_RMA_FLAVOR, () -> win.getSize(1)));
      exchange(
          Win.allocate(4, 4, INFO_NULL, COMM_WORLD),
          win -> refused(MPI.ERR_RMA_FLAVOR, win::getBuffer));
      exchange(
          Win.allocateShared(4, 4, INFO_NULL, COMM_WORLD),
          win -> {
            assertEquals(41, win.getBuffer(1).getInt(0));
            refused(MPI.ERR_RMA_RANGE, () -> win.put(ints(0), 1, INT, 1, 1, 1, INT));
          });
      try (File file = new File(COMM_WORLD, args[0], MPI.MODE_CREATE | MPI.MODE_WRONLY)) {
        file.writeAtAll(0, new int[] {6}, 1, INT);
      }
      MPI.Finalize();
    }

    private static void exchange(Win win, Consumer<Win> more) {
      IntBuffer answer = ints(0);
      win.fence(0);
      win.put(ints(41), 1, INT, 1, 0, 1, INT);
      win.fence(0);
      win.fence(0);
      win.get(answer, 1, INT, 0, 0, 1, INT);
      more.accept(win);
      win.fence(0);
      win.free();
      assertEquals(42, answer.get(0));
    }
  }

  @Test
  void aFileThatOnlyOneRankCanSeeIsRefusedOnAll() {
    assumeTrue(SmallDisk.isRoot(), "ranks in different user namespaces cannot share memory");
    List<Object> command = SmallDisk.at(folder);
    command.addAll(SmallDisk.java(OnOwnDisk.class, folder.resolve("data")));
    Job.Result result = Job.command(command).ranks(2).run().assertSuccess();
    assertEquals(List.of("0 false", "1 false"), result.sortedLines(), result::toString);
  }

  /** Each rank has a disk of its own under the same name, as ranks on different hosts may. */
  static final class OnOwnDisk {
    public static void main(String[] args) {
      MPI.Init(args);
      int mode = MPI.MODE_CREATE | MPI.MODE_WRONLY;
      String message = refused(MPI.ERR_NO_SUCH_FILE, () -> new File(COMM_WORLD, args[0], mode));
      assertEquals(rank() == 0, message.contains("on rank 1: \"" + args[0]), message);
      System.out.println(rank() + " " + Files.exists(Path.of(args[0])));
      MPI.Finalize();
    }
  }

  @Test
  void aFileMayHaveANameOfOneLetter() throws IOException {
    Job.of(OneLetter.class).folder(folder).ranks(2).run().assertSuccess();
    assertArrayEquals(new int[] {0, 1}, contents(folder.resolve("f")));
  }

  static final class OneLetter {
    public static void main(String[] args) {
      MPI.Init(args);
      try (File file = new File(COMM_WORLD, "f", MPI.MODE_CREATE | MPI.MODE_WRONLY)) {
        file.writeOrdered(new int[] {rank()}, 1, INT);
      }
      MPI.Finalize();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Halo", "SharedTable", "MatrixFile", "SampleSort"})
  void anExampleChecksItsOwnResult(String name) {
    assertCorrect(2, name);
  }

  @Test
  void particlesRestartOnOtherRanksFromACheckpointThatNumpyReads() {
    assertCorrect(2, "Particles", "checkpoint");
    assertCorrect(1, "Particles", "checkpoint", "restart");

    Path python = Suite.root().resolve(".toolchain/python/bin/python");
    assumeTrue(Files.isExecutable(python), python + " is absent: run tools/setup test");
    String script =
        """
        import numpy as np
        struct = np.dtype([("x", "f8"), ("v", "f8"), ("id", "i4")], align=True)
        all = np.fromfile("checkpoint", struct)
        print(sorted(all["id"]) == list(range(20000)))
        print(list((all["x"] * 2).astype(int)[[0, -1]]) == [0, 1], 0.01 < all["v"].std() < 0.04)
        """;
    Job.Result read = Job.command(python, "-c", script).folder(folder).run().assertSuccess();
    assertEquals("True\nTrue True\n", read.stdout());
  }

  private void assertCorrect(int ranks, String example, String... arguments) {
    String classPath =
        Suite.dist().resolve("lib/openmpi/mpi.jar")
            + ":"
            + System.getProperty("mpi4j.test.examples");
    Job job = Job.of(example, arguments).classPath(classPath).folder(folder);
    Job.Result result = job.ranks(ranks).run();
    assertTrue(result.assertSuccess().stdout().contains("correct"), result::toString);
  }
}
