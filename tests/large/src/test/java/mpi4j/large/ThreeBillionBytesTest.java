package mpi4j.large;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static mpi.MPI.BYTE;
import static mpi4j.large.Ranks.RANK;
import static mpi4j.large.Ranks.WORLD;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Random;
import java.util.function.IntBinaryOperator;
import mpi.CartComm;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.Op;
import mpi.Prequest;
import mpi.Status;
import mpi.UserFunction;
import mpi.Win;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;

/** Calls whose counts an int cannot hold, with every byte checked. They take up to 16 GB. */
@Tag("stress")
class ThreeBillionBytesTest {
  /** A prime, so that no larger unit divides it. */
  private static final long COUNT = 3_000_000_019L;

  private static final long HALF = 1_500_000_001L;
  private static final int SECONDS = 300;
  private static final int OTHER = 1 - RANK;

  private static final Arena ARENA = Arena.ofShared();
  private static final MemorySegment DATA = ARENA.allocate(COUNT + 64, 64);

  /** Bytes that repeat with a period which no piece of a message has. */
  private record Pattern(byte[] bytes) {
    static final int PERIOD = 100_003;

    static Pattern of(int seed) {
      byte[] bytes = new byte[PERIOD];
      new Random(seed).nextBytes(bytes);
      return new Pattern(bytes);
    }

    /** Returns what the two ranks' patterns reduce to. */
    static Pattern reduced(IntBinaryOperator op) {
      byte[] left = of(0).bytes;
      byte[] right = of(1).bytes;
      for (int i = 0; i < PERIOD; i++) {
        right[i] = (byte) op.applyAsInt(left[i], right[i]);
      }
      return new Pattern(right);
    }

    MemorySegment fill(MemorySegment memory, long start, long count) {
      for (long at = 0; at < count; at += PERIOD) {
        MemorySegment.copy(
            bytes, 0, memory, JAVA_BYTE, start + at, (int) Math.min(PERIOD, count - at));
      }
      return memory;
    }

    void assertIn(MemorySegment memory, long start, long count) {
      for (long at = start; at < start + count; at += PERIOD) {
        long length = Math.min(PERIOD, start + count - at);
        MemorySegment expected = MemorySegment.ofArray(bytes).asSlice(0, length);
        assertEquals(-1, expected.mismatch(memory.asSlice(at, length)), "from byte " + at);
      }
    }
  }

  @AfterAll
  static void free() {
    ARENA.close();
  }

  private static MemorySegment own() {
    return Pattern.of(RANK).fill(DATA, 0, COUNT);
  }

  @MpiTest(timeoutSeconds = SECONDS)
  void aMessage() {
    own();
    if (RANK == 0) {
      WORLD.send(DATA, COUNT, BYTE, 1, 0);
      WORLD.isSend(Pattern.of(2).fill(DATA, 0, COUNT), COUNT, BYTE, 1, 0).waitFor();
    } else {
      assertEquals(COUNT, WORLD.probe(0, 0).getCountLong(BYTE));
      Status status = WORLD.recv(DATA, COUNT + 64, BYTE, 0, 0);
      assertEquals(COUNT, status.getCountLong(BYTE));
      assertEquals(COUNT, status.getElementsX(BYTE).getCount());
      assertEquals(MPI.UNDEFINED, status.getCount(BYTE));
      Pattern.of(0).assertIn(DATA, 0, COUNT);
      assertEquals(COUNT, WORLD.iRecv(DATA, COUNT, BYTE, 0, 0).waitStatus().getCountLong(BYTE));
    }
    Pattern.of(2).assertIn(DATA, 0, COUNT);
  }

  @MpiTest(timeoutSeconds = SECONDS)
  void aBroadcast() {
    WORLD.bcast(own(), COUNT, BYTE, 1);
    Pattern.of(1).assertIn(DATA, 0, COUNT);
    Prequest request = WORLD.bcastInit(own(), COUNT, BYTE, 0);
    request.start();
    request.waitFor();
    request.free();
    Pattern.of(0).assertIn(DATA, 0, COUNT);
  }

