package diagnosis;

import static diagnosis.Outcome.DISAGREEMENT;
import static diagnosis.Outcome.WARNING;
import static diagnosis.Outcome.WRONG_TYPE;
import static mpi.MPI.DOUBLE;
import static mpi.MPI.INT;
import static mpi.MPI.LONG;
import static mpi.MPI.MAX;
import static mpi.MPI.SUM;

/** Programs whose ranks disagree, and that are found without the check. */
final class Mismatches extends Api {
  @Program(
      is = DISAGREEMENT,
      quick = true,
      says = {
        "rank 0 Allreduce(*SUM*COMM_WORLD) call 2",
        "rank 1 Allreduce(*MAX*COMM_WORLD) call 2",
        "--check"
      })
  static void anotherOperation() {
    world.Barrier();
    world.Allreduce(new int[1], 0, new int[1], 0, 1, INT, rank == 1 ? MAX : SUM);
  }

  @Program(
      is = DISAGREEMENT,
      says = {"rank 0 Reduce(root 1*COMM_WORLD)", "rank 1 Reduce(root 0*COMM_WORLD)"})
  static void nobodyIsTheRootOfAReduction() {
    world.Reduce(new int[1], 0, new int[1], 0, 1, INT, SUM, partner);
  }

  @Program(
      is = DISAGREEMENT,
      says = {
        "rank 0 Bcast(root 0, 1 LONG, COMM_WORLD)",
        "rank 1 Bcast(root 0, 1 DOUBLE, COMM_WORLD)"
      })
  static void anotherTypeInABroadcast() {
    world.Bcast(rank == 0 ? new long[1] : new double[1], 0, 1, rank == 0 ? LONG : DOUBLE, 0);
  }

  @Program(
      is = DISAGREEMENT,
      says = {"rank 0 Gatherv(root 0*COMM_WORLD) {A}", "rank 1 Scatterv(root 0*COMM_WORLD) {B}"})
  static void gathervAgainstScatterv() {
    if (rank == 0) {
      world.Gatherv(new int[1], 0, 1, INT, new int[2], 0, ints(1, 1), ints(0, 1), INT, 0); // A
    } else {
      world.Scatterv(null, 0, null, null, INT, new int[1], 0, 1, INT, 0); // B
    }
  }

  @Program(is = WARNING, says = "Gather(root 0")
  static void aGatherIntoMoreRoom() {
    world.Gather(new int[2], 0, 2 - rank, INT, new int[4], 0, 2, INT, 0);
  }

  @Program(
      is = WRONG_TYPE,
      says = {"DOUBLE", "--check"})
  static void intsAreReceivedAsDoubles() {
    if (rank == 0) {
      world.Send(ints(1, 2, 3, 4), 0, 4, INT, 1, 0);
    } else {
      world.Recv(new double[4], 0, 4, DOUBLE, 0, 0);
    }
  }

  @Program(
      is = WRONG_TYPE,
      says = {"LONG", "--check"})
  static void anIntIsReceivedAsHalfALong() {
    world.Sendrecv(ints(7), 0, 1, INT, partner, 0, new long[1], 0, 1, LONG, partner, 0);
  }
}
