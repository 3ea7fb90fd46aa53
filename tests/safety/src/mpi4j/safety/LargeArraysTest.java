package mpi4j.safety;

import static mpi4j.safety.Calls.WORLD;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi4j.internal.Environment;
import mpi4j.internal.Pinning;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;

/** Large arrays go without a copy beside other threads and in requests, and arrive whole. */
class LargeArraysTest {
  private static final int LARGE = 1 << 14;
  private static volatile Object sink;

  @Test
  void idleThreadsCostOnlyTheCopiesThatTheyMust() {
    Job job = Job.of(Threads.class).ranks(2).checkJni(false).jvmOptions("-Xmx32m");
    assertEquals(List.of("done", "done"), job.run().assertSuccess().sortedLines());
  }

  @Test
  void underG1ARequestsArrayStaysInPlaceThroughCollections() {
    Job job = Job.of(Pending.class).ranks(2).jdk(Suite.jdk(25)).checkJni(false);
    job = job.jvmOptions("-XX:+UseG1GC", "-Xmx64m");
    assertEquals(List.of("done", "done"), job.run().assertSuccess().sortedLines());
  }

  private static int[] dataOf(int rank) {
    return IntStream.range(0, LARGE).map(i -> 3 * i + rank).toArray();
  }

  private static void makeGarbage() {
    for (int i = 0; i < 2000; i++) {
      sink = new int[LARGE];
    }
  }

  static final class Threads {
    public static void main(String[] args) throws Exception {
      Calls.init();
      int peer = 1 - Calls.rank();
      sink = IntStream.range(0, LARGE).parallel().sum();
      while (!Pinning.isSafe()) {
        Thread.sleep(1);
      }
      assertEquals(2, pinsInPingPong(peer));

      // A task counts before its worker has woken, and while it waits in a way that rests its pool.
      CompletableFuture<Void> release = new CompletableFuture<>();
      Future<?> task = ForkJoinPool.commonPool().submit(() -> release.get(1, TimeUnit.MINUTES));
      for (int i = 0; i < 20; i++) {
        assertFalse(Pinning.isSafe());
        Thread.sleep(1);
      }
      release.complete(null);
      task.get();

      Thread sleeper = new Thread(() -> LockSupport.parkNanos(Long.MAX_VALUE));
      sleeper.setDaemon(true);
      sleeper.start();
      // The receive is pinned once both ranks' other threads are at rest, and the broadcast never.
      int[] least = {0};
      while (least[0] == 0) {
        int[] own = {pinsInPingPong(peer)};
        Calls.allreduce(WORLD, own, Side.ints(least, 1), MPI.MIN);
      }
      assertEquals(1, least[0]);

      Request send = Calls.isend(WORLD, dataOf(0), LARGE, MPI.INT, peer, 1);
      int[] tooShort = new int[LARGE];
      assertThrows(
          MPIException.class, () -> Calls.recv(WORLD, tooShort, LARGE / 2, MPI.INT, peer, 1));
      assertArrayEquals(new int[LARGE / 2], Arrays.copyOfRange(tooShort, LARGE / 2, LARGE));
      Calls.await(send);
      System.out.println("done");
      Calls.finish();
    }

    private static int pinsInPingPong(int peer) {
      long before = Environment.largeTransfers()[0];
      int[] got = new int[LARGE];
      for (int turn = 0; turn < 2; turn++) {
        if (turn == peer) {
          assertEquals(
              LARGE, Calls.count(Calls.recv(WORLD, got, LARGE, MPI.INT, peer, 0), MPI.INT));
        } else {
          Calls.bcast(Calls.SELF, Side.ints(new int[LARGE], LARGE), 0);
          Calls.await(Calls.isend(WORLD, dataOf(1 - peer), LARGE, MPI.INT, peer, 0));
        }
      }
      assertArrayEquals(dataOf(peer), got);
      return (int) (Environment.largeTransfers()[0] - before);
    }
  }

  static final class Pending {
    private static final int REQUESTS = 20;

    public static void main(String[] args) {
      Calls.init();
      int peer = 1 - Calls.rank();
      for (int round = 0; round < 2; round++) {
        int[][] got = new int[REQUESTS][];
        Request[] receives = new Request[REQUESTS];
        for (int i = 0; i < REQUESTS; i++) {
          got[i] = new int[LARGE];
          receives[i] = Calls.irecv(WORLD, got[i], LARGE, MPI.INT, peer, i);
          sink = new int[1 << 18];
        }
        makeGarbage();
        System.gc();
        Calls.barrier(WORLD);
        Request[] sends = new Request[REQUESTS];
        for (int i = 0; i < REQUESTS; i++) {
          sends[i] = Calls.issend(WORLD, dataOf(1 - peer + i), LARGE, MPI.INT, peer, i);
        }
        makeGarbage();
        Calls.awaitAll(sends);
        // A pinned array fills without a wait for its request, and a copied one does not.
        while (got[0][LARGE - 1] == 0) {
          Calls.hasMessage(WORLD);
        }
        assertEquals(0, got[REQUESTS - 1][LARGE - 1], "a small heap allows few pins");
        Calls.awaitAll(receives);
        for (int i = 0; i < REQUESTS; i++) {
          assertArrayEquals(dataOf(peer + i), got[i]);
        }
      }
      System.out.println("done");
      Calls.finish();
    }
  }
}
