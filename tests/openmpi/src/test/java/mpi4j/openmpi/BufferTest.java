package mpi4j.openmpi;

import static mpi.MPI.BYTE;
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
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.List;
import mpi.CartComm;
import mpi.Comm;
import mpi.Datatype;
import mpi.Group;
import mpi.Info;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.Test;

/** What a buffer argument means, and what the original got wrong about it. */
class BufferTest {
  private static Status copy(Object from, int count, Datatype type, Object to, int room) {
    return MPI.COMM_SELF.sendRecv(from, count, type, 0, 0, to, room, type, 0, 0);
  }

  @Test
  void newBuffersAreDirectZeroAndNative() {
    for (Buffer buffer :
        List.of(
            MPI.newByteBuffer(3),
            MPI.newCharBuffer(3),
            MPI.newShortBuffer(3),
            MPI.newIntBuffer(3),
            MPI.newLongBuffer(3),
            MPI.newFloatBuffer(3),
            MPI.newDoubleBuffer(3))) {
      assertTrue(buffer.isDirect());
      assertEquals(3, buffer.capacity());
    }
    assertEquals(ByteOrder.nativeOrder(), MPI.newByteBuffer(1).order());
    assertEquals(ByteOrder.nativeOrder(), MPI.newDoubleBuffer(1).order());
    assertArrayEquals(new int[3], contents(MPI.newIntBuffer(3)));
  }

  @Test
  void slicesShareStorageFromAnOffsetToTheEnd() {
    assertEquals(ByteBuffer.wrap(new byte[] {2}), MPI.slice(new byte[] {1, 2}, 1));
    assertEquals(CharBuffer.wrap("b"), MPI.slice(new char[] {'a', 'b'}, 1));
    assertEquals(ShortBuffer.wrap(new short[] {2}), MPI.slice(new short[] {1, 2}, 1));
    assertEquals(IntBuffer.wrap(ints(2)), MPI.slice(ints(1, 2), 1));
    assertEquals(LongBuffer.wrap(new long[] {2}), MPI.slice(new long[] {1, 2}, 1));
    assertEquals(FloatBuffer.wrap(new float[] {2}), MPI.slice(new float[] {1, 2}, 1));
    assertEquals(DoubleBuffer.wrap(new double[] {2}), MPI.slice(new double[] {1, 2}, 1));

    assertEquals(7, MPI.slice(MPI.newByteBuffer(3).put(2, (byte) 7), 2).get(0));
    assertEquals(7, MPI.slice(MPI.newCharBuffer(3).put(2, (char) 7), 2).get(0));
    assertEquals(7, MPI.slice(MPI.newShortBuffer(3).put(2, (short) 7), 2).get(0));
    assertEquals(7, MPI.slice(MPI.newLongBuffer(3).put(2, 7), 2).get(0));
    assertEquals(7, MPI.slice(MPI.newFloatBuffer(3).put(2, 7), 2).get(0));
    assertEquals(7, MPI.slice(MPI.newDoubleBuffer(3).put(2, 7), 2).get(0));
    assertEquals(ByteOrder.nativeOrder(), MPI.slice(ByteBuffer.allocate(3), 1).order());

    IntBuffer source = direct(1, 2, 3).limit(1);
    MPI.slice(source, 2).put(0, 9);
    assertEquals(List.of(2, 3, 9), List.of(source.position(), source.limit(), source.get(2)));
  }

  @MpiTest(ranks = 1)
  void positionAndLimitAreIgnoredAndOnlySlicingMovesTheStart() {
    IntBuffer from = direct(1, 2, 3).position(1).limit(2);
    int[] to = new int[5];
    copy(from, 3, INT, IntBuffer.wrap(to, 2, 2), 3);
    assertArrayEquals(ints(1, 2, 3, 0, 0), to);
    assertEquals(List.of(1, 2), List.of(from.position(), from.limit()));
    Request request = world().iRecv(MPI.slice(to, 3), 2, INT, 0, 0);
    world().iSend(MPI.slice(ints(7, 8, 9), 1), 2, INT, 0, 0).waitFor();
    request.waitFor();
    assertArrayEquals(ints(1, 2, 3, 8, 9), to);
  }

