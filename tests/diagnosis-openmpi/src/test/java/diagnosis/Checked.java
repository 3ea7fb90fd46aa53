package diagnosis;

import static diagnosis.Outcome.FAILURE;
import static diagnosis.Outcome.REFUSED;
import static mpi.MPI.ANY_SOURCE;
import static mpi.MPI.ANY_TAG;
import static mpi.MPI.DOUBLE;
import static mpi.MPI.FLOAT;
import static mpi.MPI.INT;
import static mpi.MPI.LONG;
import static mpi.MPI.MAX;
import static mpi.MPI.SUM;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import mpi.Datatype;
import mpi.MPI;
import mpi.Message;
import mpi.Request;

/** Mistakes that the check finds at the call. */
final class Checked extends Api {
  private static final int[] ONES = {1, 1};
  private static final int[] PLACES = {0, 2};

  @Program(
      is = REFUSED,
      says = {"rank 0 at {A}: *allReduce*{B}", "rank 1 at {B}: *barrier*{A}"})
  static void kind() {
    if (rank == 0) {
      world.barrier(); // A
    } else {
      world.allReduce(new int[1], 1, INT, SUM); // B
    }
  }

  @Program(
      is = REFUSED,
      says = {"rank 0 at {A}: *root 1*{A}", "rank 1 at {A}: *root 0*{A}"})
  static void root() {
    world.bcast(new int[1], 1, INT, rank); // A
  }

  @Program(
      is = REFUSED,
      says = {"rank 0 at {A}: *MAX*{A}", "rank 1 at {A}: *SUM*{A}"})
  static void operationBeforeAnyDataMove() {
    int[] result = {-1};
    try {
      world.allReduce(ints(5), result, 1, INT, rank == 0 ? SUM : MAX); // A
    } finally {
      assertEquals(-1, result[0]);
    }
  }

  @Program(is = REFUSED, says = "rank 0 at {A}: *FLOAT*{A}")
  static void type() {
    Datatype type = rank == 0 ? INT : FLOAT;
    world.allToAll(MPI.newByteBuffer(8), 1, type, MPI.newByteBuffer(8), 1, type); // A
  }

  @Program(is = REFUSED, says = "rank 0 at {A}: *3 INT*{A}")
  static void countOfAReduction() {
    world.reduce(new int[4], new int[4], 4 - rank, INT, SUM, 0); // A
  }

  @Program(is = REFUSED, says = "rank 1 at {A}: *2 INT*{A}")
  static void countOfABroadcast() {
    world.bcast(new int[4], rank == 0 ? 2 : 4, INT, 0); // A
  }

  @Program(is = REFUSED, says = "rank 0 at {A}: *gatherv*{A}")
  static void countsOfAGatherv() {
    world.gatherv(new int[2], 1 + rank, INT, new int[4], ONES, PLACES, INT, 0); // A
  }

  @Program(is = REFUSED, says = "rank 1 at {A}: *scatterv*{A}")
  static void countsOfAScatterv() {
    world.scatterv(new int[4], ONES, PLACES, INT, new int[2], 1 + rank, INT, 0); // A
  }

  @Program(is = REFUSED, says = "rank 0 at {A}: *allGatherv*{A}")
  static void countsOfAnAllGatherv() {
    world.allGatherv(new int[4], ints(1, 2 - rank), PLACES, INT); // A
  }

  @Program(is = REFUSED, says = "rank 1 at {A}: *allToAllv*{A}")
  static void countsOfAnAllToAllv() {
    int[] counts = {1 + rank, 1};
    world.allToAllv(new int[4], ONES, PLACES, INT, new int[4], counts, PLACES, INT); // A
  }

  @Program(is = REFUSED, says = "rank 1 at {A}: *allToAllw*{A}")
  static void typesOfAnAllToAllw() {
    Datatype[] sent = {INT, INT};
    Datatype[] received = {rank == 1 ? FLOAT : INT, INT};
    ByteBuffer from = MPI.newByteBuffer(8);
    ByteBuffer to = MPI.newByteBuffer(8);
    world.allToAllw(from, ONES, ints(0, 4), sent, to, ONES, ints(0, 4), received); // A
  }

  @Program(is = REFUSED, says = "rank 0 at {A}: *reduceScatter*{A}")
  static void countsOfAReduceScatter() {
    world.reduceScatter(new int[3], new int[2], ints(1 + rank, 2 - rank), INT, SUM); // A
  }

  @Program(is = REFUSED, says = "at {A}: *neighborAllGather*{A}")
  static void countOfANeighborAllGather() {
    ring().neighborAllGather(new int[2], 1 + rank, INT, new int[4], 1 + rank, INT); // A
  }

  @Program(is = REFUSED, says = "at {A}: *neighborAllToAllv*{A}")
  static void countsOfANeighborAllToAllv() {
    int[] counts = {1 + rank, 1 + rank};
    ring().neighborAllToAllv(new int[4], ONES, PLACES, INT, new int[4], counts, PLACES, INT); // A
  }

  @Program(is = REFUSED, says = "rank 0 at {B}: *iGatherv*{A}")
  static void countsWithoutBlockingInATest() {
    Request request =
        world.iGatherv(new int[2], 1 + rank, INT, new int[4], ONES, PLACES, INT, 0); // A
    while (!request.test()) { // B
      Thread.yield();
    }
  }

