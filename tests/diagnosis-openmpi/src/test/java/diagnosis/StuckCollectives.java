package diagnosis;

import static diagnosis.Outcome.DEADLOCK;
import static diagnosis.Outcome.SUSPICION;
import static mpi.MPI.DOUBLE;
import static mpi.MPI.INT;
import static mpi.MPI.MAX;
import static mpi.MPI.SUM;

import mpi.CartComm;
import mpi.Comm;
import mpi.Intercomm;
import mpi.MPI;

/** Programs that hang in a collective, mostly because a rank is in a receive instead. */
final class StuckCollectives extends Api {
  private static final int[] ONES = {1, 1};
  private static final int[] PLACES = {0, 1};

  /** Keeps rank 1 from what follows. */
  private static void loseRankOne() {
    if (rank == 1) {
      world.recv(new int[1], 1, INT, 0, 0);
    }
  }

  @Program(
      is = DEADLOCK,
      ranks = 4,
      quick = true,
      says = "ranks 0, 2-3 allReduce(2 DOUBLE, SUM, COMM_WORLD) {A} waiting for rank 1")
  static void allReduce() {
    loseRankOne();
    world.allReduce(new double[2], 2, DOUBLE, SUM); // A
  }

  @Program(is = DEADLOCK, says = "rank 0 bcast(root 1, 5 INT, COMM_WORLD) {A} waiting for rank 1")
  static void bcast() {
    loseRankOne();
    world.bcast(new int[5], 5, INT, 1); // A
  }

  @Program(is = DEADLOCK, says = "rank 0 gatherv(root 0*INT, COMM_WORLD) {A} waiting for rank 1")
  static void gatherv() {
    loseRankOne();
    world.gatherv(new int[1], 1, INT, new int[2], ONES, PLACES, INT, 0); // A
  }

  @Program(
      is = DEADLOCK,
      quick = true,
      says = "rank 0 allToAllv(*INT, COMM_WORLD) {A} waiting for rank 1")
  static void allToAllv() {
    loseRankOne();
    world.allToAllv(new int[2], ONES, PLACES, INT, new int[2], ONES, PLACES, INT); // A
  }

  @Program(is = DEADLOCK, says = "rank 0 reduceScatter(*MAX*COMM_WORLD) {A} waiting for rank 1")
  static void reduceScatter() {
    loseRankOne();
    world.reduceScatter(new int[2], new int[1], ONES, INT, MAX); // A
  }

  @Program(is = DEADLOCK, says = "rank 0 neighborAllGather(*COMM_WORLD) {A} waiting for rank 1")
  static void neighborAllGather() {
    CartComm ring = ring();
    loseRankOne();
    ring.neighborAllGather(new int[1], 1, INT, new int[2], 1, INT); // A
  }

  @Program(
      is = DEADLOCK,
      quick = true,
      says = "rank 0 waitFor(*iBarrier(COMM_WORLD)*{A} waiting for rank 1")
  static void iBarrier() {
    loseRankOne();
    world.iBarrier().waitFor(); // A
  }

  @Program(is = DEADLOCK, says = "rank 0 allGatherObjects(*COMM_WORLD) {A} waiting for rank 1")
  static void allGatherObjects() {
    loseRankOne();
    world.allGatherObjects("text"); // A
  }

  @Program(is = DEADLOCK, quick = true, says = "rank 0 split(*COMM_WORLD) {A} waiting for rank 1")
  static void split() {
    loseRankOne();
    world.split(0, 0); // A
  }

  @Program(is = SUSPICION, says = "rank 0 createGroup(*) {A}")
  static void createGroup() {
    loseRankOne();
    world.createGroup(world.getGroup(), 3); // A
  }

  @Program(
      is = DEADLOCK,
      says = "rank 0 createDistGraphAdjacent(*COMM_WORLD) {A} waiting for rank 1")
  static void createDistGraphAdjacent() {
    loseRankOne();
    world.createDistGraphAdjacent(ints(partner), ints(partner), MPI.INFO_NULL, false); // A
  }

  @Program(is = SUSPICION, says = "createIntercomm(*) {A}")
  static void createIntercommWithTwoTags() {
    world.createIntercomm(MPI.COMM_SELF, 0, partner, rank); // A
  }

  @Program(is = DEADLOCK, says = "rank 0 merge(*) {A} waiting for rank 1")
  static void merge() {
    Intercomm inter = evenAndOdd();
    loseRankOne();
    inter.merge(rank == 1); // A
  }

  @Program(
      is = DEADLOCK,
      says = {
        "rank 0 barrier(COMM_WORLD) {A} waiting for rank 1",
        "rank 1 barrier(copy) {A} waiting for rank 0"
      })
  static void twoCommunicatorsInOppositeOrders() {
    Comm copy = world.dup();
    copy.setName("copy");
    (rank == 0 ? world : copy).barrier(); // A
    (rank == 0 ? copy : world).barrier();
  }

  @Program(is = SUSPICION, says = "rank* 0* gatherv(root 0, INT, COMM_WORLD) {A}")
  static void gathervAwaitsWhatIsNotSent() {
    world.gatherv(new int[1], 1 - rank, INT, new int[2], ONES, PLACES, INT, 0); // A
  }
}
