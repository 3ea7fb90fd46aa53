package mpi4j.mpijava;

import static mpi4j.mpijava.World.*;
import static org.junit.jupiter.api.Assertions.*;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import mpi.Datatype;
import mpi.MPI;
import mpi.Request;
import mpi.Status;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.Tag;

/** What a buffer may be, and the units of its offsets and counts. */
@Tag("data")
class BuffersTest {
  @MpiTest(ranks = {1, 2, 3, 4})
  void everyTypeTravelsWithAllItsBitsOnEveryRoute() {
    Route.onEach(
        route -> {
          for (Base base : route.bases()) {
            for (int count : new int[] {0, 1, 5000}) {
              Object array = base.guards(count + 6);
              Object buffer = route.buffer(array);
              Object sent = route.buffer(base.samples(rank(), count + 1));
              Status status =
                  WORLD.Sendrecv(
                      sent,
                      1,
                      count,
                      base.type,
                      next(),
                      4,
                      buffer,
                      2,
                      count + 3,
                      base.type,
                      previous(),
                      4);
              Object expected =
                  base.array(
                      count + 6,
                      i ->
                          i < 2 || i >= count + 2
                              ? base.sample(-1, i)
                              : base.sample(previous(), i - 1));
              assertSameData(expected, route.contents(buffer, array), route + " " + base);
              assertEquals(count, status.Get_count(base.type));
            }
          }
        });
  }

  @MpiTest(ranks = 2)
  void anOffsetIsAnArrayIndexWhateverTheDatatype() {
    int[] data = ints(8, i -> rank() == 0 ? i : -1);
    WORLD.Bcast(data, 3, 2, MPI.INT2, 0);
    assertArrayEquals(ints(8, i -> rank() == 0 || i >= 3 && i < 7 ? i : -1), data);

    int[] all = new int[8];
    Datatype ends = Datatype.Vector(2, 1, 2, MPI.INT);
    WORLD.Allgather(new int[] {0, 1 + rank(), 5 + rank()}, 1, 1, MPI.INT2, all, 1, 1, ends);
    assertArrayEquals(new int[] {0, 1, 0, 5, 2, 0, 6, 0}, all);
  }

  @MpiTest(ranks = 2)
  void displacementsAreExtentsFromTheOffsetAndTheirArraysMayBeLong() {
    int[] all = new int[9];
    WORLD.Allgatherv(
        new int[] {1 + rank(), 5 + rank()},
        0,
        2,
        MPI.INT,
        all,
        1,
        new int[] {1, 1, -7},
        new int[] {3, 1, 1 << 30},
        MPI.INT2);
    assertArrayEquals(new int[] {0, 0, 0, 2, 6, 0, 0, 1, 5}, all);
  }

  @MpiTest(ranks = {1, 2, 4})
  void argumentsOfTheRootMayBeNullOrShortElsewhere() {
    for (Base base : new Base[] {Base.DOUBLE, Base.OBJECT}) {
      boolean root = rank() == last();
      Datatype type = root ? base.type : null;
      int[] counts = root ? ints(size(), r -> 1) : null;
      int[] displs = root ? ints(size(), r -> last() - r) : new int[0];
      Object all = root ? base.samples(0, size()) : null;
      Object own = base.guards(1);
      WORLD.Scatter(all, 0, 1, type, own, 0, 1, base.type, last());
      assertSameData(base.array(1, i -> base.sample(0, rank())), own, "Scatter");
      all = base.guards(root ? size() : 0);
      WORLD.Gatherv(own, 0, 1, base.type, all, 0, counts, displs, type, last());
      assertSameData(
          base.array(root ? size() : 0, r -> base.sample(0, last() - r)), all, "Gatherv");
      own = base.guards(1);
      WORLD.Scatterv(all, 0, counts, displs, type, own, 0, 1, base.type, last());
      WORLD.Gather(own, 0, 1, base.type, root ? all : null, 0, root ? 1 : -1, type, last());
      assertSameData(base.samples(0, root ? size() : 0), all, "Scatterv and Gather");
    }
  }

