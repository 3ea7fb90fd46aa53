package diagnosis;

import static diagnosis.Outcome.DEADLOCK;
import static diagnosis.Outcome.FAILURE;
import static diagnosis.Outcome.REFUSED;
import static mpi.MPI.FLOAT;
import static mpi.MPI.INT;
import static mpi.MPI.LONG;
import static mpi.MPI.OBJECT;
import static mpi.MPI.PROD;
import static mpi.MPI.SUM;

import mpi.Prequest;
import mpi.Request;

/** Mistakes that the check finds at the call. */
final class Checked extends Api {
  @Program(
      is = REFUSED,
      says = {"rank 0 at {A}: *Reduce*{B}", "rank 1 at {B}: *Bcast*{A}"})
  static void kind() {
    if (rank == 0) {
      world.Bcast(new int[1], 0, 1, INT, 0); // A
    } else {
      world.Reduce(new int[1], 0, new int[1], 0, 1, INT, SUM, 0); // B
    }
  }

  @Program(is = REFUSED, says = "rank 0 at {A}: Scan*PROD*{A}")
  static void operationOfAScan() {
    world.Scan(new int[1], 0, new int[1], 0, 1, INT, rank == 0 ? SUM : PROD); // A
  }

  @Program(is = REFUSED, says = "rank 1 at {A}: Scatter*{A}")
  static void countOfAScatter() {
    world.Scatter(new int[4], 0, 2, INT, new int[2], 0, 2 - rank, INT, 0); // A
  }

  @Program(is = REFUSED, says = "rank 1 at {A}: Alltoallv*{A}")
  static void countsOfAnAlltoallv() {
    int[] at = {0, 2};
    int[] counts = {1 + rank, 1};
    world.Alltoallv(new int[4], 0, ints(1, 1), at, INT, new int[4], 0, counts, at, INT); // A
  }

  @Program(is = REFUSED, says = "rank 1 at {A}: Bcast*objects*{A}")
  static void objectsAgainstNumbers() {
    world.Bcast(rank == 0 ? new String[1] : new int[1], 0, 1, rank == 0 ? OBJECT : INT, 0); // A
  }

  @Program(is = REFUSED, says = "rank 1 at {B}: Recv*1 INT*{A}")
  static void typeOfAMessage() {
    if (rank == 0) {
      world.Send(ints(7), 0, 1, INT, 1, 0); // A
    } else {
      world.Recv(new long[1], 0, 1, LONG, 0, 0); // B
    }
  }

  @Program(is = REFUSED, says = "rank 0 at {B}: *1048576 INT*{A}")
  static void typeOfALongPersistentMessage() {
    Prequest send = world.Send_init(new int[LONG_MESSAGE], 0, LONG_MESSAGE, INT, partner, 0);
    send.Start(); // A
    try {
      world.Recv(new float[LONG_MESSAGE], 0, LONG_MESSAGE, FLOAT, partner, 0); // B
    } finally {
      send.Wait();
    }
  }

  @Program(is = REFUSED, says = "rank 0 at {B}: Irecv*{A}")
  static void twoReceivesShareAnArray() {
    int[] data = new int[6];
    Request first = world.Irecv(data, 0, 4, INT, partner, 1); // A
    try {
      world.Irecv(data, 3, 3, INT, partner, 2); // B
    } finally {
      world.Send(new int[4], 0, 4, INT, partner, 1);
      first.Wait();
    }
  }

  @Program(is = REFUSED, says = "rank 0 at {B}: Recv*{A}")
  static void aBlockingReceiveSharesAnArray() {
    int[] data = new int[1];
    Request first = world.Irecv(data, 0, 1, INT, partner, 1); // A
    try {
      world.Recv(data, 0, 1, INT, partner, 2); // B
    } finally {
      world.Send(new int[1], 0, 1, INT, partner, 1);
      first.Wait();
    }
  }

  @Program(
      is = FAILURE,
      check = true,
      says = {"MPIException: Finalize", "{A}*never waited for"})
  static void aReceiveIsNeverMatched() {
    if (rank == 0) {
      world.Irecv(new int[1], 0, 1, INT, 1, 3); // A
    }
  }

  @Program(
      is = FAILURE,
      check = true,
      quick = true,
      says = {"MPIException: Finalize", "tag 3*{A}*never received"})
  static void aMessageIsNeverReceived() {
    if (rank == 0) {
      world.Send(new int[1], 0, 1, INT, 1, 3); // A
    }
  }

  @Program(
      is = DEADLOCK,
      check = true,
      says = {
        "rank 0 Barrier(COMM_WORLD) {A}",
        "rank 1 Recv(from 0, tag 0, 1 INT, COMM_WORLD) {B}"
      })
  static void aDeadlockIsStillReported() {
    if (rank == 0) {
      world.Barrier(); // A
    } else {
      world.Recv(new int[1], 0, 1, INT, 0, 0); // B
    }
  }
}
