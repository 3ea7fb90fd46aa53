package pooling;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static pooling.Pools.causeOf;
import static pooling.Pools.range;
import static pooling.Pools.run;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import mpi.MPI;
import mpi4j.junit.MpiTest;
import mpi4j.pool.MpiExecutor;
import pooling.Pools.Events;

/** Cancelling, timeouts, the order of completion and shutting down, as in the JDK. */
class PoolServiceTest {
  @MpiTest(ranks = {1, 2, 3, 4})
  void cancellingKeepsAQueuedTaskFromRunningAndInterruptsARunningOne() throws Exception {
    cancelling();
  }

  static void cancelling() throws Exception {
    run(
        pool -> {
          try (Events events = new Events()) {
            List<Future<Integer>> running = events.occupy(pool);
            Future<?> queued = pool.submit(() -> events.note("queued"));
            assertTrue(queued.cancel(false));
            assertFalse(queued.cancel(true));
            assertThrows(CancellationException.class, queued::get);
            assertThrows(TimeoutException.class, () -> running.get(0).get(5, MILLISECONDS));

            assertTrue(running.get(0).cancel(true));
            assertTrue(running.get(0).isCancelled() && running.get(0).isDone());
            // Only the thread of that task is free, and its interrupt is gone.
            assertFalse(pool.submit(() -> Thread.currentThread().isInterrupted()).get());
            running.forEach(task -> task.cancel(false));
            events.note("go");
            pool.shutdown();
            assertTrue(pool.awaitTermination(20, SECONDS));
            assertEquals(
                List.of(1, 0), List.of(events.count("interrupted"), events.count("queued")));
          }
        });
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void invokeAllAndInvokeAnyCancelWhatIsLeft() throws Exception {
    run(
        MpiExecutor.on(MPI.COMM_WORLD).threads(2),
        pool -> {
          try (Events events = new Events()) {
            int first = pool.invokeAny(List.of(events::block, () -> 1 / zero(), () -> 5));
            assertEquals(5, first);
            assertThrows(
                TimeoutException.class,
                () -> pool.invokeAny(List.<Callable<Integer>>of(events::block), 5, MILLISECONDS));
            List<Future<Integer>> all = pool.invokeAll(List.of(events::block), 5, MILLISECONDS);
            assertTrue(all.get(0).isCancelled());
            pool.shutdown();
            assertTrue(pool.awaitTermination(10, SECONDS));
            assertEquals(events.count("blocked"), events.count("interrupted"));
          }
        });
  }

  private static int zero() {
    return 0;
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void aCompletionServiceGivesResultsAsTheyCome() throws Exception {
    run(
        MpiExecutor.on(MPI.COMM_WORLD).threads(3),
        pool -> {
          try (Events events = new Events()) {
            CompletionService<String> service = new ExecutorCompletionService<>(pool);
            for (String name : List.of("a", "b", "c")) {
              service.submit(
                  () -> {
                    events.await(name, 1);
                    return name;
                  });
            }
            assertNull(service.poll());
            for (String name : List.of("c", "a", "b")) {
              events.note(name);
              assertEquals(name, service.take().get());
            }
          }
        });
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void shutdownFinishesTheTasksAndShutdownNowDoesNot() throws Exception {
    run(
        pool -> {
          try (Events events = new Events()) {
            List<Future<Integer>> running = events.occupy(pool);
            Future<Integer> queued = pool.submit(() -> 1);
            assertFalse(pool.isShutdown());
            pool.shutdown();
            assertThrows(RejectedExecutionException.class, () -> pool.submit(() -> 2));
            assertFalse(pool.awaitTermination(1, MILLISECONDS));
            assertTrue(pool.isShutdown() && !pool.isTerminated() && !queued.isDone());

            assertEquals(List.of(queued), pool.shutdownNow());
            assertTrue(pool.awaitTermination(20, SECONDS) && pool.isTerminated());
            running.forEach(task -> assertInstanceOf(InterruptedException.class, causeOf(task)));
          }
        });
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void runWaitsForItsTasksAndThenRefusesMore() throws Exception {
    List<MpiExecutor> pools = new ArrayList<>();
    List<Future<Integer>> futures = new ArrayList<>();
    run(
        pool -> {
          pools.add(pool);
          range(0, 100).forEach(i -> futures.add(pool.submit(() -> i)));
        });
    for (int i = 0; i < futures.size(); i++) {
      assertEquals(i, futures.get(i).get(0, SECONDS));
    }
    for (MpiExecutor pool : pools) {
      assertTrue(pool.isTerminated());
      assertThrows(RejectedExecutionException.class, () -> pool.map(List.of(1), i -> i));
      assertEquals(List.of(), pool.shutdownNow());
    }
    Set<Thread> threads = Thread.getAllStackTraces().keySet();
    assertFalse(threads.stream().anyMatch(it -> it.getName().matches("mpi4j-pool-(w|col).*")));
  }
}
