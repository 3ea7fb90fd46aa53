package mpi4j.openmpi;

import static mpi.MPI.BYTE;
import static mpi.MPI.DOUBLE;
import static mpi.MPI.INT;
import static mpi.MPI.SUM;
import static mpi4j.openmpi.Fixtures.assertFails;
import static mpi4j.openmpi.Fixtures.committed;
import static mpi4j.openmpi.Fixtures.contents;
import static mpi4j.openmpi.Fixtures.direct;
import static mpi4j.openmpi.Fixtures.filled;
import static mpi4j.openmpi.Fixtures.ints;
import static mpi4j.openmpi.Fixtures.next;
import static mpi4j.openmpi.Fixtures.previous;
import static mpi4j.openmpi.Fixtures.rank;
import static mpi4j.openmpi.Fixtures.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.management.ManagementFactory;
import java.lang.reflect.Array;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.List;
import java.util.Map;
import mpi.Comm;
import mpi.Count;
import mpi.Datatype;
import mpi.MPI;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.Test;

/** Sends, receives, probes and packing. */
class PointToPointTest {
  private static int[] own(int tag) {
    return ints(rank(), tag);
  }

  /** Posts the receive before any rank sends, as ready sends need. */
  private static void assertArrives(int tag, Runnable send) {
    IntBuffer got = direct(-1, -1, -1);
    Request receive = world().iRecv(got, 3, INT, previous(), tag);
    world().barrier();
    send.run();
    assertEquals(2, receive.waitStatus().getCount(INT));
    assertArrayEquals(ints(previous(), tag, -1), contents(got));
  }

  private static void runOnce(Prequest request) {
    try (request) {
      request.start();
      request.waitFor();
    }
  }

  @MpiTest(ranks = {1, 2})
  void everySendModeDeliversInEveryForm() {
    Comm comm = world();
    byte[] room = new byte[64 + MPI.BSEND_OVERHEAD];
    MPI.attachBuffer(room);
    assertFails(MPI.ERR_BUFFER, () -> MPI.attachBuffer(room));
    assertArrives(1, () -> comm.send(own(1), 2, INT, next(), 1));
    assertArrives(2, () -> comm.iSend(direct(own(2)), 2, INT, next(), 2).waitFor());
    assertArrives(3, () -> comm.iSend(own(3), 2, INT, next(), 3).waitFor());
    assertArrives(4, () -> runOnce(comm.sendInit(direct(own(4)), 2, INT, next(), 4)));
    assertArrives(5, () -> runOnce(comm.sendInit(own(5), 2, INT, next(), 5)));
    assertArrives(6, () -> comm.bSend(own(6), 2, INT, next(), 6));
    assertArrives(7, () -> comm.ibSend(direct(own(7)), 2, INT, next(), 7).waitFor());
    assertArrives(8, () -> comm.ibSend(own(8), 2, INT, next(), 8).waitFor());
    assertArrives(9, () -> runOnce(comm.bSendInit(direct(own(9)), 2, INT, next(), 9)));
    assertArrives(10, () -> runOnce(comm.bSendInit(own(10), 2, INT, next(), 10)));
    assertArrives(11, () -> comm.sSend(own(11), 2, INT, next(), 11));
    assertArrives(12, () -> comm.isSend(direct(own(12)), 2, INT, next(), 12).waitFor());
    assertArrives(13, () -> comm.isSend(own(13), 2, INT, next(), 13).waitFor());
    assertArrives(14, () -> runOnce(comm.sSendInit(direct(own(14)), 2, INT, next(), 14)));
    assertArrives(15, () -> runOnce(comm.sSendInit(own(15), 2, INT, next(), 15)));
    assertArrives(16, () -> comm.rSend(own(16), 2, INT, next(), 16));
    assertArrives(17, () -> comm.irSend(direct(own(17)), 2, INT, next(), 17).waitFor());
    assertArrives(18, () -> comm.irSend(own(18), 2, INT, next(), 18).waitFor());
    assertArrives(19, () -> runOnce(comm.rSendInit(direct(own(19)), 2, INT, next(), 19)));
    assertArrives(20, () -> runOnce(comm.rSendInit(own(20), 2, INT, next(), 20)));
    assertSame(room, MPI.detachBuffer());
  }

  @MpiTest
  void aSynchronousSendWaitsForItsReceiveAndABufferedOneDoesNot() {
    int[] large = filled(1 << 18, i -> i + rank());
    Request synchronous = world().isSend(direct(7), 1, INT, next(), 1);
    world().bSend(large, large.length, INT, next(), 2);
    assertFalse(synchronous.test());
    world().barrier();
    world().recv(large, large.length, INT, previous(), 2);
    assertArrayEquals(filled(large.length, i -> i + previous()), large);
    world().recv(large, 1, INT, previous(), 1);
    synchronous.waitFor();
    assertEquals(7, large[0]);
  }