  @MpiTest(ranks = 1)
  void bytesGoWithAnyTypeButOtherElementsMustMatch() {
    int[] to = new int[1];
    copy(ByteBuffer.allocateDirect(4).putInt(0, 1), 1, INT, to, 1);
    assertEquals(
        ByteBuffer.allocate(4).putInt(0, 1).order(ByteOrder.nativeOrder()).getInt(0), to[0]);
    copy(ints(5), 4, BYTE, to, 4);
    assertEquals(5, to[0]);
    MPIException failure = assertFails(MPI.ERR_TYPE, () -> copy(new double[1], 1, INT, to, 1));
    assertTrue(failure.getMessage().contains("-Dmpi4j.checkTypes=false"), failure::toString);
  }

  @MpiTest(ranks = 1)
  void aCountAboveTheRoomIsFineForAnArrayIfTheMessageFits() {
    int[] to = new int[2];
    assertEquals(2, copy(ints(1, 2), 2, INT, to, 100).getCount(INT));
    assertArrayEquals(ints(1, 2), to);
    assertFails(MPI.ERR_TRUNCATE, () -> copy(ints(1, 2, 3), 3, INT, to, 100));
    assertFails(MPI.ERR_BUFFER, () -> copy(ints(1, 2), 2, INT, direct(0, 0), 100));
  }

  @MpiTest(ranks = 1)
  void aShortMessageLeavesTheRestOfTheArray() {
    copy(ints(9, 9, 9), 3, INT, new int[3], 3);
    int[] to = {-1, -2, -3};
    copy(ints(5), 1, INT, to, 3);
    assertArrayEquals(ints(5, -2, -3), to);
  }

  @MpiTest
  void scatterFillsArraysOfMoreThan64KiB() {
    int count = 20_000;
    int[] all = filled(2 * count, i -> i);
    int[] expected = filled(count, i -> rank() * count + i);
    int[] to = new int[count];
    world().scatter(all, count, INT, to, count, INT, 0);
    assertArrayEquals(expected, to);
    to = new int[count];
    world().scatterv(all, ints(count, count), ints(0, count), INT, to, count, INT, 0);
    assertArrayEquals(expected, to);
  }

  @MpiTest
  void unevenBlocksAndLowerBoundsReachAllOfTheirData() {
    int count = 30_000;
    int[] all = new int[count + 1];
    int[] own = rank() == 0 ? ints(7) : filled(count, i -> i);
    world().allGatherv(own, own.length, INT, all, ints(1, count), ints(0, 1), INT);
    assertArrayEquals(filled(count + 1, i -> i == 0 ? 7 : i - 1), all);

    try (Datatype late = committed(Datatype.createIndexed(ints(2), ints(3), INT))) {
      int[] to = new int[5];
      copy(ints(1, 2, 3, 4, 5), 1, late, to, 1);
      assertArrayEquals(ints(0, 0, 0, 4, 5), to);
    }
  }

  @MpiTest(ranks = 1)
  void aReachOfMoreThan2GiBDoesNotWrapAround() {
    assertFails(MPI.ERR_BUFFER, () -> world().send(new long[1], (1 << 29) + 1, MPI.LONG, 0, 0));
    assertFails(
        MPI.ERR_BUFFER,
        () -> world().gatherv(ints(1), 1, INT, new int[1], ints(1), ints(1 << 30), INT, 0));
  }

