package mpi4j.openmpi;

import static mpi.MPI.INT;
import static mpi4j.openmpi.Fixtures.contents;
import static mpi4j.openmpi.Fixtures.direct;
import static mpi4j.openmpi.Fixtures.filled;
import static mpi4j.openmpi.Fixtures.ints;
import static mpi4j.openmpi.Fixtures.next;
import static mpi4j.openmpi.Fixtures.rank;
import static mpi4j.openmpi.Fixtures.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.management.ManagementFactory;
import java.lang.management.PlatformManagedObject;
import java.nio.IntBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Win;
import org.junit.jupiter.api.function.Executable;

/**
 * The programs of {@link VirtualThreadTest}, each for two ranks. They are compiled for JDK 17, and
 * so reach virtual threads by reflection.
 */
final class VirtualThreads {
  /** More than the 256 carriers that the scheduler would add of its own accord. */
  private static final int WAITERS = 300;

  /** In ints: a message that is copied through a slot, one that is not, and a rendezvous. */
  private static final int[] LENGTHS = {3, 500, 20_000};

  private static Executor virtual;

  private enum Waiting {
    RECV,
    PROBE,
    WAIT,
    SENDRECV,
    SSEND
  }

  private VirtualThreads() {}

  public static void main(String[] args) throws Exception {
    virtual = (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    switch (args[0]) {
      case "messages" -> messages();
      case "restless" -> restless();
      case "collectives" -> collectives();
      case "edge" -> start(VirtualThreads::sendRecvAtAnEdge).join();
      default -> results();
    }
    MPI.Finalize();
    System.out.println("passed");
  }

  /** A failure ends the job at once, since other threads would wait for the failed one for ever. */
  private static CompletableFuture<Void> start(Executable work) {
    Runnable guarded =
        () -> {
          try {
            work.execute();
          } catch (Throwable failure) {
            failure.printStackTrace();
            world().abort(1);
          }
        };
    return CompletableFuture.runAsync(guarded, virtual);
  }

  private static CompletableFuture<Void> startMany(int count, IntConsumer work) {
    return CompletableFuture.allOf(
        IntStream.range(0, count)
            .mapToObj(index -> start(() -> work.accept(index)))
            .toArray(CompletableFuture<?>[]::new));
  }

  private static int[] message(int sender, int tag) {
    return filled(LENGTHS[tag % LENGTHS.length], i -> 1_000_000 * sender + 1000 * tag + i);
  }

  private static void messages() {
    for (Waiting waiting : Waiting.values()) {
      for (int peer : ints(rank(), next())) {
        CountDownLatch begun = new CountDownLatch(WAITERS);
        CompletableFuture<Void> waiters =
            startMany(
                WAITERS,
                tag -> {
                  begun.countDown();
                  await(waiting, peer, tag);
                });
        start(
                () -> {
                  begun.await();
                  world().barrier();
                  // The last to begin is the first to be served.
                  for (int tag = WAITERS - 1; tag >= 0; tag--) {
                    serve(waiting, peer, tag);
                  }
                })
            .join();
        waiters.join();
        world().barrier();
      }
    }
  }

  /** A waiter receives with its own tag, and sends with that plus {@link #WAITERS}. */
  private static void await(Waiting waiting, int peer, int tag) {
    int[] sent = message(rank(), tag);
    int length = sent.length;
    int[] got = new int[length];
    switch (waiting) {
      case RECV -> assertEquals(tag, world().recv(got, length, INT, peer, tag).getTag());
      case PROBE -> {
        assertEquals(length, world().probe(peer, tag).getCount(INT));
        world().recv(got, length, INT, peer, tag);
      }
      case WAIT -> world().iRecv(got, length, INT, peer, tag).waitFor();
      case SENDRECV ->
          world().sendRecv(sent, length, INT, peer, WAITERS + tag, got, length, INT, peer, tag);
      default -> {
        world().sSend(sent, length, INT, peer, WAITERS + tag);
        return;
      }
    }
    assertArrayEquals(message(peer, tag), got, waiting::name);
  }

  private static void serve(Waiting waiting, int peer, int tag) {
    int[] sent = message(rank(), tag);
    if (waiting == Waiting.SENDRECV || waiting == Waiting.SSEND) {
      int[] got = new int[sent.length];
      world().recv(got, got.length, INT, peer, WAITERS + tag);
      assertArrayEquals(message(peer, tag), got, waiting::name);
    }
    if (waiting != Waiting.SSEND) {
      world().send(sent, sent.length, INT, peer, tag);
    }
  }

  /** The engine lets no wait sleep while the rank has a window. */
  private static void restless() throws InterruptedException {
    Win window = new Win(direct(0), 1, 1, MPI.INFO_NULL, world());
    for (int count : ints(1, 4, WAITERS)) {
      CountDownLatch begun = new CountDownLatch(count);
      IntConsumer waiter =
          tag -> {
            boolean isInterrupted = tag % 2 == 1;
            if (isInterrupted) {
              Thread.currentThread().interrupt();
            }
            begun.countDown();
            await(Waiting.RECV, rank(), tag);
            assertEquals(isInterrupted, Thread.interrupted());
          };
      CompletableFuture<Void> waiters = startMany(count, waiter);
      begun.await();
      Thread.sleep(30);
      startMany(count, tag -> serve(Waiting.RECV, rank(), tag)).join();
      waiters.join();
    }
    window.free();
  }

  /** A long message moves only while its sender is in MPI, so the call must not leave it behind. */
  private static void sendRecvAtAnEdge() throws InterruptedException {
    int[] halo = new int[1 << 20];
    long[] times = new long[1];
    if (rank() == 0) {
      world().sendRecv(halo, halo.length, INT, 1, 0, null, 0, INT, MPI.PROC_NULL, 0);
    } else {
      world().probe(0, 0);
      Thread.sleep(50);
      times[0] = System.nanoTime();
      world().recv(halo, halo.length, INT, 0, 0);
    }
    // The ranks share a host, and so its clock.
    long returned = System.nanoTime();
    world().bcast(times, 1, MPI.LONG, 1);
    assertTrue(returned > times[0]);
  }

  private static void collectives() throws Exception {
    behindAnotherThread(
        () -> {
          int[] sum = ints(rank() + 1);
          world().allReduce(sum, 1, INT, MPI.SUM);
          assertEquals(3, sum[0]);
        });
    behindAnotherThread(
        () -> {
          try (Intracomm reversed = world().split(0, -rank())) {
            assertEquals(next(), reversed.getRank());
          }
        });

    IntBuffer exposed = direct(0);
    try (Win window = new Win(exposed, 1, 1, MPI.INFO_NULL, world())) {
      window.fence(0);
      window.put(direct(rank() + 10), 1, INT, next(), 0, 1, INT);
      behindAnotherThread(() -> window.fence(0));
      assertEquals(next() + 10, exposed.get(0));
    }
  }

  /** Rank 1 joins the collective only when a second virtual thread of rank 0 has told it to. */
  private static void behindAnotherThread(Executable collective) throws Exception {
    awaitOneCarrier();
    start(
            () -> {
              if (rank() == 0) {
                CompletableFuture<Void> other =
                    start(
                        () -> {
                          Thread.sleep(100);
                          world().send(ints(7), 1, INT, 1, 0);
                        });
                collective.execute();
                other.join();
              } else {
                int[] got = new int[1];
                world().recv(got, 1, INT, 0, 0);
                assertEquals(7, got[0]);
                collective.execute();
              }
            })
        .join();
  }

  /** A carrier that was added for the call before would let the next pass without a new one. */
  private static void awaitOneCarrier() throws Exception {
    Class<? extends PlatformManagedObject> type =
        Class.forName("jdk.management.VirtualThreadSchedulerMXBean")
            .asSubclass(PlatformManagedObject.class);
    Object scheduler = ManagementFactory.getPlatformMXBean(type);
    while ((int) type.getMethod("getParallelism").invoke(scheduler) > 1) {
      Thread.sleep(10);
    }
  }

  private static void results() {
    int threads = 6;
    int rounds = 10;
    Intracomm[] comms =
        IntStream.range(0, threads).mapToObj(i -> world().dup()).toArray(Intracomm[]::new);
    startMany(
            threads,
            thread -> {
              for (int tag = thread; tag < thread + rounds; tag++) {
                int[] first = message(0, tag);
                int[] second = message(1, tag);
                int[] sums = new int[first.length];
                comms[thread].allReduce(message(rank(), tag), sums, sums.length, INT, MPI.SUM);
                assertArrayEquals(filled(sums.length, i -> first[i] + second[i]), sums);
              }
            })
        .join();

    IntBuffer exposed = MPI.newIntBuffer(threads * rounds);
    try (Win window = new Win(exposed, exposed.capacity(), 1, MPI.INFO_NULL, world())) {
      window.lockAll(0);
      startMany(
              threads,
              thread -> {
                IntBuffer origin = MPI.newIntBuffer(1);
                for (int at = thread; at < threads * rounds; at += threads) {
                  window.put(origin.put(0, 100 * rank() + at + 1), 1, INT, next(), at, 1, INT);
                  window.flush(next());
                }
              })
          .join();
      window.unlockAll();
      world().barrier();
    }
    assertArrayEquals(filled(threads * rounds, at -> 100 * next() + at + 1), contents(exposed));
  }
}
