package diagnosis;

import static diagnosis.Outcome.CORRECT;
import static mpi.MPI.ANY_SOURCE;
import static mpi.MPI.ANY_TAG;
import static mpi.MPI.BYTE;
import static mpi.MPI.CHAR;
import static mpi.MPI.DOUBLE;
import static mpi.MPI.FLOAT;
import static mpi.MPI.INT;
import static mpi.MPI.LONG;
import static mpi.MPI.MAX;
import static mpi.MPI.PACKED;
import static mpi.MPI.PROC_NULL;
import static mpi.MPI.SHORT;
import static mpi.MPI.SUM;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import mpi.Comm;
import mpi.Datatype;
import mpi.File;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import mpi.UserFunction;
import mpi.Win;

/** Correct programs that a careless check would reject. */
final class Correct extends Api {
  private static Datatype committed(Datatype type) {
    type.commit();
    return type;
  }

  @Program(is = CORRECT, ranks = 4)
  static void bytesAndPackedDataMatchAll() {
    ByteBuffer raw = MPI.newByteBuffer(8).putDouble(0, 1.5);
    double[] real = new double[1];
    world.sendRecv(raw, 8, BYTE, partner, 0, real, 1, DOUBLE, partner, 0);
    assertEquals(1.5, real[0]);
    world.sendRecv(ints(3, 4), 2, INT, partner, 0, raw, 8, BYTE, partner, 0);
    assertEquals(4, raw.getInt(4));

    byte[] packed = new byte[16];
    int length = world.pack(new long[] {7, 8}, 2, LONG, packed, 0);
    long[] longs = new long[2];
    world.sendRecv(packed, length, PACKED, partner, 0, longs, 2, LONG, partner, 0);
    assertArrayEquals(new long[] {7, 8}, longs);
    world.sendRecv(new short[] {9}, 1, SHORT, partner, 0, packed, 16, PACKED, partner, 0);

    ByteBuffer shared = MPI.newByteBuffer(8).putFloat(4, rank + 1);
    world.bcast(shared, rank == 0 ? 8 : 2, rank == 0 ? BYTE : FLOAT, 0);
    assertEquals(1, shared.getFloat(4));
  }

  @Program(is = CORRECT, ranks = 4)
  static void nothingHasNoType() {
    Status status =
        world.sendRecv(new int[0], 0, INT, partner, 0, new double[1], 1, DOUBLE, partner, 0);
    assertEquals(0, status.getCount(DOUBLE));
    world.bcast(MPI.newByteBuffer(8), 0, rank == 0 ? INT : DOUBLE, 0);
    int[] all = new int[size];
    Datatype type = rank == 1 ? FLOAT : INT;
    ByteBuffer mine = MPI.newByteBuffer(4).putInt(0, 5);
    world.gatherv(mine, rank == 1 ? 0 : 1, type, all, ints(1, 0, 1, 1), ints(0, 1, 2, 3), INT, 0);
    assertArrayEquals(rank == 0 ? ints(5, 0, 5, 5) : new int[size], all);
    world.send(new int[1], 1, INT, PROC_NULL, 0);
    world.recv(new char[9], 9, CHAR, PROC_NULL, 0);
  }

  @Program(is = CORRECT, ranks = 4)
  static void inPlaceAndIgnoredArguments() {
    int[] all = {rank, -1, -1, -1};
    if (rank == 0) {
      world.gather(all, 1, INT, 0);
      assertArrayEquals(ints(0, 1, 2, 3), all);
      world.scatter(all, 1, INT, 0);
      world.reduce(all, 1, INT, SUM, 0);
      assertEquals(6, all[0]);
    } else {
      world.gather(all, 1, INT, null, 77, DOUBLE, 0);
      world.scatter(null, 99, FLOAT, all, 1, INT, 0);
      world.reduce(all, null, 1, INT, SUM, 0);
    }
    all[rank] = rank;
    world.allGatherv(all, ints(1, 1, 1, 1), ints(0, 1, 2, 3), INT);
    assertArrayEquals(ints(0, 1, 2, 3), all);
  }