  @MpiTest(timeoutSeconds = SECONDS)
  void equalBlocks() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment all = RANK == 0 ? arena.allocate(2 * COUNT) : null;
      WORLD.iGather(own(), COUNT, BYTE, all, COUNT, BYTE, 0).waitFor();
      for (int rank = 0; RANK == 0 && rank < 2; rank++) {
        Pattern.of(rank).assertIn(all, rank * COUNT, COUNT);
      }
      WORLD.iScatter(all, COUNT, BYTE, DATA.fill((byte) 0), COUNT, BYTE, 0).waitFor();
      Pattern.of(RANK).assertIn(DATA, 0, COUNT);
    }
  }

  @MpiTest(timeoutSeconds = SECONDS)
  void equalBlocksThatOnlyAddUpToIt() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment all = arena.allocate(2 * HALF);
      WORLD.allGather(own(), HALF, BYTE, all, HALF, BYTE);
      Pattern.of(0).assertIn(all, 0, HALF);
      Pattern.of(1).assertIn(all, HALF, HALF);
      WORLD.iAllToAll(all, HALF, BYTE, DATA, HALF, BYTE).waitFor();
      Pattern.of(RANK).assertIn(DATA, 0, HALF);
      Pattern.of(RANK).assertIn(DATA, HALF, HALF);
    }
  }

  @MpiTest(timeoutSeconds = SECONDS)
  void blocksOfDifferingSize() {
    long[] counts = {5, COUNT};
    long[] places = {COUNT + 2, 0};
    MemorySegment five = Pattern.of(0).fill(ARENA.allocate(5), 0, 5);
    WORLD.gatherv(RANK == 0 ? five : own(), counts[RANK], BYTE, own(), counts, places, BYTE, 0);
    Pattern.of(1).assertIn(DATA, 0, COUNT);
    Pattern.of(0).assertIn(DATA, COUNT + 2, RANK == 0 ? 5 : 0);

    WORLD
        .iScatterv(own(), counts, places, BYTE, RANK == 0 ? five : DATA, counts[RANK], BYTE, 0)
        .waitFor();
    Pattern.of(0).assertIn(RANK == 0 ? five : DATA, 0, counts[RANK]);

    WORLD.iAllGatherv(Pattern.of(RANK).fill(own(), COUNT + 2, 5), counts, places, BYTE).waitFor();
    Pattern.of(1).assertIn(DATA, 0, COUNT);
    Pattern.of(0).assertIn(DATA, COUNT + 2, 5);
  }

  @MpiTest(timeoutSeconds = SECONDS)
  void anExchangeInWhichOneBlockHasIt() {
    long[] zeros = {0, 0};
    long[] sent = {0, RANK == 0 ? COUNT : 0};
    long[] got = {RANK == 1 ? COUNT : 0, 0};
    WORLD.allToAllv(own(), sent, zeros, BYTE, DATA, got, zeros, BYTE);
    Pattern.of(0).assertIn(DATA, 0, COUNT);
    Datatype[] types = {BYTE, BYTE};
    WORLD.iAllToAllw(own(), got, zeros, types, DATA, sent, zeros, types).waitFor();
    Pattern.of(1).assertIn(DATA, 0, COUNT);
    try (CartComm line = WORLD.createCart(new int[] {2}, new boolean[1], false)) {
      line.iNeighborAllToAllv(own(), sent, zeros, BYTE, DATA, got, zeros, BYTE).waitFor();
    }
    Pattern.of(0).assertIn(DATA, 0, COUNT);
  }

  @MpiTest(timeoutSeconds = SECONDS)
  void reductions() {
    WORLD.allReduce(own(), COUNT, BYTE, MPI.SUM);
    Pattern.reduced(Integer::sum).assertIn(DATA, 0, COUNT);
    WORLD.iReduce(own(), COUNT, BYTE, MPI.BXOR, 0).waitFor();
    (RANK == 0 ? Pattern.reduced((a, b) -> a ^ b) : Pattern.of(1)).assertIn(DATA, 0, COUNT);
  }

  @MpiTest(timeoutSeconds = SECONDS)
  void aScanAndAReduceScatter() {
    WORLD.scan(own(), COUNT, BYTE, MPI.MAX);
    (RANK == 0 ? Pattern.of(0) : Pattern.reduced(Math::max)).assertIn(DATA, 0, COUNT);
    long[] counts = {2L * Pattern.PERIOD, COUNT - 2L * Pattern.PERIOD};
    WORLD.reduceScatter(own(), counts, BYTE, MPI.BOR);
    Pattern.reduced((a, b) -> a | b).assertIn(DATA, 0, counts[RANK]);
  }

  @MpiTest(timeoutSeconds = SECONDS)
  void aUserOperationGetsItInPieces() {
    UserFunction difference =
        new UserFunction() {
          @Override
          public void call(Object in, Object inOut, int count, Datatype type) {
            byte[] left = (byte[]) in;
            byte[] right = (byte[]) inOut;
            for (int i = 0; i < count; i++) {
              right[i] = (byte) (left[i] - right[i]);
            }
          }
        };
    Op op = new Op(difference, false);
    Ranks.refused("blocking call", () -> WORLD.iAllReduce(DATA, COUNT, BYTE, op));
    WORLD.allReduce(own(), COUNT, BYTE, op);
    Pattern.reduced((a, b) -> a - b).assertIn(DATA, 0, COUNT);
  }

  @MpiTest(timeoutSeconds = SECONDS)
  void aWindow() {
    try (Win win = new Win(DATA, RANK == 1 ? COUNT : 0, 1, MPI.INFO_NULL, WORLD)) {
      own();
      win.fence(0);
      if (RANK == 0) {
        win.put(DATA, COUNT, BYTE, OTHER, 0, COUNT, BYTE);
      }
      win.fence(0);
      Pattern.of(0).assertIn(DATA, 0, COUNT);
      own();
      win.fence(0);
      if (RANK == 0) {
        win.get(DATA, COUNT, BYTE, OTHER, 0, COUNT, BYTE);
      }
      win.fence(0);
      Pattern.of(1).assertIn(DATA, 0, COUNT);
    }
  }

  @MpiTest(timeoutSeconds = SECONDS)
  void anAccumulation() {
    try (Win win = new Win(own(), RANK == 1 ? COUNT : 0, 1, MPI.INFO_NULL, WORLD)) {
      win.fence(0);
      if (RANK == 0) {
        win.accumulate(DATA, COUNT, BYTE, OTHER, 0, COUNT, BYTE, MPI.BXOR);
      }
      win.fence(0);
      (RANK == 0 ? Pattern.of(0) : Pattern.reduced((a, b) -> a ^ b)).assertIn(DATA, 0, COUNT);
    }
  }

  @MpiTest(timeoutSeconds = SECONDS)
  void aFile() {
    try (File file = Ranks.scratchFile()) {
      long count = RANK == 0 ? COUNT : 0;
      assertEquals(count, file.writeAtAll(0, own(), count, BYTE).getCountLong(BYTE));
      file.sync();
      WORLD.barrier();
      assertEquals(COUNT, file.getSize());
      Status read =
          RANK == 0
              ? file.iReadAt(0, DATA.fill((byte) 0), COUNT, BYTE).waitStatus()
              : file.read(DATA, COUNT + 64, BYTE);
      assertEquals(COUNT, read.getCountLong(BYTE));
      Pattern.of(0).assertIn(DATA, 0, COUNT);
      WORLD.barrier();

      count = COUNT - count;
      assertEquals(count, file.iWriteAt(0, own(), count, BYTE).waitStatus().getCountLong(BYTE));
      file.sync();
      WORLD.barrier();
      assertEquals(COUNT, file.readAtAll(0, DATA, COUNT, BYTE).getCountLong(BYTE));
      Pattern.of(1).assertIn(DATA, 0, COUNT);
    }
  }
}
