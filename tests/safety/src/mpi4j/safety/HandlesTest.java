package mpi4j.safety;

import static mpi4j.safety.Calls.SELF;
import static mpi4j.safety.Calls.WORLD;
import static mpi4j.safety.Checks.peer;
import static mpi4j.safety.Checks.refused;
import static mpi4j.safety.Side.ints;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Phaser;
import mpi.Datatype;
import mpi.Group;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.AfterEach;

/** Handles that are null, freed or dropped, and the memory that MPI still uses behind them. */
class HandlesTest {
  @AfterEach
  void theJobGoesOn() {
    Checks.assertJobGoesOn();
  }

  @MpiTest
  void aFreedCommunicatorIsRefusedAlsoOnceAnotherHasTakenItsPlace() {
    Intracomm freed = Calls.split(WORLD, 0);
    Calls.free(freed);
    Intracomm successor = Calls.split(WORLD, 0);
    refused("freed", () -> Calls.free(freed));
    refused("freed", () -> Calls.size(freed));
    refused("freed", () -> Calls.barrier(freed));
    refused("freed", () -> Calls.send(freed, new int[1], 1, MPI.INT, 0, 0));
    refused("predefined", () -> Calls.free(WORLD));
    assertEquals(2, Calls.size(successor));
    Calls.free(successor);
  }

  @MpiTest
  void nullHandlesAreRefused() {
    MistakesTest.refusedEverywhere("null", new Side(new int[8], 1, null));
    refused("null", () -> Calls.allreduce(WORLD, new int[1], ints(new int[1], 1), null));
    refused("null", () -> Calls.contiguous(2, null));
    refused("null", () -> Calls.struct(new int[] {1}, new int[1], new Datatype[1]));
    refused("null", () -> Calls.create(WORLD, null));
    refused("null", () -> Calls.translate(Calls.group(WORLD), new int[1], null));
    refused("null", () -> Calls.awaitAll((Request[]) null));
  }

  @MpiTest
  void aFreedPersistentRequestCannotStart() {
    Prequest request = Calls.recvInit(WORLD, new int[1], 1, MPI.INT, peer(), 0);
    Calls.free(request);
    refused("freed", () -> Calls.start(request));
  }

  @MpiTest
  void aReceiveOutlivesItsCommunicatorAndDatatype() {
    Intracomm comm = Calls.split(WORLD, 0);
    Datatype type = Calls.vector(2, 1, 2, MPI.INT);
    int[] got = new int[3];
    Request receive = Calls.irecv(comm, got, 1, type, peer(), 0);
    type.free();
    Calls.barrier(WORLD);
    Calls.send(comm, new int[] {4, 5}, 2, MPI.INT, peer(), 0);
    Calls.free(comm);
    Calls.await(receive);
    assertArrayEquals(new int[] {4, 0, 5}, got);
  }

  @MpiTest
  void handlesFreedByAnotherThreadMidCallGiveTheResultOrAnException() throws Exception {
    int rounds = 150;
    Intracomm[] comms = new Intracomm[rounds];
    Datatype[] types = new Datatype[rounds];
    Group[] groups = new Group[rounds];
    Arrays.setAll(comms, i -> Calls.split(SELF, 0));
    Arrays.setAll(types, i -> Calls.vector(2, 1, 2, MPI.INT));
    Arrays.setAll(groups, i -> Calls.group(WORLD));
    Phaser inUse = new Phaser(2);
    Checks.onThreads(
        2,
        Thread::new,
        thread -> {
          for (int i = 0; i < rounds; i++) {
            if (thread == 0) {
              useUntilFreed(comms[i], types[i], groups[i], inUse);
            } else {
              inUse.arriveAndAwaitAdvance();
              types[i].free();
              groups[i].free();
              Calls.free(comms[i]);
            }
          }
        });
  }

  private static void useUntilFreed(Intracomm comm, Datatype type, Group group, Phaser inUse) {
    inUse.arriveAndAwaitAdvance();
    try {
      while (true) {
        int[] got = new int[2];
        Calls.sendrecv(comm, new Side(new int[] {1, 2, 3}, 1, type), ints(got, 2), 0, 0);
        assertArrayEquals(new int[] {1, 3}, got);
        assertEquals(2, Calls.size(group));
      }
    } catch (MPIException e) {
      assertTrue(e.getMessage().matches(".*(freed|null).*"), e::getMessage);
    }
  }

  @MpiTest
  void aCommunicatorFreedUnderABlockedReceiveStillDelivers() throws Exception {
    Intracomm comm = Calls.split(WORLD, 0);
    int[] got = new int[1];
    if (Calls.rank() == 0) {
      Checks.onThreads(
          2,
          Thread::new,
          thread -> {
            if (thread == 0) {
              Calls.sendrecv(comm, ints(new int[] {8}, 1), ints(got, 1), 1, 0);
            } else {
              // Rank 1 joins this barrier once it has the other thread's message.
              Calls.barrier(WORLD);
              Calls.free(comm);
              Calls.barrier(WORLD);
            }
          });
    } else {
      Calls.recv(comm, got, 1, MPI.INT, 0, 0);
      Calls.barrier(WORLD);
      Calls.barrier(WORLD);
      Calls.send(comm, got, 1, MPI.INT, 0, 0);
      Calls.free(comm);
    }
    assertEquals(8, got[0]);
  }

  @MpiTest
  void buffersDroppedAndCollectedWhileMpiUsesThemStayValid() {
    int bytes = 1 << 20;
    int messages = 8;
    for (int i = 0; i < messages; i++) {
      ByteBuffer outgoing = filled(bytes, i + 1, i % 2 == 0);
      Request send = Calls.isend(WORLD, outgoing, bytes, MPI.BYTE, peer(), i);
      Request receive =
          Calls.irecv(WORLD, filled(bytes, 0, i % 2 == 0), bytes, MPI.BYTE, peer(), messages);
      if (i % 4 < 2) {
        Calls.free(send);
        Calls.free(receive);
      }
    }
    // These would take the place of any memory that the collection gave back.
    List<ByteBuffer> successors = new ArrayList<>();
    for (int i = 0; i < 2 * messages; i++) {
      if (i % messages == 0) {
        System.gc();
      }
      successors.add(filled(bytes, 99, true));
    }
    Calls.barrier(WORLD);
    for (int i = 0; i < messages; i++) {
      ByteBuffer got = filled(bytes, 0, false);
      Calls.recv(WORLD, got, bytes, MPI.BYTE, peer(), i);
      assertEquals(filled(bytes, i + 1, false), got);
      Calls.await(Calls.issend(WORLD, got, bytes, MPI.BYTE, peer(), messages));
    }
    Calls.barrier(WORLD);
    successors.forEach(successor -> assertEquals(filled(bytes, 99, false), successor));
  }

  private static ByteBuffer filled(int bytes, int value, boolean direct) {
    byte[] values = new byte[bytes];
    Arrays.fill(values, (byte) value);
    return direct ? ByteBuffer.allocateDirect(bytes).put(0, values) : ByteBuffer.wrap(values);
  }
}