  @Program(is = CORRECT, ranks = 4)
  static void oneSignatureInSeveralShapes() {
    Datatype strided = committed(Datatype.createVector(2, 1, 2, INT));
    Datatype pair = committed(Datatype.createContiguous(2, INT));
    int[] data = {rank + 1, rank + 2, rank + 3};
    world.bcast(data, rank == 1 ? 2 : 1, rank == 0 ? strided : rank == 1 ? INT : pair, 0);
    assertEquals(3, data[rank == 0 ? 2 : 1]);
    int[] all = new int[2 * size];
    world.allGather(ints(rank, 0, 9), 1, strided, all, 1, MPI.INT2);
    assertArrayEquals(ints(0, 9, 1, 9, 2, 9, 3, 9), all);

    // A message may end in the middle of the receiver's type.
    Datatype[] members = {INT, FLOAT};
    Datatype struct = committed(Datatype.createStruct(ints(1, 1), ints(0, 4), members));
    ByteBuffer room = MPI.newByteBuffer(16);
    world.sendRecv(ints(6), 1, INT, partner, 0, room, 2, struct, partner, 0);
    assertEquals(6, room.getInt(0));
    Datatype twice = committed(Datatype.createContiguous(2, struct));
    world.sendRecv(room, 2, struct, partner, 0, MPI.newByteBuffer(24), 1, twice, partner, 0);
    world.bcast(room, rank == 0 ? 2 : 1, rank == 0 ? struct : twice, 0);
  }

  @Program(is = CORRECT, ranks = 4)
  static void anIntercommunicatorCarriesAnotherTypeEachWay() {
    try (Intercomm inter = evenAndOdd()) {
      if (rank % 2 == 0) {
        double[] reals = new double[6];
        inter.allGather(ints(rank), 1, INT, reals, 3, DOUBLE);
        assertEquals(3, reals[5]);
      } else {
        int[] evens = new int[2];
        inter.allGather(new double[] {0, 0, rank}, 3, DOUBLE, evens, 1, INT);
        assertArrayEquals(ints(0, 2), evens);
      }
      int root = rank % 2 == 1 ? 1 : rank == 2 ? MPI.ROOT : PROC_NULL;
      int[] value = {rank};
      inter.bcast(value, rank == 0 ? 0 : 1, INT, root);
      assertEquals(rank == 0 ? 0 : 2, value[0]);
      int[] sum = {0};
      inter.iReduce(value, sum, 1, INT, SUM, root).waitFor();
      assertEquals(rank == 2 ? 4 : 0, sum[0]);
      inter.merge(rank % 2 == 1).free();
    }
  }

  @Program(is = CORRECT, ranks = 4)
  static void consensusByANonBlockingBarrier() {
    Request[] sends = new Request[rank];
    Arrays.setAll(sends, to -> world.isSend(ints(rank), 1, INT, to, 8));
    int received = 0;
    for (Request barrier = null; barrier == null || !barrier.test(); Thread.yield()) {
      Status status = world.iProbe(ANY_SOURCE, 8);
      if (status != null) {
        world.recv(new int[1], 1, INT, status.getSource(), 8);
        received++;
      }
      if (barrier == null && Request.testAll(sends)) {
        barrier = world.iBarrier();
      }
    }
    assertEquals(size - 1 - rank, received);
  }

