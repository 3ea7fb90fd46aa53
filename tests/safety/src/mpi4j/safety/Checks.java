package mpi4j.safety;

import static mpi4j.safety.Calls.WORLD;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.function.IntConsumer;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.junit.jupiter.api.function.Executable;

/** Assertions that the scenarios share. */
final class Checks {
  private Checks() {}

  /** Returns the other of two ranks. */
  static int peer() {
    return 1 - Calls.rank();
  }

  /** Asserts that a call throws an exception that names its cause. */
  static void refused(String cause, Executable call) {
    String message = assertThrows(MPIException.class, call).getMessage();
    assertTrue(message.contains(cause), () -> "\"" + cause + "\" is not in: " + message);
  }

  /** Asserts on two ranks that messages and collectives work, and that none is left over. */
  static void assertJobGoesOn() {
    int[] got = new int[1];
    Request request = Calls.isend(WORLD, new int[] {Calls.rank()}, 1, MPI.INT, peer(), 77);
    assertEquals(77, Calls.probeTag(WORLD, peer()), "the tag of the next message");
    Calls.recv(WORLD, got, 1, MPI.INT, peer(), 77);
    Calls.await(request);
    assertArrayEquals(new int[] {peer()}, got);
    assertFalse(Calls.hasMessage(WORLD));
    Calls.allreduce(WORLD, new int[] {21}, Side.ints(got, 1), MPI.SUM);
    assertArrayEquals(new int[] {42}, got);
  }

  /** Waits, outside MPI, until another rank has made a file. */
  static void awaitFile(Path file) throws InterruptedException {
    while (!Files.exists(file)) {
      Thread.sleep(2);
    }
  }

  /** Runs the work on several threads at once, and throws the first one's failure. */
  static void onThreads(int count, ThreadFactory factory, IntConsumer work) throws Exception {
    List<FutureTask<Void>> tasks = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int index = i;
      tasks.add(new FutureTask<>(() -> work.accept(index), null));
      factory.newThread(tasks.get(i)).start();
    }
    for (FutureTask<Void> task : tasks) {
      task.get();
    }
  }
}
