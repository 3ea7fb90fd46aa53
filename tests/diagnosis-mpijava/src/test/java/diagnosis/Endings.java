package diagnosis;

import static diagnosis.Outcome.DEADLOCK;
import static diagnosis.Outcome.FAILURE;
import static diagnosis.Outcome.SUSPICION;
import static mpi.MPI.INT;
import static mpi.MPI.SUM;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import mpi.MPI;
import mpi4j.grid.Grid;
import mpi4j.grid.StorageMode;

/** Programs in which rank 1 leaves, or tries to, while rank 0 waits for it. */
final class Endings extends Api {
  private static final String TRACE = "NumberFormatException: For input string: \"oops\"";

  private static void failOnRankOne() {
    Integer.parseInt(rank == 1 ? "oops" : "1");
  }

  @Program(
      is = DEADLOCK,
      ownEnding = true,
      quick = true,
      says = {"rank 0 Recv(from 1, tag 0, 1 INT, COMM_WORLD) {A}", "rank 1 returned from main"})
  static void theSenderReturns() {
    if (rank == 0) {
      world.Recv(new int[1], 0, 1, INT, 1, 0); // A
    }
  }

  @Program(
      is = DEADLOCK,
      ownEnding = true,
      says = {"rank 0 Recv(from 1, tag 0, 1 INT, COMM_WORLD) {A}", "rank 1 returned from main"})
  static void theSenderReturnsWhileAFutureReceives() {
    if (rank == 0) {
      CompletableFuture.runAsync(() -> world.Recv(new int[1], 0, 1, INT, 1, 0)).join(); // A
    }
  }

  @Program(
      is = SUSPICION,
      ownEnding = true,
      says = {"rank 0 Iprobe(from 1, tag 0, COMM_WORLD)", "rank 1 returned from main"})
  static void theSenderReturnsWhileTheOtherPolls() throws InterruptedException {
    while (rank == 0 && world.Iprobe(1, 0) == null) {
      Thread.sleep(10);
    }
  }

  @Program(
      is = DEADLOCK,
      quick = true,
      ownEnding = true,
      says = {"rank 0 Barrier(COMM_WORLD) {A}", "rank 1 called System.exit"})
  static void oneExitsBeforeABarrier() {
    if (rank == 1) {
      System.exit(0);
    }
    world.Barrier(); // A
  }

  @Program(
      is = DEADLOCK,
      ownEnding = true,
      says = {"rank 0 called System.exit", "rank 1 Recv(from 0, tag 0, 1 INT, COMM_WORLD) {A}"})
  static void rankZeroExits() {
    if (rank == 0) {
      System.exit(0);
    }
    world.Recv(new int[1], 0, 1, INT, 0, 0); // A
  }

  @Program(
      is = DEADLOCK,
      ownEnding = true,
      quick = true,
      says = {
        TRACE,
        "Endings.finallyFinalize({A})",
        "rank 0 Allreduce(*) {B}",
        "rank 1 Finalize*{C}"
      })
  static void finallyFinalize() {
    try {
      failOnRankOne(); // A
      world.Allreduce(new int[1], 0, new int[1], 0, 1, INT, SUM); // B
    } finally {
      MPI.Finalize(); // C
    }
  }

  @Program(
      is = DEADLOCK,
      ownEnding = true,
      says = {TRACE, "rank 0 Barrier(COMM_WORLD) {A}"})
  static void finallyFinalizeBesideATimer() {
    Executors.newScheduledThreadPool(1).scheduleAtFixedRate(Thread::yield, 0, 1, TimeUnit.SECONDS);
    try {
      failOnRankOne();
      world.Barrier(); // A
    } finally {
      MPI.Finalize();
    }
  }

  @Program(
      is = FAILURE,
      ownEnding = true,
      says = {TRACE, "Endings.aHookFinalizesAfterAnException({A})"})
  static void aHookFinalizesAfterAnException() {
    Runtime.getRuntime().addShutdownHook(new Thread(MPI::Finalize));
    failOnRankOne(); // A
    world.Barrier();
  }

  @Program(is = FAILURE, ownEnding = true)
  static void aHookFinalizesAfterExitWithSeven() {
    Runtime.getRuntime().addShutdownHook(new Thread(MPI::Finalize));
    if (rank == 1) {
      System.exit(7);
    }
    world.Barrier();
  }

  @Program(
      is = DEADLOCK,
      ownEnding = true,
      says = {"rank 0 Barrier(COMM_WORLD) {A}", "rank 1 Finalize"})
  static void aHookFinalizesAfterAReturn() {
    Runtime.getRuntime().addShutdownHook(new Thread(MPI::Finalize));
    if (rank == 0) {
      world.Barrier(); // A
    }
  }

  /** Only across hosts does the grid's close wait for the other ranks. */
  @Program(
      is = FAILURE,
      says = {TRACE, "Endings.aDistributedGridCloses({A})"})
  static void aDistributedGridCloses() throws IOException {
    Path file = Path.of("line.nc");
    if (rank == 0) {
      Files.write(file, lineOfFloats(256));
    }
    world.Barrier();
    try (Grid grid = Grid.builder(world).level(file, "z").storage(StorageMode.DISTRIBUTED).open()) {
      failOnRankOne(); // A
      world.Allreduce(ints(grid.getDimensions()), 0, new int[1], 0, 1, INT, SUM);
    }
  }

  /** Returns a classic NetCDF file that has only {@code float z(x)}. */
  private static byte[] lineOfFloats(int cells) {
    int start = 80;
    ByteBuffer file = ByteBuffer.allocate(start + Float.BYTES * cells);
    file.put(new byte[] {'C', 'D', 'F', 1, 0, 0, 0, 0});
    int[] dimensions = {10, 1, 1, 'x' << 24, cells};
    int[] noAttributes = {0, 0};
    int[] variables = {11, 1, 1, 'z' << 24, 1, 0, 0, 0, 5, Float.BYTES * cells, start};
    file.asIntBuffer().put(dimensions).put(noAttributes).put(variables);
    return file.array();
  }
}
