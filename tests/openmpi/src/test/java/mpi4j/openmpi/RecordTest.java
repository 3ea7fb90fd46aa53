package mpi4j.openmpi;

import static mpi.MPI.BYTE;
import static mpi4j.openmpi.Fixtures.assertFails;
import static mpi4j.openmpi.Fixtures.committed;
import static mpi4j.openmpi.Fixtures.filled;
import static mpi4j.openmpi.Fixtures.ints;
import static mpi4j.openmpi.Fixtures.next;
import static mpi4j.openmpi.Fixtures.previous;
import static mpi4j.openmpi.Fixtures.rank;
import static mpi4j.openmpi.Fixtures.size;
import static mpi4j.openmpi.Fixtures.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import mpi.CartComm;
import mpi.Datatype;
import mpi.File;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Message;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import mpi.UserFunction;
import mpi4j.junit.MpiTest;
import mpi4j.typed.TypedComm;
import org.junit.jupiter.api.io.TempDir;

/** Arrays of plain records as the buffers of calls, through {@link Datatype#of}. */
class RecordTest {
  private enum Side {
    LEFT,
    RIGHT
  }

  /** It has 13 bytes of data, at 0, 8 and 16 of its 24. */
  private record Dot(byte mark, double x, Side side) {}

  private record Twin(byte mark, double x, Side side) {}

  private record Point(double x, double y) {}

  private record Nested(boolean flag, Dot dot, char letter, short number, long wide, float real) {}

  private static final Datatype DOT = Datatype.of(Dot.class);
  private static final int NONE = -1;

  /** Joins the digits of two numbers, and so shows the order of its operands. */
  private static final Op JOIN =
      new Op(
          new UserFunction() {
            @Override
            public void call(Object in, Object inOut, int count, Datatype type) {
              Dot[] left = (Dot[]) in;
              Dot[] right = (Dot[]) inOut;
              for (int i = 0; i < count; i++) {
                right[i] = dot(Integer.parseInt((int) left[i].x + "" + (int) right[i].x));
              }
            }
          },
          false);

  private final Intracomm world = world();
  private final int rank = rank();
  private final int size = size();
  private final int last = size - 1;

