package mpi4j.safety;

import static mpi4j.safety.Calls.SELF;
import static mpi4j.safety.Calls.WORLD;
import static mpi4j.safety.Checks.peer;
import static mpi4j.safety.Checks.refused;
import static mpi4j.safety.Side.ints;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.List;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi4j.junit.MpiTest;
import mpi4j.safety.Guarded.Element;
import mpi4j.safety.Guarded.Form;
import org.junit.jupiter.api.AfterEach;

/** Bad arguments are refused before anything is sent, and the job goes on. */
class MistakesTest {
  @AfterEach
  void nothingWasSentAndTheJobGoesOn() {
    Checks.assertJobGoesOn();
  }

  static void refusedAsSource(String cause, Side bad) {
    Side good = ints(new int[64], 32);
    refused(cause, () -> Calls.send(WORLD, bad.buffer(), bad.count(), bad.type(), peer(), 0));
    refused(cause, () -> Calls.bsend(WORLD, bad.buffer(), bad.count(), bad.type(), peer(), 0));
    refused(cause, () -> Calls.isend(WORLD, bad.buffer(), bad.count(), bad.type(), peer(), 0));
    refused(cause, () -> Calls.sendrecv(WORLD, bad, good, peer(), 0));
    refused(cause, () -> Calls.bcast(WORLD, bad, Calls.rank()));
    refused(cause, () -> Calls.gather(WORLD, bad, good, 0));
    refused(cause, () -> Calls.alltoall(WORLD, bad, good));
    refused(cause, () -> Calls.pack(bad, new byte[256], 0));
  }

  static void refusedAsResult(String cause, Side bad) {
    refused(cause, () -> Calls.bcast(WORLD, bad, peer()));
    refused(cause, () -> Calls.allgather(WORLD, ints(new int[1], 1), bad));
    refused(cause, () -> Calls.unpack(new byte[256], 0, bad));
  }

  static void refusedAsReceive(String cause, Side bad) {
    refused(cause, () -> Calls.recv(WORLD, bad.buffer(), bad.count(), bad.type(), peer(), 0));
    refused(cause, () -> Calls.irecv(WORLD, bad.buffer(), bad.count(), bad.type(), peer(), 0));
    refused(cause, () -> Calls.recvInit(WORLD, bad.buffer(), bad.count(), bad.type(), peer(), 0));
    refused(cause, () -> Calls.sendrecv(WORLD, ints(new int[1], 1), bad, peer(), 0));
  }

  static void refusedEverywhere(String cause, Side bad) {
    refusedAsSource(cause, bad);
    refusedAsResult(cause, bad);
    refusedAsReceive(cause, bad);
  }

  @MpiTest
  void negativeCountsAreRefused() {
    for (int count : new int[] {-1, Integer.MIN_VALUE}) {
      refusedEverywhere("negative", ints(new int[8], count));
    }
  }

  @MpiTest
  void countsThatPassTheEndOrOverflowAreRefused() {
    for (Form form : Form.values()) {
      // In bytes, the third count wraps around to 4.
      for (int count : new int[] {9, Integer.MAX_VALUE, (1 << 30) + 1}) {
        Guarded storage = Guarded.target(form, Element.INT, 8);
        refusedAsSource("room for 8 ints", ints(storage.argument(), count));
        refusedAsResult("room for 8 ints", ints(storage.argument(), count));
        if (form != Form.ARRAY) {
          refusedAsReceive("room for 8 ints", ints(storage.argument(), count));
        }
        storage.assertUntouched();
      }
    }
  }

  @MpiTest
  void aReceiveCountMayPassTheEndOfAnArrayThatHoldsTheMessage() {
    int[] got = new int[3];
    Calls.sendrecv(WORLD, ints(new int[] {5, 6}, 2), ints(got, Integer.MAX_VALUE), peer(), 0);
    assertArrayEquals(new int[] {5, 6, 0}, got);
  }

