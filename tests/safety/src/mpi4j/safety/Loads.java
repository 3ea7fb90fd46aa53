package mpi4j.safety;

import static mpi4j.safety.Calls.WORLD;
import static mpi4j.safety.Checks.peer;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.ThreadFactory;
import java.util.function.IntConsumer;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/** The programs of {@link LoadTest}, each for two ranks. */
final class Loads {
  private static final int THREADS = 8;

  /** Keeps allocations from being optimized away. */
  private static volatile Object garbage;

  private Loads() {}

  public static void main(String[] args) throws Exception {
    Calls.init();
    switch (args[0]) {
      case "huge" -> hugeArray();
      case "threads" -> threads(Integer.parseInt(args[1]));
      default -> flatMemory();
    }
    Checks.assertJobGoesOn();
    Calls.finish();
  }

  /** Returns a quantity of memory, in KiB, from a file under /proc. */
  static long kibibytes(String file, String key) throws IOException {
    String line =
        Files.readAllLines(Path.of(file)).stream().filter(it -> it.startsWith(key)).findAny().get();
    return Long.parseLong(line.replaceAll("\\D", ""));
  }

  private static void hugeArray() {
    long[] data = new long[300_000_000];
    Side all = new Side(data, data.length, MPI.LONG);
    for (int round = 1; round <= 3; round++) {
      long factor = round;
      if (Calls.rank() == 0) {
        Arrays.setAll(data, i -> factor * i);
      }
      if (round == 3) {
        Calls.bcast(WORLD, all, 0);
      } else if (Calls.rank() == 1) {
        assertEquals(
            data.length,
            Calls.count(Calls.recv(WORLD, data, data.length, MPI.LONG, 0, 0), MPI.LONG));
      } else if (round == 1) {
        Calls.send(WORLD, data, data.length, MPI.LONG, 1, 0);
      } else {
        Calls.await(Calls.isend(WORLD, data, data.length, MPI.LONG, 1, 0));
      }
      assertMultiples(data, factor);
    }
    Calls.allreduce(WORLD, data, all, MPI.SUM);
    assertMultiples(data, 6);
  }

  private static void assertMultiples(long[] data, long factor) {
    for (int i = 0; i < data.length; i++) {
      if (data[i] != factor * i) {
        assertEquals(factor * i, data[i], "element " + i);
      }
    }
  }

  private static void threads(int rounds) throws Exception {
    Intracomm[] comms = new Intracomm[THREADS];
    Arrays.setAll(comms, i -> Calls.split(WORLD, 0));
    IntConsumer work = thread -> exchange(comms[thread], thread, rounds);
    Checks.onThreads(THREADS, Thread::new, work);
    if (Runtime.version().feature() >= 21) {
      Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
      Object factory =
          Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
      Checks.onThreads(THREADS, (ThreadFactory) factory, work);
      System.out.println("virtual threads too");
    }
  }

  /** Each thread needs collections before it can send, while others wait in large receives. */
  private static void exchange(Intracomm own, int thread, int rounds) {
    for (int round = 0; round < rounds; round++) {
      int[] sent = new int[new int[] {3, 2_000, 100_000}[round % 3]];
      int[] got = new int[sent.length];
      Arrays.fill(sent, 1000 * thread + round);
      boolean receivesFirst = (Calls.rank() + thread) % 2 == 0;
      if (receivesFirst) {
        Calls.recv(WORLD, got, got.length, MPI.INT, peer(), thread);
      }
      for (int i = 0; i < 16; i++) {
        garbage = new byte[100_000];
      }
      if (receivesFirst) {
        Calls.send(WORLD, sent, sent.length, MPI.INT, peer(), thread);
      } else {
        Request receive = Calls.irecv(WORLD, got, got.length, MPI.INT, peer(), thread);
        Calls.awaitAll(receive, Calls.isend(WORLD, sent, sent.length, MPI.INT, peer(), thread));
      }
      assertArrayEquals(sent, got);
    }
    int[] sums = new int[2_000];
    int[] ones = new int[sums.length];
    Arrays.fill(ones, 1);
    Calls.allreduce(own, ones, Side.ints(sums, sums.length), MPI.SUM);
    assertEquals(2 * sums.length, Arrays.stream(sums).sum());
  }

  private static void flatMemory() throws IOException {
    int[] data = new int[8];
    assertFlat(
        "messages",
        10_000_000,
        i -> {
          if (i / 16 % 2 == Calls.rank()) {
            Calls.send(WORLD, data, 8, MPI.INT, peer(), 0);
          } else {
            Calls.recv(WORLD, data, 8, MPI.INT, peer(), 0);
          }
        });
    assertFlat(
        "dropped sends and receives",
        1_000_000,
        i -> {
          if (Calls.rank() == 0) {
            Calls.issend(WORLD, data, 8, MPI.INT, 1, 1);
          } else {
            Calls.irecv(WORLD, new int[8], 8, MPI.INT, 0, 1);
          }
          if (i % 50 == 49) {
            Calls.barrier(WORLD);
          }
        });
    assertFlat(
        "dropped datatypes and groups",
        1_000_000,
        i -> {
          Datatype type = Calls.vector(2, 1, 2, MPI.INT);
          Calls.bcast(Calls.SELF, new Side(data, 1, type), 0);
          Calls.include(Calls.group(WORLD), new int[] {i % 2});
        });
  }

  /** After a fifth of the steps, to warm up, a leak of eleven bytes in each would show. */
  private static void assertFlat(String what, int steps, IntConsumer step) throws IOException {
    long before = 0;
    for (int i = 0; i < steps; i++) {
      if (i == steps / 5) {
        before = kibibytes("/proc/self/status", "VmRSS");
      }
      step.accept(i);
    }
    long growth = kibibytes("/proc/self/status", "VmRSS") - before;
    System.out.println(steps + " " + what + ": " + growth + " KiB more");
    assertTrue(growth < 8 << 10, () -> what + " took " + growth + " KiB");
  }
}
