package mpi4j.safety;

import static mpi4j.safety.Calls.SELF;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.ByteBuffer;
import java.util.List;
import mpi.MPI;
import mpi.Request;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;

/** MPI never touches the memory of a closed {@code Arena}. */
class ArenaTest {
  @Test
  void aClosedOneIsRefusedAndOneInUseCannotBeClosed() {
    Job job = Job.of(Program.class).ranks(1).jdk(Suite.jdk(25));
    assertEquals(List.of("closed"), job.run().assertSuccess().sortedLines());
  }

  /** An arena with one buffer. The tests are compiled for a JDK that has none. */
  record Memory(AutoCloseable arena, ByteBuffer buffer) {
    static final int BYTES = 1 << 20;

    static Memory of(String kind) throws ReflectiveOperationException {
      Class<?> arenas = Class.forName("java.lang.foreign.Arena");
      Object arena = arenas.getMethod(kind).invoke(null);
      Object segment =
          arenas.getMethod("allocate", long.class, long.class).invoke(arena, BYTES, 64);
      Class<?> segments = Class.forName("java.lang.foreign.MemorySegment");
      return new Memory(
          (AutoCloseable) arena, (ByteBuffer) segments.getMethod("asByteBuffer").invoke(segment));
    }

    void assertHeld() {
      assertThrows(IllegalStateException.class, arena::close);
    }
  }

  static final class Program {
    public static void main(String[] args) throws Exception {
      Calls.init();
      for (String kind : List.of("ofConfined", "ofShared")) {
        Memory memory = Memory.of(kind);
        ByteBuffer slice = memory.buffer().slice(8, 8);
        Request receive = Calls.irecv(SELF, slice, 1, MPI.BYTE, 0, 0);
        memory.assertHeld();
        Calls.send(SELF, new byte[] {7}, 1, MPI.BYTE, 0, 0);
        Calls.await(receive);
        assertEquals(7, slice.get(0));
        Calls.free(Calls.issend(SELF, slice, 1, MPI.BYTE, 0, 0));
        memory.assertHeld();
        Calls.recv(SELF, new byte[1], 1, MPI.BYTE, 0, 0);
        Checks.refused("negative", () -> Calls.send(SELF, slice, -1, MPI.BYTE, 0, 0));
        memory.arena().close();
        Checks.refused("Arena", () -> Calls.send(SELF, slice, 1, MPI.BYTE, 0, 0));
        Checks.refused("Arena", () -> Calls.irecv(SELF, slice.asIntBuffer(), 1, MPI.INT, 0, 0));
        Checks.refused("Arena", () -> Calls.bcast(SELF, new Side(slice, 1, MPI.BYTE), 0));
      }
      Memory left = Memory.of("ofConfined");
      Calls.irecv(SELF, left.buffer(), 1, MPI.BYTE, 0, 0);
      Calls.finish();
      left.arena().close();
      System.out.println("closed");
    }
  }
}
