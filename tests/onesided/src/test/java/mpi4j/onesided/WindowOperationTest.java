package mpi4j.onesided;

import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.INFO_NULL;
import static mpi.MPI.INT;
import static mpi.MPI.LONG;
import static mpi4j.onesided.Checks.array;
import static mpi4j.onesided.Checks.committed;
import static mpi4j.onesided.Checks.ints;
import static mpi4j.onesided.Checks.longs;
import static mpi4j.onesided.Checks.next;
import static mpi4j.onesided.Checks.previous;
import static mpi4j.onesided.Checks.rank;
import static mpi4j.onesided.Checks.refused;
import static mpi4j.onesided.Checks.size;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Group;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.UserFunction;
import mpi.Win;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.function.Executable;

/** Operations and epochs, on every kind of window. */
class WindowOperationTest {
  /** A window with 256 zeroed bytes at each rank, whose unit is a byte. */
  private record Exposed(Win win, ByteBuffer memory, long[] starts) {
    long at(int rank, int bytes) {
      return starts[rank] + bytes;
    }

    int[] firstInts(int count) {
      return array(memory.asIntBuffer().slice(0, count));
    }
  }

  private static void onEveryKind(Consumer<Exposed> test) {
    for (String kind : List.of("created", "private", "shared", "dynamic")) {
      ByteBuffer memory = MPI.slice(MPI.newByteBuffer(264), 8);
      long[] starts = new long[size()];
      try (Win win = open(kind, memory)) {
        if (kind.equals("dynamic")) {
          win.attach(memory, 256);
          starts[rank()] = Win.getAddress(memory);
        } else if (!kind.equals("created")) {
          memory = win.getBuffer().put(0, new byte[256]);
        }
        COMM_WORLD.allGather(starts, 1, LONG);
        test.accept(new Exposed(win, memory, starts));
      } catch (AssertionError | MPIException e) {
        throw new AssertionError(kind + " window: " + e, e);
      }
    }
  }

