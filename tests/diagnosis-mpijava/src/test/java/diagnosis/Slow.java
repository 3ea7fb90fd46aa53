package diagnosis;

import static diagnosis.Jobs.PAST_A_SUSPICION_MILLIS;
import static diagnosis.Jobs.PAST_A_VERDICT_MILLIS;
import static diagnosis.Outcome.HEALTHY;
import static diagnosis.Outcome.HEALTHY_IF_SUSPECTED;
import static mpi.MPI.ANY_SOURCE;
import static mpi.MPI.BYTE;
import static mpi.MPI.INT;
import static mpi.MPI.OBJECT;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.lang.ref.Cleaner;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Phaser;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import mpi.Datatype;
import mpi.MPI;

/** Healthy programs in which a rank waits long for something that does come. */
final class Slow extends Api {
  private static void pause() {
    try {
      Thread.sleep(PAST_A_VERDICT_MILLIS);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void send() {
    world.Send(ints(5), 0, 1, INT, partner, 0);
  }

  private static void receive() {
    int[] value = {0};
    world.Recv(value, 0, 1, INT, partner, 0);
    assertEquals(5, value[0]);
  }

  /** Both ranks wait in a receive, until something on rank 0 runs the send that it is handed. */
  private static void bothReceiveUntil(Consumer<Runnable> arrange) {
    if (rank == 0) {
      arrange.accept(Slow::send);
    }
    receive();
    if (rank == 1) {
      send();
    }
  }

  private static void startDaemon(Runnable task) {
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
  }

  @Program(is = HEALTHY)
  static void aRankSleepsAndThenComputes() throws InterruptedException {
    if (rank == 1) {
      Thread.sleep(PAST_A_SUSPICION_MILLIS);
    }
    world.Barrier();
    long end = System.nanoTime() + PAST_A_VERDICT_MILLIS * 1_000_000;
    while (rank == 0 && System.nanoTime() < end) {
      Thread.onSpinWait();
    }
  }

  @Program(is = HEALTHY)
  static void aRankWaitsWithoutLimitForItsWorker() {
    if (rank == 0) {
      CompletableFuture.runAsync(Slow::pause).join();
    }
    world.Barrier();
  }

  @Program(is = HEALTHY)
  static void aRankWaitsForAChildProcess() throws Exception {
    if (rank == 0) {
      new ProcessBuilder("sleep", "" + PAST_A_VERDICT_MILLIS / 1000.0).start().waitFor();
    }
    world.Barrier();
  }

  /** Rank 0 has each line of its input doubled by rank 1. */
  @Program(is = HEALTHY)
  static void aRankReadsItsInput() {
    System.out.println("rank " + rank + " is process " + ProcessHandle.current().pid() + ".");
    world.Barrier();
    Scanner input = new Scanner(System.in);
    int[] value = {1};
    while (value[0] != 0) {
      if (rank == 0) {
        System.out.println("holding " + value[0] + ".");
        value[0] = input.hasNextInt() ? input.nextInt() : 0;
        world.Sendrecv_replace(value, 0, 1, INT, 1, 0, 1, 0);
      } else {
        world.Recv(value, 0, 1, INT, 0, 0);
        world.Send(ints(2 * value[0]), 0, 1, INT, 0, 0);
      }
    }
  }

  @Program(is = HEALTHY)
  static void longTransfers() {
    int[] data = new int[LONG_MESSAGE];
    data[LONG_MESSAGE - 1] = rank;
    if (rank == 1) {
      world.Send(data, 0, LONG_MESSAGE, INT, 0, 0);
    } else {
      world.Recv(data, 0, LONG_MESSAGE, INT, 1, 0);
    }
    world.Bcast(data, 0, LONG_MESSAGE, INT, 0);
    Object[] boxed = {rank == 0 ? null : data};
    if (rank == 1) {
      world.Isend(boxed, 0, 1, OBJECT, 0, 0).Wait();
    } else {
      world.Irecv(boxed, 0, 1, OBJECT, 1, 0).Wait();
    }
    assertEquals(1, ((int[]) boxed[0])[LONG_MESSAGE - 1]);
  }

  @Program(is = HEALTHY, ownEnding = true, ranks = 3, quick = true, says = "worked to the end")
  static void twoLeaveWhileTheThirdWorks() {
    if (rank == 1) {
      System.exit(0);
    } else if (rank == 0) {
      pause();
      System.out.println("worked to the end");
      MPI.Finalize();
    }
  }

  @Program(is = HEALTHY_IF_SUSPECTED, ownEnding = true, says = "worked to the end")
  static void oneExitsWhileTheOtherWorksAndPolls() throws InterruptedException {
    if (rank == 1) {
      System.exit(0);
    }
    for (int step = 0; step < 100 && world.Iprobe(ANY_SOURCE, 9) == null; step++) {
      Thread.sleep(PAST_A_SUSPICION_MILLIS / 100);
    }
    System.out.println("worked to the end");
    MPI.Finalize();
  }

  @Program(is = HEALTHY_IF_SUSPECTED, ownEnding = true)
  static void aThreadSendsAfterMainHasReturned() {
    if (rank == 0) {
      receive();
    } else {
      new Thread(() -> later(Slow::send)).start();
    }
  }

  @Program(is = HEALTHY_IF_SUSPECTED, ownEnding = true)
  static void aHookSendsAfterExit() {
    if (rank == 0) {
      receive();
    } else {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> later(Slow::send)));
      System.exit(0);
    }
  }