  @Program(is = CORRECT, ranks = 4)
  static void nonBlockingCollectivesEndInAnyOrder() {
    try (Comm copy = world.dup()) {
      int[] sum = {1};
      int[] value = {rank};
      Request[] requests = new Request[2];
      for (int i = 0; i < 2; i++) {
        boolean reduces = i == rank % 2;
        requests[i] = reduces ? world.iAllReduce(sum, 1, INT, SUM) : copy.iBcast(value, 1, INT, 3);
      }
      world.barrier();
      Request.waitAll(requests);
      assertEquals(List.of(4, 3), List.of(sum[0], value[0]));
    }
    // A rank that waits for a message must move the collective that its sender waits for.
    Request barrier = world.iBarrier();
    if (rank % 2 == 0) {
      barrier.waitFor();
      world.send(new int[1], 1, INT, partner, 0);
    } else {
      world.recv(new int[1], 1, INT, partner, 0);
      barrier.waitFor();
    }
  }

  @Program(is = CORRECT, ranks = 4)
  static void stridedTransfersInterleaveInOneBuffer() {
    Datatype column = committed(Datatype.createVector(2, 1, 4, INT));
    IntBuffer matrix = MPI.newIntBuffer(8).put(2, 5).put(6, 6);
    Request[] requests = {
      world.iRecv(matrix, 1, column, partner, 0),
      world.iRecv(MPI.slice(matrix, 1), 1, column, partner, 1),
      world.iSend(MPI.slice(matrix, 2), 1, column, partner, 0),
      world.iSend(MPI.slice(matrix, 2), 1, column, partner, 1)
    };
    matrix.put(3, 9);
    Request.waitAll(requests);
    assertEquals(IntBuffer.wrap(ints(5, 5, 5, 9, 6, 6, 6, 0)), matrix.rewind());
  }

  @Program(is = CORRECT, ranks = 4)
  static void freedAndCancelledRequests() {
    int[] value = {0};
    Request unwanted = world.iRecv(value, 1, INT, partner, 1);
    unwanted.cancel();
    assertTrue(unwanted.waitStatus().isCancelled());
    world.iSend(ints(4), 1, INT, partner, 2).free();
    world.recv(value, 1, INT, partner, 2);
    assertEquals(4, value[0]);
    world.iRecv(MPI.newIntBuffer(1), 1, INT, partner, 3).free();
    world.sSend(value, 1, INT, partner, 3);
    world.recvInit(value, 1, INT, partner, 4).free();
  }

  @Program(is = CORRECT, ranks = 4)
  static void aPersistentBufferChangesBetweenStarts() {
    IntBuffer out = MPI.newIntBuffer(1);
    IntBuffer in = MPI.newIntBuffer(1);
    Prequest[] both = {
      world.sendInit(out, 1, INT, partner, 0), world.recvInit(in, 1, INT, partner, 0)
    };
    for (int i = 1; i < 4; i++) {
      out.put(0, i);
      Prequest.startAll(both);
      Request.waitAll(both);
      assertEquals(i, in.get(0));
    }
  }

  @Program(is = CORRECT, ranks = 4)
  static void typesTakeTurnsUnderOneTag() {
    int[] first = {0};
    double[] second = {0};
    long[] third = {0};
    Request[] receives = {
      world.iRecv(first, 1, INT, partner, 0),
      world.iRecv(second, 1, DOUBLE, ANY_SOURCE, 0),
      world.iRecv(third, 1, LONG, partner, ANY_TAG)
    };
    world.send(ints(1), 1, INT, partner, 0);
    world.send(new double[] {2}, 1, DOUBLE, partner, 0);
    world.send(new long[] {3}, 1, LONG, partner, 0);
    for (int i = 2; i >= 0; i--) {
      receives[i].waitFor();
    }
    assertEquals(List.of(1, 2.0, 3L), List.of(first[0], second[0], third[0]));
  }

