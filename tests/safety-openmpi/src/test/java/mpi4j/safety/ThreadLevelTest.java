package mpi4j.safety;

import static mpi4j.safety.Calls.WORLD;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import mpi.MPI;
import mpi.Request;
import mpi4j.support.Job;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Calls from several threads at a level below THREAD_MULTIPLE. */
class ThreadLevelTest {
  @Test
  void aCallIsRefusedWhileAnotherThreadIsInMpi(@TempDir Path folder) {
    Job.of(Concurrent.class, folder.resolve("refused").toString()).ranks(2).run().assertSuccess();
  }

  @Test
  void threadsMayCallInTurnAtAnyLevel() {
    for (int level : new int[] {MPI.THREAD_SINGLE, MPI.THREAD_FUNNELED}) {
      Job.of(InTurn.class, Integer.toString(level)).ranks(2).run().assertSuccess();
    }
  }

  static final class InTurn {
    public static void main(String[] args) throws Exception {
      int level = Integer.parseInt(args[0]);
      assertEquals(level, MPI.InitThread(args, level));
      for (int turn = 0; turn < 5; turn++) {
        int[] sent = IntStream.range(turn, turn + 100_000).toArray();
        int[] got = new int[sent.length];
        Request receive = Calls.irecv(WORLD, got, got.length, MPI.INT, Checks.peer(), 0);
        Checks.onThreads(
            1, Thread::new, any -> Calls.send(WORLD, sent, sent.length, MPI.INT, Checks.peer(), 0));
        Checks.onThreads(1, Thread::new, any -> receive.waitFor());
        assertArrayEquals(sent, got);
      }
      assertEquals(level, MPI.queryThread());
      MPI.Finalize();
    }
  }

  static final class Concurrent {
    public static void main(String[] args) throws Exception {
      MPI.Init(args);
      Path signal = Path.of(args[0]);
      int[] got = new int[1];
      if (Calls.rank() == 0) {
        Thread receiver = new Thread(() -> receive(got));
        receiver.start();
        // Once rank 1 has the receiver's message, the receiver is in its call and stays there.
        Checks.awaitFile(signal.resolveSibling("inside"));
        Checks.refused("THREAD_MULTIPLE", () -> Calls.hasMessage(WORLD));
        Checks.refused("THREAD_MULTIPLE", () -> Calls.send(WORLD, got, 1, MPI.INT, 1, 0));
        Checks.refused("THREAD_MULTIPLE", MPI::Finalize);
        Files.createFile(signal);
        receiver.join();
      } else {
        Calls.recv(WORLD, got, 1, MPI.INT, 0, 0);
        Files.createFile(signal.resolveSibling("inside"));
        Checks.awaitFile(signal);
        Calls.send(WORLD, got, 1, MPI.INT, 0, 0);
      }
      assertEquals(5, got[0]);
      Checks.assertJobGoesOn();
      MPI.Finalize();
    }

    private static void receive(int[] got) {
      Calls.sendrecv(WORLD, Side.ints(new int[] {5}, 1), Side.ints(got, 1), 1, 0);
    }
  }
}