  private static void later(Runnable task) {
    pause();
    task.run();
  }

  @Program(is = HEALTHY_IF_SUSPECTED, quick = true)
  static void aDaemonSendsLate() {
    bothReceiveUntil(send -> startDaemon(() -> later(send)));
  }

  @Program(is = HEALTHY_IF_SUSPECTED, quick = true)
  static void aScheduledTaskSendsLate() {
    ScheduledExecutorService pool = Executors.newScheduledThreadPool(2);
    bothReceiveUntil(send -> pool.schedule(send, PAST_A_VERDICT_MILLIS, TimeUnit.MILLISECONDS));
    pool.shutdown();
  }

  @Program(is = HEALTHY_IF_SUSPECTED)
  static void aFutureTimesOutAndSends() {
    CompletableFuture<Integer> never = new CompletableFuture<>();
    never.completeOnTimeout(0, PAST_A_VERDICT_MILLIS, TimeUnit.MILLISECONDS);
    bothReceiveUntil(never::thenRunAsync);
  }

  @Program(is = HEALTHY_IF_SUSPECTED)
  static void aTaskOfTheCommonPoolSendsLate() {
    bothReceiveUntil(send -> ForkJoinPool.commonPool().execute(() -> later(send)));
  }

  @Program(is = HEALTHY_IF_SUSPECTED)
  static void theEndOfAChildProcessSends() throws IOException {
    Process child = new ProcessBuilder("sleep", "" + PAST_A_VERDICT_MILLIS / 1000.0).start();
    bothReceiveUntil(child.onExit()::thenRun);
  }

  @Program(is = HEALTHY_IF_SUSPECTED)
  static void aCleanerSendsLate() {
    bothReceiveUntil(
        send -> {
          Cleaner.create().register(new Object(), () -> later(send));
          System.gc();
        });
  }

  /** At any moment both threads may be seen in a wait that has no limit. */
  @Program(is = HEALTHY_IF_SUSPECTED)
  static void twoThreadsTakeTurnsAndThenSend() {
    Phaser turns = new Phaser(2);
    long end = System.nanoTime() + PAST_A_VERDICT_MILLIS * 1_000_000;
    Runnable takeTurns =
        () -> {
          while (System.nanoTime() < end) {
            turns.arriveAndAwaitAdvance();
          }
          turns.arriveAndDeregister();
        };
    bothReceiveUntil(
        send -> {
          CompletableFuture.runAsync(takeTurns, Slow::startDaemon).thenRun(send);
          startDaemon(takeTurns);
        });
  }