  @MpiTest(ranks = 1)
  void boundsAreCheckedBeforeAnythingIsSent() {
    assertFails(MPI.ERR_BUFFER, () -> world().send(new int[2], 3, INT, 0, 0));
    assertFails(MPI.ERR_BUFFER, () -> world().iSend(direct(1, 2), 3, INT, 0, 0));
    assertNull(world().iProbe(0, 0));
    assertFails(MPI.ERR_BUFFER, () -> world().pack(new int[1], 2, INT, new byte[64], 0));
    assertFails(MPI.ERR_BUFFER, () -> world().unpack(new byte[64], 0, new int[1], 2, INT));
    assertThrows(MPIException.class, () -> world().unpack(new byte[4], 0, new int[2], 2, INT));
    assertFails(MPI.ERR_BUFFER, () -> Comm.reduceLocal(new int[2], direct(1), 2, INT, SUM));
    assertFails(MPI.ERR_ARG, () -> world().allGatherv(new int[1], ints(), ints(0), INT));
    assertFails(MPI.ERR_BUFFER, () -> world().iRecv(direct(1).asReadOnlyBuffer(), 1, INT, 0, 0));
  }

  @MpiTest(ranks = 1)
  void packingIntoAFullArrayFails() {
    byte[] packed = new byte[4];
    assertEquals(4, world().pack(ints(1), 1, INT, packed, 0));
    assertThrows(MPIException.class, () -> world().pack(ints(1), 1, INT, packed, 4));
  }

  @MpiTest
  void intArraysGoWithInt2AndSlicesStartAtTheirOwnElement() {
    int[] pairs = {0, 5 * rank(), rank(), 7 - rank(), rank()};
    world().allReduce(MPI.slice(pairs, 1), 2, MPI.INT2, MPI.MAXLOC);
    assertArrayEquals(ints(0, 5, 1, 7, 0), pairs);
  }

  @MpiTest
  void memoryInUseSurvivesTheLossOfItsReferences() {
    int count = 1 << 18;
    world().iSend(direct(filled(count, i -> i)), count, INT, next(), 0).free();
    int[] counts = {count, count};
    int[] displs = {0, count};
    IntBuffer all = MPI.newIntBuffer(2 * count);
    WeakReference<Buffer> onlyMpis = new WeakReference<>(all);
    Request gather =
        world()
            .iGatherv(direct(filled(count, i -> rank())), count, INT, all, counts, displs, INT, 0);
    all = null;
    Arrays.fill(counts, -1);
    Arrays.fill(displs, -1);
    System.gc();
    IntBuffer kept = (IntBuffer) onlyMpis.get();
    direct(filled(count, i -> -1));
    gather.waitFor();
    if (rank() == 0) {
      assertArrayEquals(filled(2 * count, i -> i / count), contents(kept));
    }
    int[] got = new int[count];
    world().recv(got, count, INT, previous(), 0);
    assertArrayEquals(filled(count, i -> i), got);
    world().barrier();
  }

  @MpiTest(ranks = 1)
  void nullStringsAndArraysAreRefused() {
    Group group = world().getGroup();
    List<Runnable> calls =
        List.of(
            () -> world().setName(null),
            () -> INT.setName(null),
            () -> new Info().set(null, "v"),
            () -> new Info().set("k", null),
            () -> group.incl(null),
            () -> group.rangeIncl(new int[][] {null}),
            () -> Group.translateRanks(group, null, group),
            () -> world().createCart(null, null, false),
            () -> world().createGraph(null, null, false),
            () -> CartComm.createDims(1, null),
            () -> Datatype.createIndexed(null, null, INT),
            () -> Datatype.createStruct(ints(1), ints(0), null),
            () -> Datatype.createStruct(ints(1), ints(0), new Datatype[1]),
            () -> world().allGatherv(ints(1), null, null, INT),
            () -> world().reduceScatter(ints(1), null, INT, SUM),
            () -> world().allToAllw(null, null, null, null, null, null, null, null),
            () -> world().pack(ints(1), 1, INT, null, 0),
            () -> Request.waitAll(null),
            () -> Prequest.startAll(null),
            () -> MPI.attachBuffer(null));
    for (Runnable call : calls) {
      assertThrows(MPIException.class, call::run, "call " + calls.indexOf(call));
    }
  }
}