  @MpiTest
  void everyPrimitiveTravels() {
    Map<Datatype, Object> samples =
        Map.of(
            BYTE,
            new byte[] {-1, 2},
            MPI.BOOLEAN,
            new boolean[] {true, false},
            MPI.CHAR,
            new char[] {'a', 0xfffe},
            MPI.SHORT,
            new short[] {-3, 4},
            INT,
            ints(-5, 6),
            MPI.LONG,
            new long[] {Long.MIN_VALUE, 8},
            MPI.FLOAT,
            new float[] {-0f, 1.5f},
            DOUBLE,
            new double[] {Double.NaN, Math.PI});
    for (Datatype type :
        List.of(BYTE, MPI.BOOLEAN, MPI.CHAR, MPI.SHORT, INT, MPI.LONG, MPI.FLOAT, DOUBLE)) {
      Object sent = samples.get(type);
      Object got = Array.newInstance(sent.getClass().getComponentType(), 2);
      Status status =
          world().sendRecv(sent, 2, type, next(), 3, got, 2, type, MPI.ANY_SOURCE, MPI.ANY_TAG);
      assertArrayEquals(new Object[] {sent}, new Object[] {got});
      assertEquals(
          List.of(previous(), 3, 2, 0),
          List.of(status.getSource(), status.getTag(), status.getCount(type), status.getIndex()));
    }
  }

  @MpiTest(ranks = {1, 3})
  void sendRecvReplaceShiftsAroundARing() {
    IntBuffer buf = direct(rank(), 1);
    assertEquals(
        previous(), world().sendRecvReplace(buf, 2, INT, next(), 4, previous(), 4).getSource());
    assertArrayEquals(ints(previous(), 1), contents(buf));
  }

  @MpiTest
  void aProbeSeesAMessageWithoutTakingIt() {
    assertNull(world().iProbe(previous(), 5));
    world().barrier();
    world().send(ints(1, 2, 3), 3, INT, next(), 5);
    Status probed = world().probe(MPI.ANY_SOURCE, MPI.ANY_TAG);
    assertEquals(
        List.of(previous(), 5, 3),
        List.of(probed.getSource(), probed.getTag(), probed.getCount(INT)));
    assertEquals(12, world().iProbe(previous(), 5).getCount(BYTE));
    assertEquals(3, world().recv(new int[3], 3, INT, previous(), 5).getCount(INT));
  }

  @MpiTest
  void aMatchedProbeTakesItsMessage() {
    Message message = new Message();
    assertNull(message.imProbe(previous(), 1, world()));
    assertTrue(message.isNull());
    assertFails(MPI.ERR_REQUEST, () -> message.mRecv(new int[2], 2, INT));
    world().barrier();
    for (int tag = 1; tag <= 4; tag++) {
      world().send(own(tag), 2, INT, next(), tag);
    }

    assertEquals(1, message.mProbe(MPI.ANY_SOURCE, MPI.ANY_TAG, world()).getTag());
    assertFalse(message.isNull() || message.isNoProc());
    assertNull(world().iProbe(previous(), 1));
    assertFails(MPI.ERR_TYPE, () -> message.mRecv(new double[2], 2, INT));
    int[] array = new int[2];
    assertEquals(previous(), message.mRecv(array, 2, INT).getSource());
    assertArrayEquals(ints(previous(), 1), array);
    assertTrue(message.isNull());

    world().probe(previous(), 2);
    assertEquals(2, message.imProbe(previous(), 2, world()).getCount(INT));
    IntBuffer buffer = direct(0, 0);
    Request request = message.imRecv(buffer, 2, INT);
    assertTrue(message.isNull());
    assertEquals(2, request.waitStatus().getTag());
    assertArrayEquals(ints(previous(), 2), contents(buffer));

    message.mProbe(previous(), 3, world());
    message.imRecv(array, 2, INT).waitFor();
    assertArrayEquals(ints(previous(), 3), array);

    message.mProbe(previous(), 4, world());
    assertFails(MPI.ERR_TRUNCATE, () -> message.mRecv(array, 1, INT));
    assertTrue(message.isNull());
  }

  @MpiTest(ranks = 1)
  void procNullSendsNothingAndDeliversNothing() {
    int[] buf = {9};
    world().send(buf, 1, INT, MPI.PROC_NULL, 0);
    Message message = new Message();
    Status probed = message.mProbe(MPI.PROC_NULL, 0, world());
    assertTrue(message.isNoProc());
    for (Status status :
        List.of(
            probed,
            message.mRecv(buf, 1, INT),
            world().recv(buf, 1, INT, MPI.PROC_NULL, 0),
            world().iRecv(buf, 1, INT, MPI.PROC_NULL, 0).waitStatus())) {
      assertEquals(
          List.of(MPI.PROC_NULL, MPI.ANY_TAG, 0),
          List.of(status.getSource(), status.getTag(), status.getCount(INT)));
    }
    assertEquals(9, buf[0]);
  }

