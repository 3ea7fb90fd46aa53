package mpi4j.safety;

import static mpi4j.safety.Calls.WORLD;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.ByteBuffer;
import java.util.List;
import mpi.MPI;
import mpi.Win;
import mpi4j.safety.ArenaTest.Memory;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;

/** A window holds its buffers for as long as MPI uses them, and no longer. */
class WindowBuffersTest {
  @Test
  void inArenasAndOnTheHeap() {
    Job job = Job.of(Program.class).ranks(2).jdk(Suite.jdk(25));
    Job.Result result = job.jvmOptions("-XX:MaxDirectMemorySize=16m").run().assertSuccess();
    assertEquals(List.of("freed", "freed"), result.sortedLines());
  }

  static final class Program {
    public static void main(String[] args) throws Exception {
      Calls.init();
      int bytes = Memory.BYTES;
      int peer = Checks.peer();
      Memory exposed = Memory.of("ofShared");
      exposed.buffer().put(bytes - 1, (byte) 9);
      Win window = new Win(exposed.buffer(), bytes, 1, MPI.INFO_NULL, WORLD);
      exposed.assertHeld();
      window.lockAll(0);

      Memory origin = Memory.of("ofConfined");
      window.put(origin.buffer(), 8, MPI.BYTE, peer, 0, 8, MPI.BYTE);
      origin.assertHeld();
      window.flushAll();
      origin.arena().close();
      Checks.refused("Arena", () -> window.get(origin.buffer(), 8, MPI.BYTE, peer, 0, 8, MPI.BYTE));

      for (int i = 0; i < 40; i++) {
        ByteBuffer block = MPI.newByteBuffer(bytes);
        window.rGet(block, bytes, MPI.BYTE, peer, 0, bytes, MPI.BYTE).waitFor();
        assertEquals(9, block.get(bytes - 1));
      }
      window.unlockAll();
      window.free();
      exposed.arena().close();
      Checks.refused("Arena", () -> new Win(exposed.buffer(), bytes, 1, MPI.INFO_NULL, WORLD));
      System.out.println("freed");
      Calls.finish();
    }
  }
}