  @MpiTest
  void derivedTypesThatReachOutsideAtEitherEndAreRefused() {
    Datatype behind = Calls.indexed(new int[] {1, 1}, new int[] {0, 8}, MPI.INT);
    Datatype vast = Calls.vector(3, 1, Integer.MAX_VALUE, MPI.INT);
    for (Form form : Form.values()) {
      Guarded storage = Guarded.target(form, Element.INT, 8);
      Datatype backwards = Calls.vector(2, 1, storage.lowest() - 1, MPI.INT);
      Datatype before = Calls.indexed(new int[] {1}, new int[] {storage.lowest() - 1}, MPI.INT);
      refusedEverywhere("reach back", new Side(storage.argument(), 1, backwards));
      refusedEverywhere("reach back", new Side(storage.argument(), 1, before));
      for (Datatype type : List.of(behind, vast)) {
        refusedAsSource("room for 8 ints", new Side(storage.argument(), 1, type));
        refusedAsResult("room for 8 ints", new Side(storage.argument(), 1, type));
      }
      storage.assertUntouched();
    }
    refused("2^48", () -> Calls.vector(Integer.MAX_VALUE, 1, Integer.MAX_VALUE, MPI.INT));
  }

  @MpiTest
  void buffersOfTheWrongKindAreRefused() {
    refusedEverywhere("is null", ints(null, 1));
    refusedEverywhere("array of arrays", ints(new int[4][4], 1));
    refusedEverywhere("boxed", ints(new Integer[] {1, 2}, 1));
    refusedEverywhere("neither an array", ints(7, 1));
    refusedEverywhere("neither an array", ints("text", 1));
    refusedEverywhere("holds doubles", ints(new double[8], 1));
    refusedEverywhere("holds ints", new Side(new int[8], 1, MPI.DOUBLE));
    refusedEverywhere("hides its array", ints(IntBuffer.allocate(8).asReadOnlyBuffer(), 1));
    refusedEverywhere("hides its array", ints(ByteBuffer.allocate(32).asIntBuffer(), 1));
  }

  @MpiTest
  void aReadOnlyBufferIsSentButNeverWritten() {
    Guarded storage = Guarded.source(Form.DIRECT, Element.INT, 8);
    Side readOnly = ints(storage.readOnly(), 1);
    refusedAsReceive("read-only", readOnly);
    refusedAsResult("read-only", readOnly);
    refused("read-only", () -> Calls.allreduce(WORLD, new int[1], readOnly, MPI.SUM));
    int[] got = new int[1];
    Calls.sendrecv(WORLD, readOnly, ints(got, 1), peer(), 0);
    assertEquals(storage.original(0), got[0]);
    storage.assertUntouched();
  }

  @MpiTest
  void badCountAndDisplacementArraysAreRefused() {
    record Bad(String cause, int[] counts, int[] starts) {}
    int[] ones = {1, 1};
    int[] starts = {0, 1};
    Side one = ints(new int[1], 1);
    Blocks good = new Blocks(new int[2], ones, starts, MPI.INT);
    for (Bad bad :
        List.of(
            new Bad("1 counts", new int[] {1}, starts),
            new Bad("1 displacements", ones, new int[] {0}),
            new Bad("null", null, starts),
            new Bad("null", ones, null),
            new Bad("negative", new int[] {1, -1}, starts),
            new Bad("block 1", ones, new int[] {0, -1}),
            new Bad("block 1", ones, new int[] {0, 4}),
            new Bad("block 1", ones, new int[] {0, 1 << 30}),
            new Bad("block 1", new int[] {1, Integer.MAX_VALUE}, starts))) {
      Blocks blocks = new Blocks(new int[4], bad.counts, bad.starts, MPI.INT);
      refused(bad.cause, () -> Calls.gatherv(WORLD, one, blocks, Calls.rank()));
      refused(bad.cause, () -> Calls.scatterv(WORLD, blocks, one, Calls.rank()));
      refused(bad.cause, () -> Calls.allgatherv(WORLD, one, blocks));
      refused(bad.cause, () -> Calls.alltoallv(WORLD, blocks, good));
      refused(bad.cause, () -> Calls.alltoallv(WORLD, good, blocks));
    }
    int[] data = new int[4];
    int[] overflowing = {Integer.MAX_VALUE, Integer.MAX_VALUE};
    refused("1 counts", () -> Calls.reduceScatter(WORLD, data, data, new int[1], MPI.INT, MPI.SUM));
    refused(
        "4294967294", () -> Calls.reduceScatter(WORLD, data, data, overflowing, MPI.INT, MPI.SUM));
    refused("displacements", () -> Calls.indexed(ones, new int[1], MPI.INT));
    refused("datatypes", () -> Calls.struct(ones, starts, new Datatype[] {MPI.INT}));
  }

