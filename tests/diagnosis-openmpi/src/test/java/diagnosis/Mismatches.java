package diagnosis;

import static diagnosis.Outcome.DISAGREEMENT;
import static diagnosis.Outcome.WARNING;
import static diagnosis.Outcome.WRONG_TYPE;
import static mpi.MPI.DOUBLE;
import static mpi.MPI.FLOAT;
import static mpi.MPI.INT;
import static mpi.MPI.LONG;
import static mpi.MPI.MAX;
import static mpi.MPI.MIN;
import static mpi.MPI.PROD;
import static mpi.MPI.SUM;
import static org.junit.jupiter.api.Assertions.assertFalse;

import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi4j.support.Library;

/** Programs whose ranks disagree, and that are found without the check. */
final class Mismatches extends Api {
  @Program(
      is = DISAGREEMENT,
      quick = true,
      notOn = Library.INTEL,
      says = {"rank 0 barrier(COMM_WORLD) {A}", "rank 1 allReduce(*1 INT*COMM_WORLD) {B}"})
  static void barrierAgainstAllReduce() {
    if (rank == 0) {
      world.barrier(); // A
    } else {
      world.allReduce(new int[1], 1, INT, SUM); // B
    }
  }

  @Program(
      is = DISAGREEMENT,
      quick = true,
      says = {
        "rank 0 bcast(root 0, 1 INT, COMM_WORLD) call 3",
        "rank 1 bcast(root 1, 1 INT, COMM_WORLD) call 3",
        "--check"
      })
  static void eachIsTheRootOfABroadcast() {
    world.barrier();
    world.barrier();
    world.bcast(new int[1], 1, INT, rank);
  }

  @Program(
      is = DISAGREEMENT,
      says = {
        "rank 0 bcast(root 1, 1 INT, COMM_WORLD) {A}",
        "rank 1 bcast(root 0, 1 INT, COMM_WORLD) {A}"
      })
  static void nobodyIsTheRootOfABroadcast() {
    world.bcast(new int[1], 1, INT, partner); // A
  }

  @Program(
      is = DISAGREEMENT,
      ranks = 4,
      says = {"ranks 0-2 allReduce(*SUM*) call 1", "rank 3 allReduce(*MAX*) call 1"})
  static void anotherOperation() {
    world.allReduce(new int[1], 1, INT, rank == 3 ? MAX : SUM);
  }

  @Program(
      is = DISAGREEMENT,
      says = {"rank 0 allGather(*1 INT*) call 1", "rank 1 allGather(*1 FLOAT*) call 1"})
  static void anotherTypeOfTheSameSize() {
    world.allGather(rank == 0 ? new int[2] : new float[2], 1, rank == 0 ? INT : FLOAT);
  }

  @Program(
      is = DISAGREEMENT,
      says = {"rank 0 reduce(*4 INT*)", "rank 1 reduce(*3 INT*)"})
  static void anotherCountInAReduction() {
    world.reduce(new int[4], new int[4], 4 - rank, INT, SUM, 0);
  }

  @Program(
      is = DISAGREEMENT,
      says = {"rank 0 scan(", "rank 1 exScan("})
  static void scanAgainstExScan() {
    if (rank == 0) {
      world.scan(new int[1], 1, INT, SUM);
    } else {
      world.exScan(new int[1], 1, INT, SUM);
    }
  }

  @Program(is = DISAGREEMENT, says = "rank 0 bcast(root 0, 1 INT, COMM_WORLD) call 1")
  static void onlyTheRootBroadcasts() {
    if (rank == 0) {
      world.bcast(new int[1], 1, INT, 0);
    }
  }

  @Program(
      is = DISAGREEMENT,
      says = {"rank 0 iAllReduce(*MIN*) call 1", "rank 1 iAllReduce(*MAX*) call 1"})
  static void anotherOperationWithoutBlocking() {
    world.iAllReduce(new int[1], 1, INT, rank == 0 ? MIN : MAX).waitFor();
  }

  @Program(
      is = DISAGREEMENT,
      says = {"rank 0 barrier(COMM_WORLD) {A}", "rank 1 *iBarrier(COMM_WORLD)"})
  static void blockingAgainstNonBlocking() {
    if (rank == 0) {
      world.barrier(); // A
    } else {
      world.iBarrier().waitFor();
    }
  }

  @Program(
      is = DISAGREEMENT,
      says = {"rank 0 dup(COMM_WORLD) {A}", "rank 1 barrier(COMM_WORLD) {B}"})
  static void aConstructorAgainstABarrier() {
    if (rank == 0) {
      world.dup(); // A
    }
    world.barrier(); // B
  }

  @Program(
      is = DISAGREEMENT,
      says = {"rank 0 allReduce(*SUM*copy)", "rank 1 allReduce(*PROD*copy)"})
  static void onACommunicatorThatIsThenFreed() {
    Comm copy = world.dup();
    copy.setName("copy");
    copy.allReduce(new int[1], 1, INT, rank == 0 ? SUM : PROD);
    copy.free();
  }

  @Program(
      is = DISAGREEMENT,
      says = {"COMM_WORLD", "--check"})
  static void longBeforeTheEnd() {
    world.allReduce(new int[1], 1, INT, rank == 0 ? SUM : MAX);
    for (int i = 0; i < 2000; i++) {
      world.bcast(new int[1], 1, INT, 0);
    }
  }

  @Program(
      is = WARNING,
      quick = true,
      says = {"bcast(root 0, 2 INT, COMM_WORLD)", "bcast(root 0, 4 INT, COMM_WORLD)"})
  static void aBroadcastIntoMoreRoomManyTimes() {
    // After a few broadcasts these turn to an algorithm whose root waits for the rank that has
    // thrown.
    int times = Library.isOneOf(Library.MPICH_5, Library.MVAPICH) ? 3 : 10;
    for (int i = 0; i < times; i++) {
      try {
        world.bcast(new int[4], rank == 0 ? 2 : 4, INT, 0);
      } catch (MPIException refusedByMpich) {
        assertFalse(MPI.getLibVersion().startsWith("Open MPI"), refusedByMpich::toString);
      }
    }
  }

  @Program(is = WARNING, says = "scatter(root 0")
  static void aScatterIntoMoreRoom() {
    world.scatter(new int[4], 2, INT, new int[3], 2 + rank, INT, 0);
  }

  @Program(
      is = WRONG_TYPE,
      quick = true,
      says = {"FLOAT", "--check"})
  static void intsAreReceivedAsFloats() {
    if (rank == 0) {
      world.send(new int[4], 4, INT, 1, 0);
    } else {
      world.recv(new float[4], 4, FLOAT, 0, 0);
    }
  }

  @Program(
      is = WRONG_TYPE,
      says = {"LONG", "--check"})
  static void doublesAreReceivedAsAVectorOfLongs() {
    Datatype strided = Datatype.createVector(2, 1, 2, LONG);
    strided.commit();
    Request request = world.iRecv(new long[4], 1, strided, partner, 0);
    world.send(new double[2], 2, DOUBLE, partner, 0);
    request.waitFor();
  }
}