  @MpiTest(ranks = 1)
  void theLayoutIsThatOfTheCStruct() {
    Datatype nested = Datatype.of(Nested.class);
    Nested[] one = {new Nested(true, dot(7), 'é', (short) -2, 1L << 40, 0.5f)};
    ByteBuffer bytes = MPI.newByteBuffer(56);

    world.sendRecv(one, 1, nested, 0, 0, bytes, 1, nested, 0, 0);

    ByteBuffer struct = MPI.newByteBuffer(56).put(0, (byte) 1).put(8, (byte) 7).putDouble(16, 7);
    struct.putInt(24, 1).putChar(32, 'é').putShort(34, (short) -2).putLong(40, 1L << 40);
    assertEquals(struct.putFloat(48, 0.5f), bytes);
    assertEquals(56, nested.getExtent());
    assertEquals(24, DOT.getExtent());
    assertEquals(13, DOT.getSize());
    Nested[] back = new Nested[1];
    world.sendRecv(bytes, 1, nested, 0, 0, back, 1, nested, 0, 0);
    assertArrayEquals(one, back);
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void aMessageFillsAsManyRecordsAsItHas() {
    Dot[] got = dots(NONE, NONE, 9);

    Status status =
        world.sendRecv(dots(rank, 5), 2, DOT, next(), 0, got, 10, DOT, MPI.ANY_SOURCE, 0);

    assertArrayEquals(dots(previous(), 5, 9), got);
    assertEquals(2, status.getCount(DOT));
    assertEquals(previous(), status.getSource());
  }

  @MpiTest(ranks = 2)
  void everyFormOfMessageTakesRecords() {
    Dot[] own = dots(50_000, i -> i + rank);
    Dot[] got = new Dot[own.length];
    Request[] both = {
      world.iRecv(got, got.length, DOT, previous(), 0), world.iSend(own, own.length, DOT, next(), 0)
    };
    assertEquals(own.length, Request.waitAllStatus(both)[0].getCount(DOT));
    assertArrayEquals(dots(50_000, i -> i + previous()), got);

    try (Prequest send = world.sendInit(own, 1, DOT, next(), 1);
        Prequest receive = world.recvInit(got, 1, DOT, previous(), 1)) {
      for (int round = 0; round < 2; round++) {
        own[0] = dot(10 * round + rank);
        Prequest.startAll(new Prequest[] {receive, send});
        Request.waitAll(new Request[] {receive, send});
        assertEquals(dot(10 * round + previous()), got[0]);
      }
    }

    Request sent = world.iSend(dots(rank), 1, DOT, next(), 2);
    Message message = new Message();
    message.mProbe(previous(), 2, world);
    message.mRecv(got, 1, DOT);
    sent.waitFor();
    world.sendRecvReplace(got, 1, DOT, next(), 3, previous(), 3);
    assertEquals(dot(rank), got[0]);

    byte[] packed = new byte[world.packSize(2, DOT)];
    assertEquals(26, world.pack(dots(1, 2), 2, DOT, packed, 0));
    assertEquals(26, world.unpack(packed, 13, got, 1, DOT));
    assertEquals(dot(2), got[0]);
  }

  @MpiTest(ranks = 1)
  void aCancelledReceiveLeavesItsArray() {
    Dot[] got = new Dot[1];
    Request receive = world.iRecv(got, 1, DOT, 0, 0);
    receive.cancel();

    assertTrue(receive.waitStatus().isCancelled());
    world.recv(got, 1, DOT, MPI.PROC_NULL, 0);
    world.send(got, 1, DOT, MPI.PROC_NULL, 0);
    assertNull(got[0]);
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void collectivesMoveRecords() {
    Dot[] all = dots(size, i -> i);
    Dot[] one = rank == last ? dots(7) : new Dot[1];
    world.bcast(one, 1, DOT, last);
    assertArrayEquals(dots(7), one);

    Dot[] got = new Dot[size];
    world.gather(dots(rank), 1, DOT, got, 1, DOT, last);
    assertArrayEquals(rank == last ? all : new Dot[size], got);
    world.scatter(got, 1, DOT, one, 1, DOT, last);
    assertArrayEquals(dots(rank), one);
    world.allToAll(dots(size, to -> 10 * rank + to), 1, DOT, got, 1, DOT);
    assertArrayEquals(dots(size, from -> 10 * from + rank), got);

    Dot[] spaced = new Dot[2 * size];
    world
        .iAllGatherv(one, 1, DOT, spaced, filled(size, i -> 1), filled(size, i -> 2 * i), DOT)
        .waitFor();
    assertArrayEquals(dots(2 * size, i -> i % 2 == 0 ? i / 2 : NONE), spaced);
  }

  @MpiTest(ranks = 2)
  void theFormsInPlaceAndWithBlocksMoveRecords() {
    Dot[] buf = dots(2, i -> i == rank ? rank : NONE);
    world.allGather(buf, 1, DOT);
    assertArrayEquals(dots(0, 1), buf);

    buf = rank == 1 ? dots(NONE, 6) : dots(5);
    world.gather(buf, 1, DOT, 1);
    assertArrayEquals(rank == 1 ? dots(5, 6) : dots(5), buf);
    buf = rank == 1 ? buf : new Dot[1];
    world.scatter(buf, 1, DOT, 1);
    assertArrayEquals(rank == 1 ? dots(5, 6) : dots(5), buf);

    buf = new Dot[3];
    world.gatherv(dots(1, 2), rank + 1, DOT, buf, ints(1, 2), ints(2, 0), DOT, 0);
    assertArrayEquals(rank == 0 ? dots(1, 2, 1) : new Dot[3], buf);
    Dot[] share = new Dot[2];
    world.scatterv(buf, ints(1, 2), ints(1, 0), DOT, share, rank + 1, DOT, 0);
    assertArrayEquals(rank == 0 ? dots(2, NONE) : dots(1, 2), share);

    Dot[] own = dots(10 * rank, NONE, 10 * rank + 1);
    buf = new Dot[2];
    world.allToAllv(own, ints(1, 1), ints(0, 2), DOT, buf, ints(1, 1), ints(1, 0), DOT);
    assertArrayEquals(dots(10 + rank, rank), buf);
    Datatype[] types = {DOT, DOT};
    world.allToAllw(own, ints(1, 1), ints(0, 48), types, buf, ints(1, 1), ints(0, 24), types);
    assertArrayEquals(dots(rank, 10 + rank), buf);
  }

  @MpiTest(ranks = 2)
  void neighboursAndOtherGroupsGetRecords() {
    try (CartComm line = world.createCart(ints(2), new boolean[] {false}, false)) {
      Dot[] got = new Dot[2];
      line.neighborAllGather(dots(rank), 1, DOT, got, 1, DOT);
      assertArrayEquals(rank == 0 ? dots(NONE, 1) : dots(0, NONE), got);
      line.neighborAllToAll(got.clone(), 1, DOT, got, 1, DOT);
      assertArrayEquals(rank == 0 ? dots(NONE, 0) : dots(1, NONE), got);
    }
    try (Intercomm inter = world.createIntercomm(MPI.COMM_SELF, 0, 1 - rank, 0)) {
      Dot[] one = rank == 0 ? dots(4) : new Dot[1];
      inter.bcast(one, 1, DOT, rank == 0 ? MPI.ROOT : 0);
      assertArrayEquals(dots(4), one);
      assertFails(MPI.ERR_COMM, () -> TypedComm.of(inter).sum(1));
      assertFails(MPI.ERR_COMM, () -> TypedComm.of(inter).allGather(1));
      assertEquals(dot(1 - rank), TypedComm.of(inter).sendReceive(dot(rank), 0, Dot.class, 0, 0));
    }
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void aUserOperationGetsArraysOfRecords() {
    Dot[] result = new Dot[1];

    world.allReduce(dots(rank + 1), result, 1, DOT, JOIN);

    assertArrayEquals(dots(Integer.parseInt("1234".substring(0, size))), result);
  }

  @MpiTest(ranks = 2)
  void everyReductionTakesRecords() {
    Dot[] own = dots(rank + 1, rank + 3);
    Dot[] got = new Dot[2];
    world.reduce(own, got, 2, DOT, JOIN, 1);
    assertArrayEquals(rank == 1 ? dots(12, 34) : new Dot[2], got);
    got = new Dot[2];
    world.exScan(own, got, 2, DOT, JOIN);
    assertArrayEquals(rank == 1 ? dots(1, 3) : new Dot[2], got);
    got = own.clone();
    world.iScan(got, 2, DOT, JOIN).waitFor();
    assertArrayEquals(rank == 1 ? dots(12, 34) : own, got);
    got = own.clone();
    world.reduce(got, 2, DOT, JOIN, 0);
    assertArrayEquals(rank == 0 ? dots(12, 34) : own, got);
    got = new Dot[1];
    world.reduceScatter(own, got, ints(1, 1), DOT, JOIN);
    assertArrayEquals(dots(rank == 0 ? 12 : 34), got);
    got = own.clone();
    world.reduceScatterBlock(got, 1, DOT, JOIN);
    assertEquals(dot(rank == 0 ? 12 : 34), got[0]);
    got = dots(2);
    Intracomm.reduceLocal(dots(1), got, 1, DOT, JOIN);
    assertArrayEquals(dots(12), got);

    Point[] sum = {new Point(rank, 1)};
    world.allReduce(sum, 1, Datatype.of(Point.class), MPI.SUM);
    assertEquals(new Point(1, 2), sum[0]);
  }

  @MpiTest(ranks = 1)
  void aDerivedTypePicksRecords() {
    Datatype odd = committed(Datatype.createIndexed(ints(1, 2), ints(3, 0), DOT));
    Datatype column = committed(Datatype.createResized(Datatype.createVector(2, 1, 2, DOT), 0, 24));
    Dot[] got = new Dot[4];

    world.sendRecv(dots(0, 1, NONE, 3), 1, odd, 0, 0, got, 2, column, 0, 0);

    assertArrayEquals(dots(3, 1, 0, NONE), got);
    Datatype bytewise = committed(Datatype.createHVector(2, 1, 25, DOT));
    assertSays(MPI.ERR_TYPE, "whole records", () -> world.send(got, 1, bytewise, 0, 0));
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void aFileHoldsTheStructsWithTheirPadding(@TempDir Path folder) throws IOException {
    String name = TypedComm.of(world).broadcast(folder.resolve("dots").toString(), 0);
    Dot[] got = new Dot[size + 1];
    try (File file = new File(world, name, MPI.MODE_CREATE | MPI.MODE_RDWR)) {
      assertEquals(1, file.writeAtAll(24L * rank, dots(rank), 1, DOT).getCount(DOT));
      file.sync();
      world.barrier();
      assertEquals(size, file.readAt(0, got, got.length, DOT).getCount(DOT));
      assertEquals(structs(size), ByteBuffer.wrap(Files.readAllBytes(Path.of(name))));
    }
    assertArrayEquals(dots(size + 1, i -> i < size ? i : NONE), got);
    world.barrier();
  }

  @MpiTest(ranks = 2)
  void everyFormOfFileCallTakesRecords(@TempDir Path folder) throws IOException {
    String name = TypedComm.of(world).broadcast(folder.resolve("dots").toString(), 0);
    Datatype column =
        committed(Datatype.createSubarray(ints(2, 2), ints(2, 1), ints(0, rank), MPI.ORDER_C, DOT));
    try (File file = new File(world, name, MPI.MODE_CREATE | MPI.MODE_RDWR)) {
      file.setView(0, DOT, column, "native");
      assertEquals(2, file.iWriteAll(dots(rank, rank + 2), 2, DOT).waitStatus().getCount(DOT));
      file.setView(0, DOT, DOT, "native");
      file.sync();
      world.barrier();
      assertEquals(structs(4), ByteBuffer.wrap(Files.readAllBytes(Path.of(name))));

      Dot[] got = new Dot[2];
      assertEquals(1, file.iReadAt(3, got, 2, DOT).waitStatus().getCount(DOT));
      assertArrayEquals(dots(3, NONE), got);
      file.readOrderedBegin(got, 2, DOT);
      assertEquals(2, file.readOrderedEnd(got).getCount(DOT));
      assertArrayEquals(dots(2 * rank, 2 * rank + 1), got);
      ByteBuffer bytes = MPI.newByteBuffer(96);
      assertEquals(4, file.read(bytes, 4, DOT).getCount(DOT));
      assertEquals(structs(4), bytes);

      Dot[] own = dots(rank == 0 ? 0 : NONE);
      assertSays(MPI.ERR_BUFFER, "buf[0] is null", () -> file.writeAll(own, 1, DOT));
    }
    world.barrier();
  }

  @MpiTest(ranks = 1)
  void whatIsNoRecordOfTheTypeIsRefused() {
    record Named(int id, String name) {}

    Dot[] two = new Dot[2];
    assertSays(MPI.ERR_TYPE, "component name of Named", () -> Datatype.of(Named.class));
    assertSays(MPI.ERR_TYPE, "it is no record", () -> Datatype.of(String.class));
    assertSays(
        MPI.ERR_TYPE,
        "Twin[], but its datatype is of",
        () -> world.send(new Twin[1], 1, DOT, 0, 0));
    assertSays(
        MPI.ERR_BUFFER, "send: buf[1] is null", () -> world.send(dots(0, NONE), 2, DOT, 0, 0));
    assertSays(MPI.ERR_BUFFER, "room for 2 records", () -> world.iSend(two, 3, DOT, 0, 0));
    assertSays(
        MPI.ERR_BUFFER,
        "component side of Dot is null",
        () -> world.send(new Dot[] {new Dot((byte) 0, 0, null)}, 1, DOT, 0, 0));
    assertFails(MPI.ERR_COUNT, () -> world.send(two, -1, DOT, 0, 0));
    assertFails(
        MPI.ERR_TRUNCATE, () -> world.sendRecv(dots(0, 1, 2), 3, DOT, 0, 0, two, 9, DOT, 0, 0));
    assertSays(
        MPI.ERR_TYPE,
        "no whole number of Dot",
        () -> world.sendRecv(new byte[14], 14, BYTE, 0, 0, two, 2, DOT, 0, 0));
    byte[] ones = new byte[13];
    Arrays.fill(ones, (byte) -1);
    assertSays(
        MPI.ERR_TYPE,
        "side of Dot is -1",
        () -> world.sendRecv(ones, 13, BYTE, 0, 0, two, 1, DOT, 0, 0));
    assertArrayEquals(new Dot[2], two);
  }

  @MpiTest(ranks = 2)
  void anOperationThatThrowsLeavesTheArray() {
    Dot[] got = new Dot[1];
    Dot[] own = {new Dot((byte) 0, -1, Side.LEFT)};

    assertThrows(RuntimeException.class, () -> world.iAllReduce(own, got, 1, DOT, JOIN).waitFor());
    assertNull(got[0]);
  }

  @MpiTest(ranks = 1)
  void freeingOneDatatypeOfAClassLeavesTheOthers() {
    Datatype own = Datatype.of(Dot.class);
    own.free();

    assertTrue(own.isNull());
    assertEquals(24, Datatype.of(Dot.class).getExtent());
    assertEquals("Dot", DOT.getName());
    Dot[] got = new Dot[1];
    world.sendRecv(dots(1), 1, DOT, 0, 0, got, 1, DOT, 0, 0);
    assertArrayEquals(dots(1), got);
  }

  private static void assertSays(int errorClass, String words, Runnable call) {
    String message = assertFails(errorClass, call).getMessage();
    assertTrue(message.contains(words), message);
  }

  /** Returns the first dots as C has them. */
  private static ByteBuffer structs(int count) {
    ByteBuffer bytes = ByteBuffer.allocate(24 * count).order(ByteOrder.nativeOrder());
    for (int i = 0; i < count; i++) {
      bytes.put(24 * i, (byte) i).putDouble(24 * i + 8, i).putInt(24 * i + 16, i % 2);
    }
    return bytes;
  }

  private static Dot dot(int number) {
    return number == NONE ? null : new Dot((byte) number, number, Side.values()[number % 2]);
  }

  private static Dot[] dots(int... numbers) {
    return Arrays.stream(numbers).mapToObj(RecordTest::dot).toArray(Dot[]::new);
  }

  private static Dot[] dots(int length, IntUnaryOperator number) {
    return dots(filled(length, number));
  }
}