  @MpiTest
  void badDimensionPeriodAndEdgeArraysAreRefused() {
    refused("periods", () -> Calls.cart(WORLD, new int[] {2, 1}, new boolean[1]));
    refused("null", () -> Calls.cart(WORLD, null, new boolean[1]));
    refused("positive", () -> Calls.cart(WORLD, new int[] {-1, -2}, new boolean[2]));
    refused("ranks", () -> Calls.cart(WORLD, new int[] {1 << 16, 1 << 16}, new boolean[2]));
    refused("edges", () -> Calls.graph(WORLD, new int[] {1, 2}, new int[] {1}));
    refused("edge to 2", () -> Calls.graph(WORLD, new int[] {1, 2}, new int[] {1, 2}));
    refused("running totals", () -> Calls.graph(WORLD, new int[] {2, 1}, new int[] {1, 0}));
    refused("cannot make", () -> Calls.dims(7, new int[] {2, 0}));
    Intracomm cart = Calls.cart(WORLD, new int[] {2, 1}, new boolean[2]);
    refused("coords", () -> Calls.cartRank(cart, new int[1]));
    refused("remain", () -> Calls.cartSub(cart, new boolean[1]));
    refused("direction", () -> Calls.cartShift(cart, 2, 1));
    Calls.free(cart);
  }

  @MpiTest
  void badRanksAndTagsAreRefused() {
    int[] data = new int[2];
    for (int rank : new int[] {2, -7, Integer.MAX_VALUE, Integer.MIN_VALUE}) {
      refused("dest", () -> Calls.send(WORLD, data, 1, MPI.INT, rank, 0));
      refused("source", () -> Calls.recv(WORLD, data, 1, MPI.INT, rank, 0));
      refused("source", () -> Calls.probeTag(WORLD, rank));
      refused("root", () -> Calls.bcast(WORLD, ints(data, 1), rank));
      refused("root", () -> Calls.reduce(WORLD, data, ints(new int[1], 1), MPI.SUM, rank));
      refused("rank", () -> Calls.include(Calls.group(WORLD), new int[] {rank}));
    }
    refused("dest", () -> Calls.send(WORLD, data, 1, MPI.INT, MPI.ANY_SOURCE, 0));
    refused("tag", () -> Calls.send(WORLD, data, 1, MPI.INT, peer(), MPI.ANY_TAG));
    refused("tag", () -> Calls.send(WORLD, data, 1, MPI.INT, peer(), -7));
    refused("tag", () -> Calls.recv(WORLD, data, 1, MPI.INT, peer(), -7));
    refused("not in the communicator", () -> Calls.create(SELF, Calls.group(WORLD)));
  }

  @MpiTest
  void anOperationThatDoesNotFitTheTypeIsRefused() {
    Side reals = new Side(new double[2], 2, MPI.DOUBLE);
    for (Op op : List.of(MPI.BAND, MPI.LOR, MPI.MAXLOC)) {
      refused("does not apply", () -> Calls.allreduce(WORLD, new double[2], reals, op));
      refused("does not apply", () -> Calls.scan(WORLD, new double[2], reals, op));
    }
    Side truths = new Side(new boolean[2], 2, MPI.BOOLEAN);
    refused("does not apply", () -> Calls.allreduce(WORLD, new boolean[2], truths, MPI.SUM));
  }

  @MpiTest
  void aUserOperationThatCallsMpiIsRefused() {
    int[] runs = {0};
    Op talkative =
        Calls.operation(
            () -> {
              runs[0]++;
              Calls.barrier(SELF);
            });
    MPIException error =
        assertThrows(
            MPIException.class,
            () -> Calls.allreduce(WORLD, new int[1], ints(new int[1], 1), talkative));
    // A library may run the operation on one rank alone.
    String words = runs[0] > 0 ? "must not call MPI" : "threw an exception on rank " + peer();
    assertTrue(error.getMessage().contains(words), error::getMessage);
  }
}
