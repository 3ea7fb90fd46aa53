package mpi4j.large;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static mpi.MPI.BYTE;
import static mpi.MPI.INFO_NULL;
import static mpi.MPI.INT;
import static mpi4j.large.Ranks.NEXT;
import static mpi4j.large.Ranks.PREVIOUS;
import static mpi4j.large.Ranks.RANK;
import static mpi4j.large.Ranks.WORLD;
import static mpi4j.large.Ranks.heapInts;
import static mpi4j.large.Ranks.ints;
import static mpi4j.large.Ranks.nativeInts;
import static mpi4j.large.Ranks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;
import mpi.Win;
import mpi4j.junit.MpiTest;

/** A {@code MemorySegment} is a buffer, in messages, windows and files. */
class SegmentTest {
  private static final List<Function<int[], MemorySegment>> KINDS =
      List.of(Ranks::nativeInts, Ranks::heapInts, MemorySegment::ofArray);

  private static int[] data(int rank, int count) {
    return IntStream.range(0, count).map(i -> rank * 100_000 + i).toArray();
  }

  private static Datatype everyOther(int count) {
    Datatype type = Datatype.createVector(count, 1, 2, INT);
    type.commit();
    return type;
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void messagesOfEverySizeArriveInEveryForm() {
    for (var kind : KINDS) {
      for (int count : new int[] {0, 3, 5000}) {
        MemorySegment sent = kind.apply(data(RANK, count)).asReadOnly();
        MemorySegment got = kind.apply(new int[count]);
        long length =
            WORLD
                .sendRecv(sent, count, INT, NEXT, 0, got, count, INT, PREVIOUS, 0)
                .getCountLong(INT);
        assertEquals(count, length);
        assertArrayEquals(data(PREVIOUS, count), ints(got));

        Request receive = WORLD.iRecv(got.fill((byte) 0), count, INT, PREVIOUS, 1);
        Request send = WORLD.iSend(sent, count, INT, NEXT, 1);
        Request.waitAll(new Request[] {receive, send});
        assertArrayEquals(data(PREVIOUS, count), ints(got));
      }
    }
  }

  @MpiTest(ranks = {1, 2})
  void aDerivedTypeTouchesOnlyItsOwnBytes() {
    for (var kind : KINDS) {
      MemorySegment got = kind.apply(new int[] {-1, -1, -1, -1, -1});
      Request send = WORLD.iSend(kind.apply(data(RANK, 5)), 1, everyOther(3), NEXT, 0);
      Message message = new Message();
      message.mProbe(PREVIOUS, 0, WORLD);
      message.mRecv(got, 1L, everyOther(3));
      send.waitFor();
      int first = PREVIOUS * 100_000;
      assertArrayEquals(new int[] {first, -1, first + 2, -1, first + 4}, ints(got));
    }
  }

  @MpiTest(ranks = 1)
  void overlappingSlicesAreSentAsTheyWere() {
    for (var kind : KINDS) {
      MemorySegment whole = kind.apply(data(0, 2001));
      WORLD.sendRecv(whole, 2000, INT, 0, 0, whole.asSlice(4), 2000, INT, 0, 0);
      assertArrayEquals(data(0, 2000), ints(whole.asSlice(4)));
    }
  }

  @MpiTest(ranks = 1)
  void boundsAndReadOnlyAreChecked() {
    Datatype backwards = Datatype.createVector(2, 1, -1, INT);
    backwards.commit();
    for (var kind : KINDS) {
      MemorySegment two = kind.apply(new int[4]).asSlice(4, 8);
      refused("room for 8 bytes", () -> WORLD.send(two, 3, INT, 0, 0));
      refused("room for 8 bytes", () -> WORLD.iRecv(two, 1L << 32 | 1, INT, 0, 0));
      refused("reach back", () -> WORLD.send(two, 1, backwards, 0, 0));
      refused("read-only", () -> WORLD.iRecv(two.asReadOnly(), 1, INT, 0, 0));
    }
    assertNull(WORLD.iProbe(0, 0));
  }

  @MpiTest(ranks = 1)
  @SuppressWarnings("restricted")
  void aSegmentOfUnknownSizeHoldsWhatItIsGiven() {
    MemorySegment got = nativeInts(0, 0);
    WORLD.allGather(nativeInts(7, 8).reinterpret(Long.MAX_VALUE), 2, INT, got, 2, INT);
    assertArrayEquals(new int[] {7, 8}, ints(got));
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void aClosedOneOrAnotherThreadsIsRefused() {
    Arena arena = Arena.ofConfined();
    MemorySegment segment = arena.allocate(8);
    Prequest persistent = WORLD.allReduceInit(segment, 2, INT, MPI.SUM);
    Runnable allAreRefused =
        () -> {
          refused("Arena", () -> WORLD.send(segment, 1, INT, NEXT, 0));
          refused("Arena", () -> WORLD.iRecv(segment, 1, INT, PREVIOUS, 0));
          refused("Arena", () -> WORLD.bcast(segment, 1, INT, 0));
          refused("Arena", persistent::start);
          refused("Arena", () -> new Win(segment, 8, 1, INFO_NULL, WORLD));
          refused("Arena", () -> Win.getAddress(segment));
        };
    CompletableFuture.runAsync(allAreRefused, work -> new Thread(work).start()).join();
    arena.close();
    allAreRefused.run();
    persistent.free();
    WORLD.barrier();
    assertNull(WORLD.iProbe(PREVIOUS, 0));
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void anArenaCannotBeClosedUnderAPendingRequest() {
    for (Arena arena : List.of(Arena.ofConfined(), Arena.ofShared())) {
      MemorySegment got = arena.allocate(4);
      Request receive = WORLD.iRecv(got, 1, INT, PREVIOUS, 0);
      assertThrows(IllegalStateException.class, arena::close);
      WORLD.send(new int[] {RANK + 1}, 1, INT, NEXT, 0);
      CompletableFuture.runAsync(receive::waitFor, work -> new Thread(work).start()).join();
      assertEquals(PREVIOUS + 1, got.get(JAVA_INT, 0));
      arena.close();
    }
  }

  @MpiTest(ranks = 1)
  void aRequestKeepsTheMemoryOfAnAutomaticArena() {
    int count = 1 << 18;
    Request send = WORLD.isSend(nativeInts(data(1, count)), count, INT, 0, 0);
    for (int i = 0; i < 3; i++) {
      System.gc();
      Arena.ofAuto().allocate(4L * count).fill((byte) 1);
    }
    int[] got = new int[count];
    WORLD.recv(got, count, INT, 0, 0);
    send.waitFor();
    assertArrayEquals(data(1, count), got);
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void windowsExposeNativeOnesAndTakeAnyAsOrigin() {
    Arena arena = Arena.ofShared();
    MemorySegment exposed = arena.allocate(32, 16);
    try (Win win = new Win(exposed, 32L, 4, INFO_NULL, WORLD)) {
      assertThrows(IllegalStateException.class, arena::close);
      for (var kind : KINDS.subList(0, 2)) {
        win.fence(0);
        win.put(kind.apply(new int[] {RANK, 5, 6}).asReadOnly(), 3L, INT, NEXT, 1L, 3L, INT);
        win.fence(0);
        assertArrayEquals(new int[] {0, PREVIOUS, 5, 6}, ints(exposed.asSlice(0, 16)));
        win.fence(0);

        MemorySegment got = kind.apply(new int[] {-1, -1, -1});
        MemorySegment before = kind.apply(new int[1]);
        win.get(got, 1, everyOther(2), NEXT, 1, 2, INT);
        win.fetchAndOp(kind.apply(new int[] {10}), before, INT, NEXT, 3, MPI.SUM);
        got.asSlice(4, 4).fill((byte) 0);
        win.fence(0);
        assertArrayEquals(new int[] {RANK, 0, 5}, ints(got));
        assertArrayEquals(new int[] {6}, ints(before));
        assertEquals(16, exposed.get(JAVA_INT, 12));
      }
    }
    arena.close();
  }

  @MpiTest(ranks = {1, 2})
  void aDynamicWindowHoldsItsSegmentsUntilTheyAreFinishedWith() {
    Arena arena = Arena.ofConfined();
    MemorySegment exposed = arena.allocateFrom(JAVA_INT, 7, RANK);
    try (Win win = new Win(INFO_NULL, WORLD)) {
      refused("native segment", () -> win.attach(heapInts(1, 2), 8));
      refused("8 bytes", () -> win.attach(exposed, 9));
      win.attach(exposed, 8L);
      long at = WORLD.allGatherObjects(Win.getAddress(exposed)).get(NEXT);
      win.lockAll(0);
      MemorySegment got = heapInts(0, 0);
      win.rGet(got, 2, INT, NEXT, at, 2, INT).waitFor();
      assertArrayEquals(new int[] {7, NEXT}, ints(got));
      refused("read-only", () -> win.get(got.asReadOnly(), 2, INT, NEXT, at, 2, INT));
      refused("room for 8 bytes", () -> win.get(got, 3, INT, NEXT, at, 3, INT));

      Arena origins = Arena.ofConfined();
      MemorySegment before = origins.allocate(4);
      win.compareAndSwap(origins.allocateFrom(JAVA_INT, 9), heapInts(7), before, INT, NEXT, at);
      assertThrows(IllegalStateException.class, origins::close);
      win.unlockAll();
      assertEquals(7, before.get(JAVA_INT, 0));
      origins.close();
      WORLD.barrier();
      assertEquals(9, exposed.get(JAVA_INT, 0));
      assertThrows(IllegalStateException.class, arena::close);
      win.detach(exposed);
      arena.close();
    }
    refused("native segment", () -> new Win(heapInts(1, 2), 8, 1, INFO_NULL, WORLD));
  }

  @MpiTest(ranks = {1, 2})
  @SuppressWarnings("restricted")
  void aSegmentOverAnAllocatedWindowOutlivesIt() {
    int bytes = 1 << 20;
    MemorySegment theirs;
    try (Win win = Win.allocateShared(bytes, 1, INFO_NULL, WORLD)) {
      win.getBuffer().putInt(bytes - 4, RANK + 1);
      win.fence(0);
      theirs = MemorySegment.ofBuffer(win.getBuffer(NEXT, 0, 1)).reinterpret(win.getSize(NEXT));
    }
    System.gc();
    WORLD.barrier();
    assertEquals(NEXT + 1, theirs.get(JAVA_INT, bytes - 4));
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void filesAreWrittenAndRead() {
    int count = 30_000;
    try (File file = Ranks.scratchFile()) {
      for (int kind = 0; kind < 2; kind++) {
        long bytes = 4L * count;
        file.writeAtAll(RANK * bytes, KINDS.get(kind).apply(data(RANK + kind, count)), bytes, BYTE);
        file.sync();
        WORLD.barrier();
        MemorySegment got = KINDS.get(kind).apply(new int[count]);
        assertEquals(count, file.iReadAt(NEXT * bytes, got, count, INT).waitStatus().getCount(INT));
        assertArrayEquals(data(NEXT + kind, count), ints(got));
        assertEquals(1, file.readAt(file.getSize() - 1, got, bytes, BYTE).getCountLong(BYTE));
        assertEquals(0, got.get(JAVA_BYTE, 0));
        WORLD.barrier();
      }
    }
  }
}
