package mpi4j.openmpi;

import static mpi.MPI.DOUBLE;
import static mpi.MPI.INT;
import static mpi4j.openmpi.Fixtures.assertFails;
import static mpi4j.openmpi.Fixtures.rank;
import static mpi4j.openmpi.Fixtures.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import mpi.CartComm;
import mpi.Comm;
import mpi.Info;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.UserFunction;
import mpi.Version;
import mpi4j.junit.MpiTest;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole jobs: before Init, after Finalize, and the ways to end. */
class LifecycleTest {
  /** Asserts on its way from before Init to after Finalize. */
  static final class WholeLife {
    private static void assertRefused(String message, Runnable call) {
      assertEquals(message, assertFails(0, call).getMessage());
    }

    private static void assertAllRefused(String message) {
      List<Runnable> calls =
          List.of(
              MPI::wtime,
              MPI::wtick,
              MPI::Finalize,
              MPI::queryThread,
              MPI::getProcessorName,
              Info::new,
              Comm::createKeyval,
              INT::getSize,
              world()::getRank,
              world()::barrier,
              world()::getName,
              MPI.GROUP_EMPTY::getSize,
              MPI.REQUEST_NULL::waitFor,
              () -> world().send(null, 0, INT, 0, 0),
              () -> world().abort(1));
      calls.forEach(call -> assertRefused(message, call));
    }

    public static void main(String[] args) {
      Comm early = MPI.COMM_WORLD;
      assertFalse(MPI.isInitialized() || MPI.isFinalized());
      Version version = MPI.getVersion();
      assertEquals(
          List.of(MPI.VERSION, MPI.SUBVERSION),
          List.of(version.getVersion(), version.getSubVersion()));
      assertTrue(MPI.VERSION >= 3);
      assertEquals(args[0].equals("true"), MPI.getLibVersion().contains("Open MPI"));
      assertTrue(new Op(new UserFunction() {}, true).isNull());
      MPI.pControl(1, null);
      assertAllRefused("MPI is not initialized.");

      String[] copy = MPI.Init(args);
      assertNotSame(args, copy);
      assertArrayEquals(args, copy);
      assertTrue(MPI.isInitialized() && !MPI.isFinalized());
      assertEquals(MPI.THREAD_SINGLE, MPI.queryThread());
      assertEquals(2, early.getSize());
      early.setErrhandler(MPI.ERRORS_ARE_FATAL);
      assertRefused("MPI is already initialized.", () -> MPI.Init(args));

      MPI.Finalize();
      assertTrue(MPI.isInitialized() && MPI.isFinalized());
      assertAllRefused("MPI is finalized.");
      System.out.println("lived");
    }
  }

  /** Rank 1 ends the job as its argument says, while rank 0 waits for it. */
  static final class Ending {
    public static void main(String[] args) {
      assertEquals(MPI.THREAD_FUNNELED, MPI.InitThread(args, MPI.THREAD_FUNNELED));
      if (rank() == 0) {
        world().recv(null, 0, INT, 1, 0);
      }
      try {
        switch (args[0]) {
          case "abort" -> world().abort(42);
          case "fatal" -> {
            world().setErrhandler(MPI.ERRORS_ARE_FATAL);
            CartComm.createDims(-1, new int[1]);
          }
          default -> {
            MPI.COMM_SELF.setErrhandler(MPI.ERRORS_ABORT);
            MPI.COMM_SELF.callErrhandler(MPI.ERR_INTERN);
          }
        }
      } finally {
        System.out.println("went on");
      }
    }
  }

  /** Uses the constants, and then fails to start. */
  static final class WithoutLibrary {
    public static void main(String[] args) {
      System.out.println(MPI.ANY_SOURCE + " " + MPI.isInitialized());
      System.out.println(assertThrows(MPIException.class, () -> MPI.Init(args)).getMessage());
    }
  }

  /** Sends ints as doubles, and leaves without Finalize. */
  static final class Unchecked {
    public static void main(String[] args) {
      MPI.Init(args);
      int[] halves = {rank() + 1, rank() + 3};
      world().bcast(halves, 1, DOUBLE, 1);
      System.out.println(Arrays.toString(halves));
    }
  }

  @Test
  void callsOutsideInitAndFinalizeThrowAndNeverAbort() {
    Job.Result result =
        Job.of(WholeLife.class, "" + Suite.isOpenMpi()).ranks(2).run().assertSuccess();
    assertEquals(List.of("lived", "lived"), result.sortedLines());
  }

  @Test
  void abortAndFatalHandlersEndEveryRankWithTheirCode() {
    Map.of("abort", 42, "fatal", MPI.ERR_DIMS, "reported", MPI.ERR_INTERN)
        .forEach(
            (how, status) -> {
              Job.Result result = Job.of(Ending.class, how).ranks(2).run();
              assertEquals(status, result.status(), result::toString);
              assertFalse(result.stdout().contains("went on"), result::toString);
            });
  }

  @Test
  void aMissingLibraryIsAnExceptionFromInit(@TempDir Path folder) {
    String missing = folder.resolve("libmpi.so").toString();
    Job.Result result =
        Job.of(WithoutLibrary.class).environment("MPI4J_LIBRARY", missing).run().assertSuccess();
    assertTrue(
        result.stdout().startsWith("-1 false\n") && result.stdout().contains(missing),
        result::toString);
  }

  @Test
  void theTypeCheckCanBeLiftedAndMainMayReturnWithoutFinalize() {
    Job.Result result =
        Job.of(Unchecked.class)
            .jvmOptions("-Dmpi4j.checkTypes=false")
            .ranks(2)
            .run()
            .assertSuccess();
    assertEquals(List.of("[2, 4]", "[2, 4]"), result.sortedLines());
  }

  @MpiTest(ranks = 1)
  void theEnvironmentTellsThreadsTimeAndHost() throws IOException, InterruptedException {
    assertEquals(MPI.THREAD_MULTIPLE, MPI.queryThread());
    assertTrue(MPI.isThreadMain());
    assertFalse(CompletableFuture.supplyAsync(MPI::isThreadMain).join());
    double start = MPI.wtime();
    Thread.sleep(20);
    assertTrue(MPI.wtime() - start >= 0.019);
    assertTrue(MPI.wtick() > 0 && MPI.wtick() <= 1e-3);
    assertTrue(
        Files.readString(Path.of("/proc/sys/kernel/hostname")).startsWith(MPI.getProcessorName()));
  }
}