  @MpiTest(ranks = 1)
  void aLoneRankHonoursItsDisplacement() {
    Route.onBothPaths(
        () -> {
          int[] all = new int[1003];
          WORLD.Allgatherv(
              ints(1000, i -> i + 1),
              0,
              1000,
              MPI.INT,
              all,
              1,
              new int[] {1000},
              new int[] {2},
              MPI.INT);
          assertArrayEquals(ints(1003, i -> Math.max(0, i - 2)), all);
        });
  }

  @MpiTest(ranks = {1, 2})
  void aMessageThatEndsInsideAnElementHasNoCount() {
    Route.onEach(
        route -> {
          for (int bytes : new int[] {3, 40_003}) {
            WORLD.Bsend(new byte[bytes], 0, bytes, MPI.BYTE, next(), 0);
            Object buffer = route.buffer(new int[20_000]);
            Status status = WORLD.Recv(buffer, 0, 20_000, MPI.INT, previous(), 0);
            assertEquals(MPI.UNDEFINED, status.Get_count(MPI.INT));
            assertEquals(bytes, status.Get_count(MPI.BYTE));
            WORLD.Bsend(new byte[bytes], 0, bytes, MPI.BYTE, next(), 0);
            status = WORLD.Recv(buffer, 0, 1, Datatype.Vector(5_001, 2, 3, MPI.INT), previous(), 0);
            assertEquals(bytes, status.Get_count(MPI.BYTE));
          }
        });
  }

  @MpiTest(ranks = 1)
  void theRootsArgumentsAreCheckedOnOneRankToo() {
    assertRefused(
        "Scatter: sendbuf has room for 2 ints after offset 2, but 1 ranks x 3 need 3",
        () -> WORLD.Scatter(new int[4], 2, 3, MPI.INT, new int[3], 0, 3, MPI.INT, 0));
    assertRefused(
        "recvbuf is null", () -> WORLD.Gather(new int[1], 0, 1, MPI.INT, null, 0, 1, MPI.INT, 0));
    assertRefused(
        "recvbuf holds longs",
        () -> WORLD.Gather(new int[1], 0, 1, MPI.INT, new long[1], 0, 1, MPI.INT, 0));
  }

  @MpiTest(ranks = {1, 2, 3})
  void scatterAndGatherWorkWithinOneArray() {
    Route.onBothPaths(
        () -> {
          int share = 1000;
          int[] data = ints(share * size(), i -> rank() == 0 ? i : -1);
          WORLD.Scatter(data, 0, share, MPI.INT, data, 0, share, MPI.INT, 0);
          Arrays.setAll(data, i -> i < share ? 2 * data[i] : -1);
          WORLD.Gather(data, 0, share, MPI.INT, data, 0, share, MPI.INT, 0);
          assertArrayEquals(
              ints(data.length, i -> rank() == 0 || i < share ? 2 * (rank() * share + i) : -1),
              data);

          int[] all = ints(share * size(), i -> i / share == rank() ? i : -1);
          WORLD.Allgather(all, rank() * share, share, MPI.INT, all, 0, share, MPI.INT);
          assertArrayEquals(ints(all.length, i -> i), all);
          WORLD.Alltoall(all, 0, share, MPI.INT, all, 0, share, MPI.INT);
          assertArrayEquals(ints(all.length, i -> rank() * share + i % share), all);
        });
  }

