package mpi4j.openmpi;

import static mpi.MPI.INT;
import static mpi4j.openmpi.Fixtures.filled;
import static mpi4j.openmpi.Fixtures.ints;
import static mpi4j.openmpi.Fixtures.rank;
import static mpi4j.openmpi.Fixtures.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.util.ArrayList;
import java.util.List;
import mpi.Group;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Win;
import mpi4j.junit.MpiTest;

/** A freed receive has filled its array when a later call shows that the message has arrived. */
class FreedReceiveTest {
  @MpiTest(ranks = 2)
  void byABarrier() throws InterruptedException {
    assertDeliveredBy(world()::barrier);
  }

  @MpiTest(ranks = 2)
  void byAFence() throws InterruptedException {
    try (Win window = new Win(MPI.newIntBuffer(1), 1, 1, MPI.INFO_NULL, world())) {
      window.fence(0);
      assertDeliveredBy(() -> window.fence(0));
    }
  }

  @MpiTest(ranks = 2)
  void byASplit() throws InterruptedException {
    List<Intracomm> made = new ArrayList<>();
    assertDeliveredBy(() -> made.add(world().split(0, 0)));
    made.forEach(Intracomm::free);
  }

  @MpiTest(ranks = 2)
  void byTheTestThatEndsAnEpoch() {
    try (Win window = new Win(MPI.newIntBuffer(1), 1, 1, MPI.INFO_NULL, world());
        Group all = world().getGroup()) {
      int[] got = new int[1];
      if (rank() == 0) {
        window.post(all.incl(ints(1)), 0);
        world().iRecv(got, 1, INT, 1, 0).free();
        while (!window.test()) {
          Thread.yield();
        }
        assertArrayEquals(ints(42), got);
      } else {
        world().sSend(ints(42), 1, INT, 0, 0);
        window.start(all.incl(ints(0)), 0);
        window.complete();
      }
    }
  }

  /** Each rank in turn receives two messages with one tag, and one with another. */
  private static void assertDeliveredBy(Runnable collective) throws InterruptedException {
    for (int receiver : ints(0, 1)) {
      for (int length : ints(3, 500)) {
        int[][] sent = new int[3][];
        int[][] got = new int[sent.length][length];
        for (int i = 0; i < sent.length; i++) {
          int first = 1000 * i + 1;
          sent[i] = filled(length, at -> first + at);
        }
        boolean receives = rank() == receiver;
        for (int i = 0; receives && i < sent.length; i++) {
          world().iRecv(got[i], length, INT, 1 - receiver, i / 2).free();
        }
        world().barrier();
        if (!receives) {
          // Lets the receiver leave the barrier, which would deliver the messages itself.
          Thread.sleep(20);
          for (int i = 0; i < sent.length; i++) {
            world().sSend(sent[i], length, INT, receiver, i / 2);
          }
        }
        collective.run();
        if (receives) {
          assertArrayEquals(sent, got);
        }
      }
    }
  }
}