  @Program(is = CORRECT, ranks = 4)
  static void probedMessagesAreReceivedOutOfOrder() {
    Request[] sends = {
      world.iSend(ints(1, 1, 1), 3, INT, partner, 0),
      world.iSend(new double[] {2}, 1, DOUBLE, partner, 0),
      world.iSend(new char[] {'c'}, 1, CHAR, partner, 0)
    };
    Message first = new Message();
    Message second = new Message();
    assertEquals(3, first.mProbe(partner, 0, world).getCount(INT));
    assertEquals(1, second.mProbe(ANY_SOURCE, ANY_TAG, world).getCount(DOUBLE));
    assertEquals(1, world.probe(partner, 0).getCount(CHAR));
    world.recv(new char[1], 1, CHAR, partner, 0);
    double[] real = {0};
    second.imRecv(real, 1, DOUBLE).waitFor();
    first.mRecv(new int[3], 3, INT);
    Request.waitAll(sends);
    assertEquals(2, real[0]);
  }

  @Program(is = CORRECT, ranks = 4)
  static void bufferedSendsMayGoFirst() {
    MPI.attachBuffer(new byte[1024]);
    int[] value = {rank};
    world.bSend(value, 1, INT, partner, 0);
    value[0] = -1;
    world.recv(value, 1, INT, partner, 0);
    assertEquals(partner, value[0]);
    world.sendRecvReplace(value, 1, INT, partner, 0, partner, 0);
    assertEquals(rank, value[0]);
    MPI.detachBuffer();
  }

  @Program(is = CORRECT, ranks = 4)
  static void neighborsExchangeOwnCounts() {
    int[] from = rank == 0 ? ints(1, 2, 3) : ints();
    int[] to = rank == 0 ? ints() : ints(0);
    try (Comm star = world.createDistGraphAdjacent(from, to, MPI.INFO_NULL, false)) {
      int[] all = new int[6];
      int[] places = rank == 0 ? ints(0, 1, 3) : ints();
      star.neighborAllGatherv(ints(rank, rank, rank), rank, INT, all, from, places, INT);
      assertArrayEquals(rank == 0 ? ints(1, 2, 2, 3, 3, 3) : new int[6], all);
    }
    try (Comm line = world.createCart(ints(size), new boolean[1], false)) {
      int[] sides = {-1, -1};
      int[] places = {0, 1};
      line.neighborAllToAllv(
          ints(0, rank), ints(0, 1), places, INT, sides, ints(1, 0), places, INT);
      assertArrayEquals(ints(rank - 1, -1), sides);
    }
  }

  @Program(is = CORRECT, ranks = 4)
  static void partsOfTheWorldGoTheirOwnWays() {
    Intracomm part = world.split(rank == 3 ? MPI.UNDEFINED : rank % 2, -rank);
    int[] sum = {1};
    for (int i = 0; rank != 3 && i <= rank % 2; i++) {
      part.allReduce(sum, 1, INT, rank == 1 ? MAX : SUM);
    }
    assertEquals(rank % 2 == 0 ? 2 : 1, sum[0]);
    for (int i = 0; rank < 2 && i < 2; i++) {
      try (Comm pair = world.createGroup(world.getGroup().incl(ints(0, 1)), 0)) {
        pair.bcast(sum, 1, INT, i);
      }
    }
    for (int i = 0; i < rank; i++) {
      MPI.COMM_SELF.barrier();
    }
    Comm copy = world.iDup();
    world.barrier();
    copy.getRequest().waitFor();
    copy.barrier();
  }

