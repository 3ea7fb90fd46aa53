package diagnosis;

import static diagnosis.Outcome.DEADLOCK;
import static diagnosis.Outcome.FAILURE;
import static mpi.MPI.INT;
import static mpi.MPI.SUM;

import mpi.Comm;
import mpi.File;
import mpi.MPI;
import mpi.Win;

/** Programs in which rank 1 leaves, or tries to, while rank 0 waits for it. */
@SuppressWarnings("try")
final class Endings extends Api {
  private static final String TRACE = "IllegalStateException: a bug on one rank";

  private static void failOnRankOne() {
    if (rank == 1) {
      throw new IllegalStateException("a bug on one rank");
    }
  }

  @Program(
      is = DEADLOCK,
      quick = true,
      says = {TRACE, "Endings.aFileCloses({A})", "rank 0 allReduce(*) {B}", "rank 1 *close(*) {C}"})
  static void aFileCloses() {
    try (File file = scratchFile()) { // C
      failOnRankOne(); // A
      world.allReduce(new int[1], 1, INT, SUM); // B
    }
  }

  @Program(
      is = DEADLOCK,
      says = {TRACE, "Endings.aWindowCloses({A})", "rank 0 allReduce(*) {B}"})
  static void aWindowCloses() {
    try (Win window = Win.allocate(8, 8, MPI.INFO_NULL, world)) {
      failOnRankOne(); // A
      world.allReduce(new int[1], 1, INT, SUM); // B
    }
  }

  @Program(
      is = FAILURE,
      says = {TRACE, "Endings.aCommunicatorCloses({A})"})
  static void aCommunicatorCloses() {
    try (Comm copy = world.dup()) {
      failOnRankOne(); // A
      copy.allReduce(new int[1], 1, INT, SUM);
    }
  }

  @Program(
      is = DEADLOCK,
      ownEnding = true,
      says = {TRACE, "rank 0 recv(from 1, tag 0, 1 INT, COMM_WORLD) {A}", "rank 1 Finalize*{B}"})
  static void finallyFinalize() {
    try {
      failOnRankOne();
      world.recv(new int[1], 1, INT, 1, 0); // A
    } finally {
      MPI.Finalize(); // B
    }
  }

  @Program(
      is = DEADLOCK,
      ownEnding = true,
      says = {"rank 0 bcast(root 1, 1 INT, COMM_WORLD) {A}", "rank 1 called System.exit"})
  static void theRootExits() {
    if (rank == 1) {
      System.exit(0);
    }
    world.bcast(new int[1], 1, INT, 1); // A
  }
}