  @MpiTest(ranks = 1)
  void aStatusCountsItemsAndElementsAndCanBeChanged() {
    try (Datatype pair = committed(Datatype.createContiguous(2, INT))) {
      Status status = world().sendRecv(ints(1, 2, 3), 3, INT, 0, 0, new int[4], 2, pair, 0, 0);
      assertEquals(MPI.UNDEFINED, status.getCount(pair));
      assertEquals(3, status.getElements(pair));
      assertEquals(new Count(3), status.getElementsX(pair));
      assertEquals(MPI.SUCCESS, status.getError());
      status.setElements(pair, 6);
      assertEquals(3, status.getCount(pair));
      status.setElementsX(INT, new Count(1L << 33));
      assertEquals(1L << 33, status.getElementsX(INT).getCount());
      assertEquals(MPI.UNDEFINED, status.getElements(INT));
      assertEquals(MPI.UNDEFINED, status.getCount(INT));
      assertFalse(status.isCancelled());
      status.setCancelled(true);
      assertTrue(status.isCancelled());
    }
  }

  @Test
  void aCountIsAMutableValue() {
    Count count = new Count(5);
    count.setCount(1L << 40);
    assertTrue(count.equals(new Count(1L << 40)));
    assertFalse(count.equals(new Count(5)));
    assertEquals(new Count(1L << 40).hashCode(), count.hashCode());
    assertEquals(1, count.compareTo(new Count(0)));
  }

  @MpiTest
  void packedDataTravelAndUnpack() {
    byte[] packed = new byte[world().packSize(2, INT) + world().packSize(1, DOUBLE)];
    int position = world().pack(own(6), 2, INT, packed, 0);
    position = world().pack(MPI.newDoubleBuffer(1).put(0, 2.5), 1, DOUBLE, packed, position);
    assertEquals(16, position);
    world().sendRecvReplace(packed, position, MPI.PACKED, next(), 0, previous(), 0);
    int[] first = new int[2];
    double[] second = new double[1];
    assertEquals(8, world().unpack(packed, 0, first, 2, INT));
    assertEquals(16, world().unpack(packed, 8, second, 1, DOUBLE));
    assertArrayEquals(ints(previous(), 6), first);
    assertEquals(2.5, second[0]);
  }

  @MpiTest
  void blockingCallsAllocateNothingButTheirStatus() {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    int rounds = 200;
    int statusBytes = 40;
    double[] array = new double[4];
    DoubleBuffer buffer = MPI.newDoubleBuffer(4);
    long allocated = 0;
    // The first pass loads classes.
    for (int pass = 0; pass < 2; pass++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int round = 0; round < rounds; round++) {
        world().send(array, 4, DOUBLE, next(), 0);
        world().recv(buffer, 4, DOUBLE, MPI.ANY_SOURCE, 0);
        world().allReduce(array, buffer, 4, DOUBLE, SUM);
        world().bcast(array, 4, DOUBLE, 0);
        world().barrier();
      }
      allocated = threads.getCurrentThreadAllocatedBytes() - before;
    }
    assertTrue(allocated < rounds * (statusBytes + 8), allocated + " bytes");
  }

  @MpiTest(ranks = 1)
  void badArgumentsAreRefusedWithTheirClass() {
    int[] buf = new int[1];
    String message = assertFails(MPI.ERR_RANK, () -> world().send(buf, 1, INT, 5, 0)).getMessage();
    assertEquals("MPI_ERR_RANK: send: dest 5 is outside the ranks 0 to 0", message);
    assertFails(MPI.ERR_TAG, () -> world().send(buf, 1, INT, 0, MPI.ANY_TAG));
    assertFails(MPI.ERR_COUNT, () -> world().send(buf, -1, INT, 0, 0));
    assertFails(MPI.ERR_TYPE, () -> world().send(buf, 1, MPI.DATATYPE_NULL, 0, 0));
    assertFails(MPI.ERR_TYPE, () -> world().send(buf, 1, Datatype.createContiguous(1, INT), 0, 0));
    assertFails(MPI.ERR_BUFFER, () -> world().send(null, 1, INT, 0, 0));
    assertFails(MPI.ERR_BUFFER, () -> world().iSend(null, 1, INT, 0, 0));
    assertFails(MPI.ERR_BUFFER, () -> world().send("text", 1, MPI.CHAR, 0, 0));
    assertFails(MPI.ERR_ROOT, () -> world().bcast(buf, 1, INT, 1));
    assertNull(world().iProbe(MPI.ANY_SOURCE, MPI.ANY_TAG));
  }
}