  @MpiTest(ranks = {1, 2})
  void aReceiveCountMayExceedTheArrayAsLongAsTheMessageFits() {
    for (Base base : new Base[] {Base.INT, Base.OBJECT}) {
      for (Datatype type : new Datatype[] {base.type, Datatype.Contiguous(2, base.type)}) {
        Object array = base.guards(4);
        WORLD.Bsend(base.samples(rank(), 4), 1, 3, base.type, next(), 0);
        Status status = WORLD.Recv(array, 1, 1000, type, previous(), 0);
        assertEquals(3, status.Get_elements(type));
        assertSameData(base.array(4, i -> base.sample(i < 1 ? -1 : previous(), i)), array, "fits");

        WORLD.Bsend(base.samples(rank(), 4), 0, 4, base.type, next(), 0);
        assertRefused("Recv: ", () -> WORLD.Recv(array, 1, 1000, type, previous(), 0));
      }
    }
  }

  @MpiTest(ranks = 1)
  void aReceiveCountBeyondANioBufferIsRefusedAtOnce() {
    for (Route route : new Route[] {Route.DIRECT_BUFFER, Route.HEAP_BUFFER}) {
      assertRefused("room for 4", () -> WORLD.Recv(route.buffer(new int[4]), 0, 5, MPI.INT, 0, 0));
    }
  }

  @MpiTest(ranks = {1, 2})
  void aTruncatedMessageOfAMebibyteLeavesWhatLiesBehindTheBuffer() {
    int length = (1 << 20) / Integer.BYTES;
    Route.onEach(
        route -> {
          for (int room : new int[] {2, 4096}) {
            for (boolean posted : new boolean[] {false, true}) {
              int[] array = ints(length + 8, i -> -1);
              Object buffer = route.buffer(array);
              Request send = WORLD.Isend(new int[length], 0, length, MPI.INT, next(), 0);
              assertRefused(
                  "truncated",
                  posted
                      ? () -> WORLD.Irecv(buffer, 1, room, MPI.INT, previous(), 0).Wait()
                      : () -> WORLD.Recv(buffer, 1, room, MPI.INT, previous(), 0));
              send.Wait();
              route.contents(buffer, array);
              Arrays.fill(array, 1, 1 + room, -1);
              assertArrayEquals(ints(length + 8, i -> -1), array, route + " with room for " + room);
            }
          }
        });
  }

  @MpiTest(ranks = 1)
  void theWrongKindOfArrayIsExplained() {
    assertRefused("flatten", () -> WORLD.Send(new int[2][2], 0, 4, MPI.INT, 0, 0));
    assertRefused("boxed", () -> WORLD.Send(new Integer[] {1}, 0, 1, MPI.INT, 0, 0));
    assertRefused("neither an array", () -> WORLD.Send(7, 0, 1, MPI.INT, 0, 0));
    assertRefused("holds bytes", () -> WORLD.Send(new byte[1], 0, 1, MPI.BOOLEAN, 0, 0));
    assertRefused("holds ints", () -> WORLD.Send(new int[1], 0, 1, MPI.PACKED, 0, 0));
    assertRefused("wrap it", () -> WORLD.Send("text", 0, 1, MPI.OBJECT, 0, 0));
  }

  @MpiTest(ranks = 2)
  void aNullBufferWillDoForACountOfZero() {
    for (Base base : Base.values()) {
      Status status =
          WORLD.Sendrecv(null, 0, 0, base.type, next(), 3, null, 0, 0, base.type, previous(), 3);
      assertEquals(0, status.Get_count(base.type));
      assertEquals(3, status.tag);
      WORLD.Bcast(null, 0, 0, base.type, 0);
      WORLD.Alltoall(null, 0, 0, base.type, null, 0, 0, base.type);
    }
  }

  @MpiTest(ranks = 2)
  void aByteBufferCarriesAnyPrimitiveType() {
    ByteBuffer bytes = ByteBuffer.allocateDirect(8).order(ByteOrder.nativeOrder());
    bytes.putInt(0, 7 + rank()).putInt(4, -9);
    IntBuffer sums = IntBuffer.allocate(2);
    WORLD.Allreduce(bytes, 0, sums, 0, 2, MPI.INT, MPI.SUM);
    assertArrayEquals(new int[] {15, -18}, sums.array());
  }
}