  @Program(is = CORRECT, ranks = 4, threads = true)
  static void threadsMakeCommunicatorsAtOnce() throws Exception {
    ExecutorService pool = Executors.newCachedThreadPool();
    List<Callable<Integer>> tasks = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      Intracomm own = world.dup();
      int root = i;
      tasks.add(
          rank % 2 == 0 ? 0 : i,
          () -> {
            int[] value = {rank};
            try (own;
                Comm copy = own.dup()) {
              copy.bcast(value, 1, INT, root);
              copy.sendRecvReplace(value, 1, INT, partner, 0, partner, 0);
            }
            return value[0] - root;
          });
    }
    for (Future<Integer> error : pool.invokeAll(tasks)) {
      assertEquals(0, error.get());
    }
    pool.shutdown();
  }

  @Program(is = CORRECT, ranks = 4)
  static void aCallThatAllRanksAreRefusedLeavesNoTrace() {
    assertThrows(MPIException.class, () -> world.bcast(new int[1], 2, INT, rank));
    if (rank == 0) {
      assertThrows(MPIException.class, () -> world.allReduce(new int[1], 2, INT, SUM));
      assertThrows(MPIException.class, () -> world.send(new int[1], 2, INT, 1, 0));
    }
    world.barrier();
  }

  @Program(is = CORRECT, ranks = 4)
  static void filesAndWindowsTakeOwnCountsAndTypes() {
    try (File file = scratchFile()) {
      file.writeAtAll(32 * rank, MPI.newByteBuffer(32), rank, rank % 2 == 0 ? INT : DOUBLE);
    }
    try (Win window = Win.allocate(4 + 4 * rank, 4, MPI.INFO_NULL, world)) {
      window.fence(0);
      window.put(MPI.newIntBuffer(1).put(0, rank), 1, INT, partner, 0, 1, INT);
      window.fence(0);
      assertEquals(partner, window.getBuffer().getInt(0));
    }
  }

  @Program(is = CORRECT, ranks = 4)
  static void pairsMatchStructsOfTheirMembers() {
    Datatype[] members = {FLOAT, INT};
    Datatype struct = committed(Datatype.createStruct(ints(1, 1), ints(0, 4), members));
    ByteBuffer from = MPI.newByteBuffer(8).putInt(4, rank);
    ByteBuffer to = MPI.newByteBuffer(8);
    world.sendRecv(from, 1, struct, partner, 0, to, 1, MPI.FLOAT_INT, partner, 0);
    assertEquals(partner, to.getInt(4));
    world.bcast(to, 1, rank == 0 ? struct : MPI.FLOAT_INT, 0);
    assertEquals(1, to.getInt(4));
  }

  @Program(is = CORRECT, ranks = 4)
  static void allGoOnAfterAnOperationHasThrown() {
    UserFunction refuse =
        new UserFunction() {
          @Override
          public void call(Object in, Object inOut, int count, Datatype type) {
            throw new ArithmeticException();
          }
        };
    Op op = new Op(refuse, true);
    assertThrows(RuntimeException.class, () -> world.allReduce(new int[1], 1, INT, op));
    world.barrier();
  }

  @Program(is = CORRECT, ranks = 4)
  static void independentFileCallsAreNotCounted() {
    try (File file = scratchFile()) {
      for (int i = 0; i < rank; i++) {
        file.writeShared(ints(i), 1, INT);
        file.iWriteAt(100 + 4 * rank, MPI.newIntBuffer(1), 1, INT).waitFor();
        assertTrue(file.getSize() > 100);
      }
      file.writeOrdered(new int[4], rank, INT);
      file.iWriteAtAll(200 + 16 * rank, MPI.newIntBuffer(4), rank, INT).waitFor();
      file.sync();
    }
  }

  /** Ranks 1 and 2 exchange no data with each other, so their types need not match. */
  @Program(is = CORRECT, ranks = 3)
  static void aRootsBytesMatchAnotherTypeOnEachRank() {
    byte[] all = new byte[24];
    Object own = new Object[] {new byte[8], ints(1, 2), new double[] {3.5}}[rank];
    Object back = new Object[] {new byte[8], new int[2], new double[1]}[rank];
    Datatype type = new Datatype[] {BYTE, INT, DOUBLE}[rank];
    int count = ints(8, 2, 1)[rank];
    world.gather(own, count, type, all, 8, BYTE, 0);
    world.scatter(all, 8, BYTE, back, count, type, 0);
    assertArrayEquals(new Object[] {own}, new Object[] {back});
    world.bcast(back, count, type, 0);
    Object each = new Object[] {all, new int[6], new double[3]}[rank];
    world.allGather(new byte[8], 8, BYTE, each, count, type);
  }
}