  /** Before JDK 21 the thread is an ordinary one. */
  @Program(is = HEALTHY_IF_SUSPECTED)
  static void aVirtualThreadSendsLate() {
    bothReceiveUntil(
        send -> {
          Runnable task = () -> later(send);
          try {
            Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
          } catch (ReflectiveOperationException e) {
            startDaemon(task);
          }
        });
  }

  @Program(is = HEALTHY_IF_SUSPECTED)
  static void aSchedulerWithoutCoreThreadsSendsLate() {
    ScheduledExecutorService pool = Executors.newScheduledThreadPool(0);
    bothReceiveUntil(send -> pool.schedule(send, PAST_A_VERDICT_MILLIS, TimeUnit.MILLISECONDS));
    pool.shutdown();
  }

  @Program(is = HEALTHY_IF_SUSPECTED, quick = true)
  static void aSchedulerWhoseThreadsTimeOutSendsLate() {
    ScheduledThreadPoolExecutor pool = new ScheduledThreadPoolExecutor(1);
    pool.setKeepAliveTime(1, TimeUnit.MINUTES);
    pool.allowCoreThreadTimeOut(true);
    bothReceiveUntil(send -> pool.schedule(send, PAST_A_VERDICT_MILLIS, TimeUnit.MILLISECONDS));
    pool.shutdown();
  }

  /** Rank 1 has dealt with its exception, and rank 0 waits for a thread of its own. */
  @Program(is = HEALTHY_IF_SUSPECTED, ownEnding = true)
  static void oneFinalizesAfterACaughtExceptionWhileAThreadWorks() {
    if (rank == 0) {
      startDaemon(() -> later(() -> world.Send(ints(5), 0, 1, INT, 0, 0)));
      world.Recv(new int[1], 0, 1, INT, 0, 0);
    } else {
      try {
        Integer.parseInt("no more work");
      } catch (NumberFormatException e) {
        System.out.println(e.getMessage());
      }
    }
    MPI.Finalize();
  }

  /** Rank 1 keeps an exception to report later, and its own thread has yet to send. */
  @Program(is = HEALTHY_IF_SUSPECTED, quick = true, ownEnding = true, says = "skipped a record")
  static void oneFinalizesWithAKeptExceptionWhileTheOthersWork() {
    Exception kept = new IOException("skipped a record");
    if (rank == 0) {
      startDaemon(() -> later(() -> world.Send(ints(5), 0, 1, INT, 0, 0)));
      world.Recv(new int[1], 0, 1, INT, 0, 0);
    }
    MPI.Finalize();
    System.out.println(kept.getMessage());
  }

  /** Each send returns at once, and the sender is in Finalize while the data are under way. */
  @Program(is = HEALTHY)
  static void manyShortMessages() {
    int[] data = new int[256];
    for (int i = 0; i < 2000; i++) {
      if (rank == 1) {
        world.Send(data, 0, data.length, INT, 0, 0);
      } else {
        world.Recv(data, 0, data.length, INT, 1, 0);
      }
    }
    world.Bcast(data, 0, 1, INT, 1);
  }

  /** Gathering and scattering the single bytes keeps each rank inside its call. */
  @Program(is = HEALTHY)
  static void aScatteredMessageIsSlowToCopy() {
    int count = 48 << 20;
    Datatype everyOther = Datatype.Vector(count, 1, 2, BYTE);
    everyOther.Commit();
    byte[] data = new byte[2 * count];
    data[2 * count - 2] = (byte) rank;
    if (rank == 1) {
      world.Isend(data, 0, 1, everyOther, 0, 0).Wait();
    } else {
      world.Irecv(data, 0, 1, everyOther, 1, 0).Wait();
    }
    assertEquals(1, data[2 * count - 2]);
  }
}
