package mpi4j.mpijava;

import static mpi4j.mpijava.World.*;
import static org.junit.jupiter.api.Assertions.*;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.List;
import mpi.Datatype;
import mpi.MPI;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import mpi4j.junit.MpiTest;
import mpi4j.support.Library;
import org.junit.jupiter.api.Tag;

/** Every form of send, receive and probe, for primitives and for objects. */
@Tag("data")
class PointToPointTest {
  private static final List<Base> BASES = List.of(Base.INT, Base.OBJECT);

  /** The longer messages need their receiver. */
  private static final int[] COUNTS = {3, 20_000};

  private interface Check {
    void run(Mode mode, Base base, int count);
  }

  private static void inEveryMode(Check check) {
    for (Mode mode : Mode.values()) {
      for (Base base : BASES) {
        for (int count : COUNTS) {
          check.run(mode, base, count);
        }
      }
    }
  }

  private static void assertFromPrevious(Status status, int tag, Base base, int count) {
    assertEquals(
        List.of(previous(), tag, MPI.UNDEFINED, count, count),
        List.of(
            status.source,
            status.tag,
            status.index,
            status.Get_count(base.type),
            status.Get_elements(base.type)));
    assertFalse(status.Test_cancelled());
  }

  @MpiTest(ranks = {1, 2, 3})
  void blockingSendsReachAPostedReceive() {
    Route.onBothPaths(
        () ->
            inEveryMode(
                (mode, base, count) -> {
                  Object array = base.guards(count);
                  Request receive =
                      WORLD.Irecv(array, 0, count, base.type, MPI.ANY_SOURCE, MPI.ANY_TAG);
                  mode.blocking.send(base.samples(rank(), count), 0, count, base.type, next(), 7);
                  assertFromPrevious(receive.Wait(), 7, base, count);
                  assertSameData(base.samples(previous(), count), array, mode + " " + base);
                }));
  }

  @MpiTest(ranks = {1, 2, 4})
  void aNonBlockingSendLeavesItsArrayFreeAtOnceAndNeedsNoReadyReceiver() {
    inEveryMode(
        (mode, base, count) -> {
          Object array = base.samples(rank(), count);
          Request send = mode.nonBlocking.send(array, 0, count, base.type, next(), 8);
          System.arraycopy(base.guards(count), 0, array, 0, count);
          assertFromPrevious(WORLD.Probe(MPI.ANY_SOURCE, MPI.ANY_TAG), 8, base, count);
          assertFromPrevious(WORLD.Iprobe(previous(), 8), 8, base, count);
          assertFromPrevious(WORLD.Recv(array, 0, count, base.type, previous(), 8), 8, base, count);
          assertSameData(base.samples(previous(), count), array, mode + " " + base);
          send.Wait();
        });
  }

  @MpiTest(ranks = {1, 2})
  void aPersistentRequestReadsItsBufferAtEachStart() {
    inEveryMode(
        (mode, base, count) -> {
          Object sent = base.guards(count);
          Object array = base.guards(count);
          Prequest send = mode.persistent.send(sent, 0, count, base.type, next(), 9);
          Prequest receive = WORLD.Recv_init(array, 0, count, base.type, previous(), 9);
          for (int round = 0; round < 3; round++) {
            System.arraycopy(base.samples(rank() + round, count), 0, sent, 0, count);
            if (round == 1) {
              send.Start();
              receive.Start();
            } else {
              Prequest.Startall(new Prequest[] {send, null, receive});
            }
            assertFalse(receive.Is_null());
            assertFromPrevious(Request.Waitall(new Request[] {send, receive})[1], 9, base, count);
            assertSameData(base.samples(previous() + round, count), array, mode + " " + base);
            assertTrue(send.Is_null() && receive.Is_null());
          }
          send.Free();
          assertRefused("freed", send::Start);
        });
  }

  @MpiTest(ranks = {1, 2, 3})
  void sendrecvReplaceShiftsAnArrayAroundTheRing() {
    Route.onEach(
        route -> {
          for (Base base : route.bases()) {
            Object array = base.samples(rank(), 4000);
            Object buffer = route.buffer(array);
            Status status =
                WORLD.Sendrecv_replace(buffer, 0, 4000, base.type, next(), 1, MPI.ANY_SOURCE, 1);
            assertFromPrevious(status, 1, base, 4000);
            assertSameData(
                base.samples(previous(), 4000), route.contents(buffer, array), "" + base);
          }
        });
  }

  @MpiTest(ranks = 2)
  void aSynchronousSendWaitsForItsReceiveAndAReadyOneNeedNot() {
    for (Base base : BASES) {
      Request send = WORLD.Issend(base.samples(rank(), 1), 0, 1, base.type, next(), 1);
      WORLD.Rsend(base.samples(rank(), 1), 0, 1, base.type, next(), 2);
      assertFromPrevious(WORLD.Recv(base.guards(1), 0, 1, base.type, previous(), 2), 2, base, 1);
      assertNull(send.Test());
      WORLD.Barrier();
      assertFromPrevious(WORLD.Recv(base.guards(1), 0, 1, base.type, previous(), 1), 1, base, 1);
      assertNotNull(poll(send::Test));
    }
  }

