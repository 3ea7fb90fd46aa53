package diagnosis;

import static diagnosis.Outcome.DEADLOCK;
import static diagnosis.Outcome.SUSPICION;
import static mpi.MPI.INT;

import mpi.File;
import mpi.MPI;
import mpi.Win;

/** Programs that hang in a call on a window or a file, while rank 1 is in a receive. */
final class StuckWindowsAndFiles extends Api {
  private static void loseRankOne() {
    if (rank == 1) {
      world.recv(new int[1], 1, INT, 0, 0);
    }
  }

  private static Win window() {
    return Win.allocate(8, 4, MPI.INFO_NULL, world);
  }

  @Program(is = DEADLOCK, says = "rank 0 *allocate(*COMM_WORLD) {A} waiting for rank 1")
  static void allocate() {
    loseRankOne();
    Win.allocate(8, 4, MPI.INFO_NULL, world); // A
  }

  @Program(is = DEADLOCK, quick = true, says = "rank 0 *fence(*) {A} waiting for rank 1")
  static void fence() {
    Win window = window();
    window.fence(0);
    loseRankOne();
    window.fence(0); // A
  }

  @Program(is = DEADLOCK, says = "rank 0 *waitFor(*) {A}")
  static void waitForAnAccessThatNeverStarts() {
    Win window = window();
    loseRankOne();
    window.post(world.getGroup().incl(ints(1)), 0);
    window.waitFor(); // A
  }

  @Program(is = SUSPICION, says = "rank 0 *lock(*) {A}")
  static void lockThatIsNeverReleased() {
    Win window = window();
    if (rank == 1) {
      window.lock(MPI.LOCK_EXCLUSIVE, 1, 0);
    }
    world.barrier();
    loseRankOne();
    window.lock(MPI.LOCK_EXCLUSIVE, 1, 0); // A
    window.unlock(1);
  }

  @Program(is = DEADLOCK, says = "rank 0 *File(*COMM_WORLD) {A} waiting for rank 1")
  static void open() {
    loseRankOne();
    new File(world, "data", MPI.MODE_CREATE | MPI.MODE_WRONLY).close(); // A
  }

  @Program(is = DEADLOCK, says = "rank 0 *writeAtAll(*) {A} waiting for rank 1")
  static void writeAtAll() {
    File file = scratchFile();
    loseRankOne();
    file.writeAtAll(4 * rank, new int[1], 1, INT); // A
    file.close();
  }
}
