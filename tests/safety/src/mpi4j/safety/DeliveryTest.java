package mpi4j.safety;

import static mpi4j.safety.Calls.WORLD;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import mpi.MPI;
import mpi.Request;
import mpi4j.support.Job;
import mpi4j.support.TwoHosts;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A send that has returned reaches its receiver while the sender stays outside MPI. */
class DeliveryTest {
  @TempDir Path folder;

  @Test
  void overSharedMemory() {
    assertDelivers(Job.of(Away.class, folder.toString()).ranks(2));
  }

  @Test
  void overTcpAcrossTwoHosts() {
    try (TwoHosts hosts = TwoHosts.create()) {
      assertDelivers(hosts.spread(Job.of(Away.class, folder.toString()), 1));
    }
  }

  private static void assertDelivers(Job job) {
    Job.Result result = job.timeoutSeconds(30).run().assertSuccess();
    assertEquals(List.of("18 arrived"), result.sortedLines(), result::toString);
  }

  /** After each send, rank 0 waits for a file that rank 1 makes once it has the data. */
  static final class Away {
    public static void main(String[] args) throws Exception {
      Calls.init();
      int arrived = 0;
      for (int threads = 1; threads <= 2; threads++) {
        for (int length : new int[] {2_000, 16_000, 1_000_000}) {
          for (String how : List.of("isend", "bsend", "object")) {
            exchange(how, IntStream.range(0, length).toArray(), Path.of(args[0], "" + arrived++));
          }
        }
        // The engine's locks work differently once a second thread has called it.
        Checks.onThreads(1, Thread::new, any -> Calls.barrier(WORLD));
      }
      if (Calls.rank() == 1) {
        System.out.println(arrived + " arrived");
      }
      Calls.finish();
    }

    private static void exchange(String how, int[] data, Path signal) throws Exception {
      if (Calls.rank() == 1) {
        int[] got = new int[data.length];
        Thread.sleep(10);
        if (how.equals("object")) {
          got = (int[]) Calls.recvObject(WORLD, 0, 0);
        } else {
          Calls.recv(WORLD, got, got.length, MPI.INT, 0, 0);
        }
        assertArrayEquals(data, got);
        Files.createFile(signal);
        return;
      }
      Request request = null;
      switch (how) {
        case "isend" -> request = Calls.isend(WORLD, data, data.length, MPI.INT, 1, 0);
        case "bsend" -> Calls.bsend(WORLD, data, data.length, MPI.INT, 1, 0);
        default -> Calls.sendObject(WORLD, data, 1, 0);
      }
      Checks.awaitFile(signal);
      if (request != null) {
        Calls.await(request);
      }
    }
  }
}