  @MpiTest(ranks = {1, 2})
  void bufferedSendsNeverLackRoomAndDetachReturnsTheLastArray() {
    byte[] second = new byte[1 + MPI.BSEND_OVERHEAD];
    MPI.Buffer_attach(new byte[8]);
    MPI.Buffer_attach(second);
    int[] array = new int[LARGE];
    WORLD.Bsend(dataOf(rank(), LARGE), 0, LARGE, MPI.INT, next(), 0);
    WORLD.Ibsend(new Object[] {dataOf(rank(), LARGE)}, 0, 1, MPI.OBJECT, next(), 1).Wait();
    WORLD.Barrier();
    int[][] rows = new int[1][];
    WORLD.Recv(rows, 0, 1, MPI.OBJECT, previous(), 1);
    WORLD.Recv(array, 0, LARGE, MPI.INT, previous(), 0);
    assertArrayEquals(dataOf(previous(), LARGE), array);
    assertArrayEquals(array, rows[0]);
    assertSame(second, MPI.Buffer_detach());
    assertNull(MPI.Buffer_detach());

    MPI.Buffer_attach(second);
    MPI.Buffer_attach(ByteBuffer.allocateDirect(8));
    assertNull(MPI.Buffer_detach());
  }

  @MpiTest(ranks = 2)
  void detachWaitsUntilBufferedSendsHaveBeenReceived() throws InterruptedException {
    assumeFalse(Library.isOneOf(Library.INTEL), "it takes long messages in before their receives");
    long[] receiveStarted = new long[1];
    if (rank() == 0) {
      WORLD.Bsend(new int[LARGE], 0, LARGE, MPI.INT, 1, 0);
      MPI.Buffer_detach();
    } else {
      WORLD.Probe(0, 0);
      Thread.sleep(50);
      receiveStarted[0] = System.nanoTime();
      WORLD.Recv(new int[LARGE], 0, LARGE, MPI.INT, 0, 0);
    }
    // The ranks share a host, and so its clock.
    long detached = System.nanoTime();
    WORLD.Bcast(receiveStarted, 0, 1, MPI.LONG, 1);
    assertTrue(detached > receiveStarted[0]);
  }

  @MpiTest(ranks = 1)
  void detachDoesNotWaitForAStandardSendToTheRankItself() {
    int[] got = new int[LARGE];
    WORLD.Send(dataOf(0, LARGE), 0, LARGE, MPI.INT, 0, 0);
    MPI.Buffer_detach();
    WORLD.Recv(got, 0, LARGE, MPI.INT, 0, 0);
    assertArrayEquals(dataOf(0, LARGE), got);
  }

  @MpiTest(ranks = 1)
  void nothingMovesToOrFromProcNull() {
    inEveryMode(
        (mode, base, count) -> {
          Object array = base.guards(1);
          mode.blocking.send(array, 0, 1, base.type, MPI.PROC_NULL, 0);
          mode.nonBlocking.send(array, 0, 1, base.type, MPI.PROC_NULL, 0).Wait();
          for (Status status :
              List.of(
                  WORLD.Recv(array, 0, 1, base.type, MPI.PROC_NULL, 0),
                  WORLD.Irecv(array, 0, 1, base.type, MPI.PROC_NULL, 0).Wait(),
                  WORLD.Sendrecv_replace(
                      array, 0, 1, base.type, MPI.PROC_NULL, 0, MPI.PROC_NULL, 0),
                  WORLD.Probe(MPI.PROC_NULL, 0))) {
            assertEquals(
                List.of(MPI.PROC_NULL, MPI.ANY_TAG, 0),
                List.of(status.source, status.tag, status.Get_count(base.type)));
          }
          assertEquals(base.sample(-1, 0), Array.get(array, 0));
        });
    assertNull(WORLD.Iprobe(MPI.ANY_SOURCE, MPI.ANY_TAG));
  }

  @MpiTest(ranks = 2)
  void aStatusCountsItemsAndElementsOfTheDatatypeAskedFor() {
    for (Base base : BASES) {
      Datatype pair = Datatype.Vector(2, 1, 2, base.type);
      Datatype triple = Datatype.Contiguous(3, base.type);
      WORLD.Bsend(base.samples(0, 4), 0, 4, base.type, next(), 0);
      Status probed = WORLD.Probe(previous(), 0);
      Status received = WORLD.Recv(base.guards(9), 0, 3, pair, previous(), 0);
      for (Status status : List.of(probed, received)) {
        assertEquals(2, status.Get_count(pair));
        assertEquals(MPI.UNDEFINED, status.Get_count(triple));
        assertEquals(4, status.Get_elements(triple));
      }
      received.free();
      assertEquals(List.of(2, 4), List.of(received.count, received.numEls));
    }
  }

  @MpiTest(ranks = 2)
  void anEmptyMessageMatchesAReceiveOfAnyType() {
    for (Base sent : BASES) {
      for (Base base : BASES) {
        Object array = base.guards(2);
        Request posted = WORLD.Irecv(array, 0, 2, base.type, previous(), 5);
        WORLD.Send(null, 0, 0, sent.type, next(), 5);
        WORLD.Send(null, 0, 0, sent.type, next(), 6);
        assertFromPrevious(posted.Wait(), 5, base, 0);
        assertFromPrevious(WORLD.Recv(array, 0, 2, base.type, previous(), 6), 6, base, 0);
        assertSameData(base.guards(2), array, sent + " as " + base);
      }
    }
  }
}