  private static Win open(String kind, ByteBuffer memory) {
    return switch (kind) {
      case "created" -> new Win(memory, 256, 1, INFO_NULL, COMM_WORLD);
      case "private" -> Win.allocate(256, 1, INFO_NULL, COMM_WORLD);
      case "shared" -> Win.allocateShared(256, 1, INFO_NULL, COMM_WORLD);
      default -> new Win(INFO_NULL, COMM_WORLD);
    };
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void putAndGetFollowTheirDatatypesBetweenFences() {
    Datatype everyOther = committed(Datatype.createVector(3, 1, 2, INT));
    onEveryKind(
        it -> {
          it.win.fence(MPI.MODE_NOPRECEDE);
          it.win.put(
              ints(rank() + 1, 7, 8).asReadOnlyBuffer(),
              3,
              INT,
              next(),
              it.at(next(), 4),
              1,
              everyOther);
          it.win.fence(0);
          assertArrayEquals(new int[] {0, previous() + 1, 0, 7, 0, 8, 0}, it.firstInts(7));
          IntBuffer fetched = ints(-1, -1, -1, -1, -1);
          it.win.get(fetched, 1, everyOther, next(), it.at(next(), 4), 3, INT);
          it.win.fence(MPI.MODE_NOSUCCEED);
          assertArrayEquals(new int[] {rank() + 1, -1, 0, -1, 7}, array(fetched));
        });
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void intDisplacementsAreInElementsOfTheTargetsBuffer() {
    IntBuffer memory = MPI.slice(MPI.newIntBuffer(9 + rank()), 1 + rank());
    try (Win win = new Win(memory, 8, 2, INFO_NULL, COMM_WORLD)) {
      IntBuffer seen = ints(0, 0, 0, 0, 0, 0);
      win.lock(MPI.LOCK_EXCLUSIVE, next(), 0);
      win.put(ints(1), 1, INT, next(), 1, 1, INT);
      win.rPut(ints(2), 1, INT, next(), 2, 1, INT).waitFor();
      win.flush(next());
      win.accumulate(ints(10), 1, INT, next(), 1, 1, INT, MPI.SUM);
      win.rAccumulate(ints(10), 1, INT, next(), 2, 1, INT, MPI.PROD).waitFor();
      win.flushAll();
      win.get(seen, 1, INT, next(), 1, 1, INT);
      win.rGet(MPI.slice(seen, 1), 1, INT, next(), 2, 1, INT).waitFor();
      win.flushLocal(next());
      assertArrayEquals(new int[] {11, 20, 0, 0, 0, 0}, array(seen));
      win.getAccumulate(ints(30), 1, INT, MPI.slice(seen, 2), 1, INT, next(), 1, 1, INT, MPI.MAX);
      win.rGetAccumulate(
              ints(3), 1, INT, MPI.slice(seen, 3), 1, INT, next(), 2, 1, INT, MPI.REPLACE)
          .waitFor();
      win.flush(next());
      win.fetchAndOp(ints(1), MPI.slice(seen, 4), INT, next(), 1, MPI.SUM);
      win.compareAndSwap(ints(4), ints(3), MPI.slice(seen, 5), INT, next(), 2);
      win.flushLocalAll();
      assertArrayEquals(new int[] {11, 20, 11, 20, 30, 3}, array(seen));
      win.unlock(next());
      COMM_WORLD.barrier();
      win.sync();
      assertArrayEquals(new int[] {0, 0, 31, 0, 4, 0, 0, 0}, array(memory));
    }
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void postStartCompleteAndWaitPairNeighbours() {
    Group origins = COMM_WORLD.getGroup().incl(new int[] {previous()});
    Group targets = COMM_WORLD.getGroup().incl(new int[] {next()});
    onEveryKind(
        it -> {
          for (int round = 1; round <= 2; round++) {
            it.win.post(origins, 0);
            it.win.start(targets, 0);
            it.win.put(ints(10 * round + rank()), 1, INT, next(), it.at(next(), 0), 1, INT);
            it.win.complete();
            if (round == 1) {
              it.win.waitFor();
            }
            while (round == 2 && !it.win.test()) {
              Thread.yield();
            }
            assertEquals(10 * round + previous(), it.memory.getInt(0));
          }
        });
  }

  /** Open MPI 4.1.4 crashes on these in C. Every rank counts at every rank, its own too. */
  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void swappingAndAddingLongsLosesNoUpdate() {
    int rounds = 20;
    onEveryKind(
        it -> {
          LongBuffer seen = longs(0);
          it.win.lockAll(0);
          for (int target = 0; target < size(); target++) {
            long expected = 0;
            for (int won = 0; won < rounds; ) {
              it.win.compareAndSwap(
                  longs(expected + 1), longs(expected), seen, LONG, target, it.at(target, 8));
              it.win.flush(target);
              won += seen.get(0) == expected ? 1 : 0;
              expected = seen.get(0) == expected ? expected + 1 : seen.get(0);
              it.win.fetchAndOp(null, seen, LONG, target, it.at(target, 16), MPI.NO_OP);
              it.win.flush(target);
            }
            for (int round = 0; round < rounds; round++) {
              it.win.fetchAndOp(longs(2), seen, LONG, target, it.at(target, 16), MPI.SUM);
              it.win.flush(target);
            }
          }
          it.win.unlockAll();
          COMM_WORLD.barrier();
          assertEquals(rounds * size(), it.memory.getLong(8));
          assertEquals(2 * rounds * size(), it.memory.getLong(16));
        });
  }

  @MpiTest(ranks = 2, timeoutSeconds = 20)
  void charsAreComparedWithoutASignOrRefused() {
    onEveryKind(
        it -> {
          CharBuffer high = MPI.newCharBuffer(1).put(0, (char) 40_000);
          Executable raise =
              () ->
                  it.win.accumulate(
                      high, 1, MPI.CHAR, next(), it.at(next(), 0), 1, MPI.CHAR, MPI.MAX);
          boolean signed = MPI.getLibVersion().matches("(?s)MPICH Version:\\s*4\\.0.*");
          it.win.lockAll(0);
          if (signed) {
            assertTrue(refused(MPI.ERR_UNSUPPORTED_OPERATION, raise).contains("use ints"));
          } else {
            assertDoesNotThrow(raise);
          }
          it.win.unlockAll();
          COMM_WORLD.barrier();
          assertEquals(signed ? 0 : 40_000, it.memory.getChar(0));
        });
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void sumsOfShortsWrapAround() {
    onEveryKind(
        it -> {
          ShortBuffer addend = MPI.newShortBuffer(101);
          ShortBuffer before = MPI.newShortBuffer(101);
          IntStream.range(0, 101).forEach(i -> addend.put(i, (short) (20_000 + i)));
          it.win.lockAll(0);
          it.win
              .rAccumulate(
                  addend, 101, MPI.SHORT, next(), it.at(next(), 2), 101, MPI.SHORT, MPI.SUM)
              .waitFor();
          it.win.flushAll();
          it.win.getAccumulate(
              addend,
              101,
              MPI.SHORT,
              before,
              101,
              MPI.SHORT,
              next(),
              it.at(next(), 2),
              101,
              MPI.SHORT,
              MPI.SUM);
          it.win.unlockAll();
          COMM_WORLD.barrier();
          assertEquals(addend, before);
          for (int i = 0; i < 101; i++) {
            assertEquals((short) (40_000 + 2 * i), it.memory.getShort(2 + 2 * i));
          }
        });
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void maxlocAccumulatesPaddedPairs() {
    onEveryKind(
        it -> {
          ByteBuffer pairs = MPI.newByteBuffer(32);
          pairs
              .putDouble(0, 1.5 + rank())
              .putInt(8, rank() + 1)
              .putDouble(16, 9.5 - rank())
              .putInt(24, rank() + 1);
          it.win.fence(0);
          it.win.accumulate(
              pairs, 2, MPI.DOUBLE_INT, next(), it.at(next(), 0), 2, MPI.DOUBLE_INT, MPI.MAXLOC);
          it.win.fence(0);
          assertEquals(1.5 + previous(), it.memory.getDouble(0));
          assertEquals(previous() + 1, it.memory.getInt(8));
          assertEquals(9.5 - previous(), it.memory.getDouble(16));
          assertEquals(previous() + 1, it.memory.getInt(24));
        });
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void accessesOutsideTheTargetAreRefusedAtTheOrigin() {
    Datatype backwards = committed(Datatype.createVector(2, 1, -1, INT));
    onEveryKind(
        it -> {
          Win win = it.win;
          IntBuffer two = ints(1, 2);
          long last = it.at(next(), 252);
          win.lockAll(0);
          refused(MPI.ERR_RMA_RANGE, () -> win.put(two, 2, INT, next(), last, 2, INT));
          refused(MPI.ERR_RMA_RANGE, () -> win.rGet(two, 1, INT, next(), last + 1, 1, INT));
          refused(
              MPI.ERR_RMA_RANGE,
              () -> win.put(two, 2, INT, next(), it.at(next(), 0), 1, backwards));
          refused(
              MPI.ERR_RMA_RANGE,
              () -> win.accumulate(two, 1, INT, next(), Long.MAX_VALUE, 1, INT, MPI.SUM));
          refused(
              MPI.ERR_RMA_RANGE,
              () -> win.compareAndSwap(two, ints(0), ints(0), INT, next(), last + 4));
          refused(MPI.ERR_DISP, () -> win.put(two, 1, INT, next(), -1, 1, INT));
          refused(MPI.ERR_RANK, () -> win.put(two, 1, INT, size(), 0, 1, INT));
          win.put(two, 2, INT, MPI.PROC_NULL, 0, 2, INT);
          win.rPut(two, 1, INT, next(), last, 1, INT).waitFor();
          win.unlockAll();
          COMM_WORLD.barrier();
          assertEquals(MPI.newByteBuffer(256).putInt(252, 1), it.memory);
        });
  }

  @MpiTest(timeoutSeconds = 20)
  void eachTargetHasItsOwnSizeAndUnit() {
    int count = rank() == 0 ? 2 : 8;
    IntBuffer memory = MPI.newIntBuffer(count);
    try (Win win = new Win(memory, count, 1 + rank(), INFO_NULL, COMM_WORLD)) {
      int last = next() == 0 ? 1 : 3;
      win.fence(0);
      refused(MPI.ERR_RMA_RANGE, () -> win.put(ints(5), 1, INT, next(), last + 1, 1, INT));
      win.put(ints(5), 1, INT, next(), last, 1, INT);
      win.fence(0);
      assertEquals(5, memory.get(rank() == 0 ? 1 : 6));
    }
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void badBuffersTypesAndOperationsAreRefused() {
    try (Win win = Win.allocate(64, 4, INFO_NULL, COMM_WORLD)) {
      IntBuffer one = ints(1);
      IntBuffer heap = IntBuffer.allocate(1);
      win.fence(0);
      String message = refused(MPI.ERR_BUFFER, () -> win.put(heap, 1, INT, 0, 0, 1, INT));
      assertTrue(message.contains("put: origin must be a direct buffer"), message);
      refused(MPI.ERR_BUFFER, () -> win.put(null, 1, INT, 0, 0, 1, INT));
      refused(MPI.ERR_BUFFER, () -> win.put(one, 2, INT, 0, 0, 2, INT));
      refused(MPI.ERR_BUFFER, () -> win.get(one.asReadOnlyBuffer(), 1, INT, 0, 0, 1, INT));
      refused(MPI.ERR_BUFFER, () -> win.fetchAndOp(one, heap, INT, 0, 0, MPI.SUM));
      refused(MPI.ERR_BUFFER, () -> win.fetchAndOp(one, one, INT, 0, 0, MPI.SUM));
      refused(MPI.ERR_BUFFER, () -> win.compareAndSwap(one, heap, ints(0), INT, 0, 0));
      refused(MPI.ERR_BUFFER, () -> win.compareAndSwap(one, ints(0), heap, INT, 0, 0));
      refused(MPI.ERR_TRUNCATE, () -> win.get(one, 1, INT, 0, 0, 2, INT));
      refused(MPI.ERR_TRUNCATE, () -> win.put(ints(1, 2), 2, INT, 0, 0, 1, INT));
      refused(MPI.ERR_COUNT, () -> win.put(one, 1, INT, 0, 0, -1, INT));
      refused(MPI.ERR_TYPE, () -> win.put(one, 1, INT, 0, 0, 1, null));
      refused(MPI.ERR_TYPE, () -> win.compareAndSwap(one, ints(0), ints(0), MPI.FLOAT, 0, 0));
      refused(MPI.ERR_OP, () -> win.accumulate(one, 1, INT, 0, 0, 1, INT, MPI.MINLOC));
      refused(MPI.ERR_OP, () -> win.accumulate(one, 1, INT, 0, 0, 1, INT, null));
      Op own = new Op(new UserFunction() {}, true);
      refused(MPI.ERR_OP, () -> win.accumulate(one, 1, INT, 0, 0, 1, INT, own));
      assertThrows(IllegalArgumentException.class, () -> win.put(one, 1, INT, 0, 0, 1, MPI.FLOAT));
    }
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void callsOutsideTheirEpochAreRefused() {
    try (Win win = Win.allocate(64, 4, INFO_NULL, COMM_WORLD)) {
      refused(MPI.ERR_RMA_SYNC, () -> win.put(ints(1), 1, INT, 0, 0, 1, INT));
      refused(MPI.ERR_RMA_SYNC, () -> win.unlock(0));
      refused(MPI.ERR_RMA_SYNC, () -> win.flush(0));
      refused(MPI.ERR_RMA_SYNC, win::flushAll);
      refused(MPI.ERR_RMA_SYNC, win::unlockAll);
      refused(MPI.ERR_RMA_SYNC, win::complete);
      refused(MPI.ERR_RMA_SYNC, win::waitFor);
      refused(MPI.ERR_LOCKTYPE, () -> win.lock(0, 0, 0));
      refused(MPI.ERR_ASSERT, () -> win.fence(MPI.MODE_NOCHECK));
      win.lock(MPI.LOCK_EXCLUSIVE, rank(), 0);
      refused(MPI.ERR_RMA_SYNC, () -> win.lock(MPI.LOCK_EXCLUSIVE, rank(), 0));
      refused(MPI.ERR_RMA_SYNC, () -> win.lockAll(0));
      refused(MPI.ERR_RMA_SYNC, () -> win.fence(0));
    }
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void freeingEndsTheOpenEpoch() {
    for (boolean locks : new boolean[] {false, true}) {
      IntBuffer memory = ints(0);
      Win win = new Win(memory, 1, 1, INFO_NULL, COMM_WORLD);
      if (locks) {
        win.lock(MPI.LOCK_EXCLUSIVE, next(), 0);
      } else {
        win.fence(0);
      }
      win.put(ints(9), 1, INT, next(), 0, 1, INT);
      win.free();
      assertEquals(9, memory.get(0));
    }
  }
}