  @Program(
      is = REFUSED,
      says = {"rank 0 at {A}: *split*{B}", "rank 1 at {B}: *dup*{A}"})
  static void kindOfConstructor() {
    if (rank == 0) {
      world.dup(); // A
    } else {
      world.split(0, 0); // B
    }
  }

  @Program(is = REFUSED, says = "rank 0 at {A}: *root 1*{A}")
  static void rootOfObjects() {
    world.bcastObject("text", rank); // A
  }

  @Program(
      is = REFUSED,
      ranks = 4,
      says = {"rank 0 at {A}: *rank 3*MAX*{A}", "rank 3 at {A}: *SUM*{A}"})
  static void oneRankOfFour() {
    world.allReduce(new int[1], 1, INT, rank == 3 ? MAX : SUM); // A
  }

  @Program(is = REFUSED, ranks = 4, says = "rank 1 at {A}: *INT*{A}")
  static void typeOnAnIntercommunicator() {
    Object room = rank % 2 == 0 ? new int[2] : new float[2];
    evenAndOdd().allGather(new int[1], 1, INT, room, 1, rank % 2 == 0 ? INT : FLOAT); // A
  }

  @Program(is = REFUSED, says = "rank 1 at {B}: *4 INT*{A}")
  static void typeOfAMessage() {
    if (rank == 0) {
      world.send(new int[4], 4, INT, 1, 0); // A
    } else {
      world.recv(new double[4], 4, DOUBLE, 0, 0); // B
    }
  }

  /** As many of each type are sent as received, so only the check can tell. */
  @Program(
      is = REFUSED,
      says = {"rank 0 at {B}: *FLOAT*{A}", "rank 1 at {B}: *INT*{A}"})
  static void typesThatAreSwapped() {
    Datatype type = rank == 0 ? INT : FLOAT;
    Request request = world.iRecv(MPI.newByteBuffer(4), 1, type, ANY_SOURCE, ANY_TAG);
    world.send(MPI.newByteBuffer(4), 1, type, partner, 0); // A
    request.waitFor(); // B
  }

  @Program(is = REFUSED, says = "rank 1 at {B}: *LONG*{A}")
  static void typeOfAProbedMessage() {
    if (rank == 0) {
      world.send(new long[1], 1, LONG, 1, 0); // A
    } else {
      Message message = new Message();
      message.mProbe(0, 0, world);
      message.mRecv(new double[1], 1, DOUBLE); // B
    }
  }

  @Program(is = REFUSED, says = "rank 0 at {B}: *changed*{A}")
  static void aSendBufferIsChanged() {
    IntBuffer data = MPI.newIntBuffer(4);
    Request request = world.iSend(data, 4, INT, partner, 0); // A
    data.put(2, 1);
    world.recv(new int[4], 4, INT, partner, 0);
    request.waitFor(); // B
  }

  @Program(is = REFUSED, says = "rank 0 at {B}: *{A}")
  static void twoReceivesShareABuffer() {
    IntBuffer data = MPI.newIntBuffer(6);
    Request first = world.iRecv(data, 4, INT, partner, 1); // A
    try {
      world.iRecv(MPI.slice(data, 3), 3, INT, partner, 2); // B
    } finally {
      world.send(new int[4], 4, INT, partner, 1);
      first.waitFor();
    }
  }

  @Program(
      is = FAILURE,
      check = true,
      quick = true,
      says = {"MPIException: *Finalize", "{A}*never waited for"})
  static void aReceiveIsNeverWaitedFor() {
    if (rank == 0) {
      world.iRecv(new int[1], 1, INT, 1, 3); // A
    } else {
      world.send(new int[1], 1, INT, 0, 3);
    }
  }

  @Program(
      is = FAILURE,
      check = true,
      says = {"MPIException: *Finalize", "tag 3*{A}"})
  static void aMessageIsNeverReceived() {
    if (rank == 0) {
      world.iSend(new int[1], 1, INT, 1, 3).free(); // A
    }
  }

  @Program(
      is = FAILURE,
      check = true,
      quick = true,
      says = {"MPIException: *send*buffer", "Checked.bothSendFirst({A})"})
  static void bothSendFirst() {
    world.send(new int[1], 1, INT, partner, 0); // A
    world.recv(new int[1], 1, INT, partner, 0);
  }

  @Program(
      is = FAILURE,
      check = true,
      says = {
        "MPIException: *send*buffer",
        "Checked.aSendCrossesABarrier({A})",
        "barrier(COMM_WORLD)*{B}"
      })
  static void aSendCrossesABarrier() {
    if (rank == 0) {
      world.send(new int[1], 1, INT, 1, 0); // A
    }
    world.barrier(); // B
    if (rank == 1) {
      world.recv(new int[1], 1, INT, 0, 0);
    }
  }

  @Program(
      is = FAILURE,
      check = true,
      says = {"MPIException: *iBcast(root 1, 1 INT*{A}", "Checked.rootWithoutBlocking({B})"})
  static void rootWithoutBlocking() {
    Request request = world.iBcast(new int[1], 1, INT, rank); // A
    request.waitFor(); // B
  }
}
