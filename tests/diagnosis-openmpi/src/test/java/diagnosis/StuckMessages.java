package diagnosis;

import static diagnosis.Outcome.DEADLOCK;
import static diagnosis.Outcome.SUSPICION;
import static mpi.MPI.ANY_SOURCE;
import static mpi.MPI.ANY_TAG;
import static mpi.MPI.DOUBLE;
import static mpi.MPI.INT;

import mpi.Comm;
import mpi.Intercomm;
import mpi.MPI;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;
import mpi4j.support.Library;

/** Programs that hang in sends, receives, probes and waits. */
final class StuckMessages extends Api {
  @Program(
      is = DEADLOCK,
      says = {
        "rank 0 recv(from 1, tag 7, 1 INT, COMM_WORLD) {A}",
        "rank 1 recv(from 0, tag 7, 1 INT, COMM_WORLD) {A}"
      })
  static void bothReceiveFirst() {
    world.recv(new int[1], 1, INT, partner, 7); // A
    world.send(new int[1], 1, INT, partner, 7);
  }

  @Program(
      is = DEADLOCK,
      quick = true,
      says = {
        "rank 0 recv(from 1, tag 7, 3 DOUBLE, COMM_WORLD) {A} rank 1 has sent tag 8",
        "rank 1 barrier(COMM_WORLD) {B} waiting for rank 0"
      })
  static void wrongTag() {
    if (rank == 0) {
      world.recv(new double[3], 3, DOUBLE, 1, 7); // A
    } else {
      world.send(new double[3], 3, DOUBLE, 0, 8);
    }
    world.barrier(); // B
  }

  @Program(
      is = DEADLOCK,
      ranks = 3,
      says = {
        "rank 0 recv(from 1, tag 7, 1 INT, COMM_WORLD) {A} *rank 2 has sent",
        "ranks 1-2 Finalize"
      })
  static void wrongSource() {
    if (rank == 0) {
      world.recv(new int[1], 1, INT, 1, 7); // A
    } else if (rank == 2) {
      world.send(new int[1], 1, INT, 0, 7);
    }
  }

  @Program(
      is = DEADLOCK,
      quick = true,
      says = "rank 0 recv(from 1, tag 7, 1 INT, halo) {A} *rank 1 has sent*COMM_WORLD")
  static void wrongCommunicator() {
    Comm halo = world.dup();
    halo.setName("halo");
    if (rank == 0) {
      halo.recv(new int[1], 1, INT, 1, 7); // A
    } else {
      world.send(new int[1], 1, INT, 0, 7);
    }
  }

  @Program(is = DEADLOCK, says = "rank 0 sSend(to 1, tag 2, 1 INT, COMM_WORLD) {A}")
  static void bothSendSynchronously() {
    world.sSend(new int[1], 1, INT, partner, 2); // A
    world.recv(new int[1], 1, INT, partner, 2);
  }

  @Program(
      is = DEADLOCK,
      quick = true,
      notOn = Library.INTEL,
      says = "rank 1 send(to 0, tag 2, 1048576 INT, COMM_WORLD) {A}")
  static void bothSendPinnedArrays() {
    world.send(new int[LONG_MESSAGE], LONG_MESSAGE, INT, partner, 2); // A
    world.recv(new int[LONG_MESSAGE], LONG_MESSAGE, INT, partner, 2);
  }

  @Program(is = DEADLOCK, says = "rank 0 probe(from 1, tag 4, COMM_WORLD) {A}")
  static void probeForNothing() {
    if (rank == 0) {
      world.probe(1, 4); // A
    }
  }

  @Program(is = DEADLOCK, says = "rank 1 mProbe(from 0, tag 4, COMM_WORLD) {A} *tag 5")
  static void matchingProbeForAnotherTag() {
    world.send(new int[1], 1, INT, partner, 5);
    new Message().mProbe(partner, 4, world); // A
  }

  @Program(
      is = DEADLOCK,
      quick = true,
      ranks = 3,
      says = {
        "rank 0 recv(from ANY_SOURCE, tag ANY_TAG, 1 INT, COMM_WORLD) {A}",
        "ranks 1-2 Finalize*{B}"
      })
  static void oneWildcardTooMany() {
    for (int i = 0; rank == 0 && i < size; i++) {
      world.recv(new int[1], 1, INT, ANY_SOURCE, ANY_TAG); // A
    }
    if (rank > 0) {
      world.send(new int[1], 1, INT, 0, rank);
    }
    MPI.Finalize(); // B
  }

