package diagnosis;

import static diagnosis.Outcome.DEADLOCK;
import static diagnosis.Outcome.SUSPICION;
import static mpi.MPI.ANY_SOURCE;
import static mpi.MPI.ANY_TAG;
import static mpi.MPI.INT;
import static mpi.MPI.OBJECT;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import mpi.Prequest;
import mpi.Request;

/** Programs that hang. */
final class Stuck extends Api {
  @Program(
      is = DEADLOCK,
      quick = true,
      says = {
        "rank 0 Recv(from 1, tag 7, 1 INT, COMM_WORLD) {A} rank 1 has sent tag 8",
        "rank 1 Barrier(COMM_WORLD) {B} waiting for rank 0"
      })
  static void wrongTag() {
    if (rank == 0) {
      world.Recv(new int[1], 0, 1, INT, 1, 7); // A
    } else if (rank == 1) {
      world.Send(new int[1], 0, 1, INT, 0, 8);
    }
    world.Barrier(); // B
  }

  @Program(
      is = DEADLOCK,
      says = {
        "rank 0 Recv(from 1, tag 7, 1 INT, COMM_WORLD) {A}",
        "rank 1 Recv(from 0, tag 7, 1 INT, COMM_WORLD) {A}"
      })
  static void bothReceiveAfterALineOfInput() throws IOException {
    world.Barrier();
    if (rank == 0) {
      System.out.println("ready");
      System.in.read();
    }
    world.Recv(new int[1], 0, 1, INT, partner, 7); // A
  }

  @Program(
      is = DEADLOCK,
      ranks = 3,
      says = {
        "rank 0 Send(to 1, tag 0, 1048576 INT, COMM_WORLD) {A}",
        "rank 2 Send(to 0, tag 0, 1048576 INT, COMM_WORLD) {A}"
      })
  static void aRingOfLongSends() {
    int[] data = new int[LONG_MESSAGE];
    world.Send(data, 0, LONG_MESSAGE, INT, (rank + 1) % size, 0); // A
    world.Recv(data, 0, LONG_MESSAGE, INT, ANY_SOURCE, 0);
  }

  @Program(
      is = DEADLOCK,
      quick = true,
      says = "rank 0 Recv(from 1, tag 1, *COMM_WORLD) {A} rank 1 has sent tag 2")
  static void objectsWithTheWrongTag() {
    world.Send(new String[] {"a", "b"}, 0, 2, OBJECT, partner, 2);
    world.Recv(new String[2], 0, 2, OBJECT, partner, 1); // A
  }

  @Program(
      is = DEADLOCK,
      quick = true,
      says = "rank 0 Waitany(*from 1, tag 1, 1 INT, COMM_WORLD*{A}")
  static void waitanyForTwoReceives() {
    Request first = world.Irecv(new int[1], 0, 1, INT, partner, 1);
    Request second = world.Irecv(new int[1], 0, 1, INT, partner, 2);
    Request.Waitany(new Request[] {first, second}); // A
  }

  @Program(is = DEADLOCK, says = "rank 0 Waitall(*to 1, tag 1, 1 INT, COMM_WORLD*{A}")
  static void onlyThePersistentSendIsStarted() {
    Prequest send = world.Ssend_init(new int[1], 0, 1, INT, partner, 1);
    Prequest receive = world.Recv_init(new int[1], 0, 1, INT, partner, 1);
    send.Start();
    Request.Waitall(new Request[] {send, receive}); // A
  }

  @Program(
      is = DEADLOCK,
      says = {
        "rank 0 Gather(root 0, objects, COMM_WORLD) {A} waiting for rank 1",
        "rank 1 Probe(from ANY_SOURCE, tag ANY_TAG, COMM_WORLD) {B}"
      })
  static void aGatherOfObjectsAgainstAProbe() {
    if (rank == 0) {
      world.Gather(new String[1], 0, 1, OBJECT, new String[2], 0, 1, OBJECT, 0); // A
    } else {
      world.Probe(ANY_SOURCE, ANY_TAG); // B
    }
  }

  @Program(
      is = DEADLOCK,
      says = {
        "rank 0 Create_cart(*COMM_WORLD) {A} waiting for rank 1",
        "rank 1 Ssend(to 0, tag 0, 1 INT, COMM_WORLD) {B}"
      })
  static void aConstructorAgainstASend() {
    if (rank == 0) {
      world.Create_cart(ints(size), new boolean[1], false); // A
    } else {
      world.Ssend(new int[1], 0, 1, INT, 0, 0); // B
    }
  }

  @Program(is = DEADLOCK, quick = true, says = "rank 0 Recv(from 1, tag 0, 1 INT, COMM_WORLD) {A}")
  static void besideAnIdlePool() throws Exception {
    Executors.newFixedThreadPool(2).submit(() -> rank).get();
    assertEquals(45, IntStream.range(0, 10).parallel().sum());
    world.Recv(new int[1], 0, 1, INT, partner, 0); // A
  }

  @Program(is = SUSPICION, says = "rank 0 Recv(from 1, tag 0, 1 INT, COMM_WORLD) {A} *heartbeat")
  static void besideATimer() {
    TimerTask beat =
        new TimerTask() {
          @Override
          public void run() {}
        };
    new Timer("heartbeat", true).schedule(beat, 0, 50);
    world.Recv(new int[1], 0, 1, INT, partner, 0); // A
  }

  @Program(is = SUSPICION, says = "rank 0 Test(*from 1, tag 0, 1 INT, COMM_WORLD")
  static void bothTestInALoop() throws InterruptedException {
    Request request = world.Irecv(new int[1], 0, 1, INT, partner, 0);
    while (request.Test() == null) {
      Thread.sleep(1);
    }
  }

  @Program(
      is = DEADLOCK,
      says = {"rank 0 Barrier(COMM_WORLD) {A}", "rank 1 Finalize"})
  static void oneBarrierTooMany() {
    for (int i = rank; i < 3; i++) {
      world.Barrier(); // A
    }
  }
}