  @Program(is = DEADLOCK, says = "rank 0 sendRecv(*from 1, tag 0*COMM_WORLD) {A} *tag 1")
  static void sendRecvWithOwnTags() {
    world.sendRecv(new int[1], 1, INT, partner, rank, new int[1], 1, INT, partner, rank); // A
  }

  @Program(
      is = DEADLOCK,
      quick = true,
      ranks = 1,
      says = "rank 0 recv(from 0, tag 1, 1 INT, COMM_SELF) {A}")
  static void aLoneRankReceivesFromItself() {
    MPI.COMM_SELF.recv(new int[1], 1, INT, 0, 1); // A
  }

  @Program(is = DEADLOCK, says = "rank 0 waitFor(*from 1, tag 3, 2 INT, COMM_WORLD*{A}")
  static void waitBeforeSending() {
    Request request = world.iRecv(MPI.newIntBuffer(2), 2, INT, partner, 3);
    request.waitFor(); // A
    world.send(new int[2], 2, INT, partner, 3);
  }

  @Program(
      is = DEADLOCK,
      quick = true,
      says = "rank 0 waitAll(*from 1, tag 2, 1 INT, COMM_WORLD*{A}")
  static void waitAllWithOneUnmatched() {
    Request first = world.iRecv(new int[1], 1, INT, partner, 1);
    Request second = world.iRecv(new int[1], 1, INT, partner, 2);
    Request send = world.iSend(new int[1], 1, INT, partner, 1);
    Request.waitAll(new Request[] {first, second, send}); // A
  }

  @Program(is = DEADLOCK, says = "rank 0 waitSome(*to 1, tag 6, 1 INT, COMM_WORLD*{A}")
  static void waitSomeForASynchronousSend() {
    Request.waitSome(new Request[] {world.isSend(new int[1], 1, INT, partner, 6)}); // A
  }

  @Program(is = DEADLOCK, says = "rank 0 waitFor(*from 1, tag 3, 1 INT, COMM_WORLD*{A}")
  static void aPersistentReceiveStartsOnceTooOften() {
    Prequest request = world.recvInit(MPI.newIntBuffer(1), 1, INT, partner, 3);
    world.send(new int[1], 1, INT, partner, 3);
    for (int i = 0; i < 2; i++) {
      request.start();
      request.waitFor(); // A
    }
  }

  @Program(is = DEADLOCK, says = "rank 0 recvObject(from 1, tag 1*COMM_WORLD) {A} *tag 2")
  static void anObjectWithTheWrongTag() {
    world.sendObject("text", partner, 2);
    world.recvObject(String.class, partner, 1); // A
  }

  @Program(
      is = DEADLOCK,
      quick = true,
      ranks = 4,
      says = {
        "rank 1 recv(from 1, tag 0, 1 INT, odd) {A} *rank 3",
        "rank 3 recv(from 0, tag 0, 1 INT, odd) {A} *rank 1"
      })
  static void halfOfTheRanksHangOnTheirCommunicator() {
    Comm half = world.split(rank % 2, rank);
    if (rank % 2 == 1) {
      half.setName("odd");
      half.recv(new int[1], 1, INT, 1 - half.getRank(), 0); // A
    }
  }

  @Program(is = DEADLOCK, says = "rank 0 recv(from 0, tag 5, 1 INT, *) {A} *rank 1 has sent tag 6")
  static void wrongTagOnAnIntercommunicator() {
    Intercomm inter = evenAndOdd();
    inter.send(new int[1], 1, INT, 0, 6);
    inter.recv(new int[1], 1, INT, 0, 5); // A
  }

  @Program(
      is = DEADLOCK,
      threads = true,
      says = {
        "recv(from 1, tag 1, 1 INT, COMM_WORLD) {A}",
        "recv(from 1, tag 2, 1 INT, COMM_WORLD) {B}"
      })
  static void twoThreadsOfEachRankReceive() {
    new Thread(() -> world.recv(new int[1], 1, INT, partner, 1)).start(); // A
    world.recv(new int[1], 1, INT, partner, 2); // B
  }

  @Program(
      is = SUSPICION,
      quick = true,
      says = {
        "rank 0 iProbe(from 1, tag 1, COMM_WORLD)",
        "rank 1 recv(from 0, tag 1, 1 INT, COMM_WORLD) {A}"
      })
  static void oneProbesInALoop() throws InterruptedException {
    while (rank == 0 && world.iProbe(1, 1) == null) {
      Thread.sleep(5);
    }
    world.recv(new int[1], 1, INT, partner, 1); // A
  }
}
