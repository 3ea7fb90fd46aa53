package pooling;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static pooling.Pools.range;
import static pooling.Pools.rank;
import static pooling.Pools.run;
import static pooling.Pools.workers;
import static pooling.Pools.world;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import mpi.MPI;
import mpi4j.junit.MpiTest;
import mpi4j.pool.MpiExecutor;
import pooling.Pools.Events;

/** What a pool takes as a task, and what it returns. */
class PoolTasksTest {
  /** It is not serializable, but plain. */
  record Setting(double rate, int steps) {
    double score() {
      return rate * steps;
    }
  }

  record Doubler(int value) implements Callable<Integer>, Serializable {
    @Override
    public Integer call() {
      return 2 * value;
    }
  }

  private static final int[] REUSED = new int[1];

  @MpiTest(ranks = {1, 2, 3, 4})
  void lambdasAndMethodReferencesNeedNoCast() throws Exception {
    List<Setting> settings = range(0, 50).stream().map(i -> new Setting(0.5, i)).toList();
    Setting best = settings.get(49);
    MpiExecutor.run(
        MPI.COMM_WORLD,
        pool -> {
          List<Double> scores = pool.map(settings, Setting::score);
          CompletableFuture<Double> one = pool.supply(() -> best.score());
          assertEquals(settings.stream().map(Setting::score).toList(), scores);
          assertEquals(24.5, one.get());
          assertEquals(best, pool.submit(() -> best).get());
          assertEquals(4, pool.submit("four"::length).get());
          assertEquals(42, pool.submit(new Doubler(21)).get());
          assertNull(pool.submit(() -> Thread.yield()).get());
          assertEquals("kept", pool.submit(() -> Thread.yield(), "kept").get());
          assertEquals(List.of("1"), pool.map(List.of(1), String::valueOf));
          assertNull(pool.submit(Thread::yield).get());
          assertEquals(List.of(), pool.map(List.<String>of(), String::length));
          assertEquals(Arrays.asList(null, "a"), pool.map(Arrays.asList(null, "a"), x -> x));
        });
    assertEquals(world().size(), world().sum(1));
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void theJdksOwnSignaturesTakeOrdinaryLambdasToo() throws Exception {
    run(
        pool -> {
          ExecutorService service = pool;
          long big = 1L << 40;
          String word = "word";
          assertEquals(big + 4, service.submit(() -> big + word.length()).get());
          assertEquals(4, service.submit(word::length).get());
          Callable<List<String>> constructor = ArrayList::new;
          assertEquals(List.of(), service.submit(constructor).get());
          Runnable ignoresResult = word::length;
          assertNull(service.submit(ignoresResult).get());
          List<Future<Integer>> all = service.invokeAll(List.of(() -> 1, Pools::rank));
          assertEquals(1, all.get(0).get());
          assertTrue(workers().contains(all.get(1).get()));

          assertTrue(workers().contains(CompletableFuture.supplyAsync(Pools::rank, pool).get()));
          assertNull(CompletableFuture.runAsync(Thread::yield, pool).get());
          Supplier<String> supplier = () -> word + "s";
          assertEquals("words", pool.supply(supplier).get());
          Function<Integer, Integer> unboxes = Math::abs;
          Function<Integer, Long> boxes = Long::valueOf;
          Function<Integer, String> captures = n -> word.repeat(n);
          assertEquals(List.of(3), pool.map(List.of(-3), unboxes));
          assertEquals(List.of(3L), pool.map(List.of(3), boxes));
          assertEquals(List.of("wordword"), pool.map(List.of(2), captures));
        });
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void resultsKeepTheOrderOfTheInputsAndAreCopiedAtOnce() throws Exception {
    run(
        pool -> {
          List<int[]> results =
              pool.map(
                  range(0, 300),
                  i -> {
                    REUSED[0] = i;
                    return REUSED;
                  });
          assertEquals(range(0, 300), results.stream().map(it -> it[0]).toList());

          int[] changing = {0};
          List<Future<Integer>> futures = new ArrayList<>();
          for (; changing[0] < 20; changing[0]++) {
            futures.add(pool.submit(() -> changing[0]++));
          }
          for (int i = 0; i < 20; i++) {
            assertEquals(i, futures.get(i).get());
          }
        });
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void largeInputsResultsAndFunctionsArriveWhole() throws Exception {
    run(
        pool -> {
          int[] table = new int[100_000];
          Arrays.setAll(table, i -> 3 * i);
          List<int[]> inputs = range(0, 4).stream().map(i -> filled(40_000 * i, i)).toList();
          List<int[]> results = pool.map(inputs, in -> filled(in.length + 1, table[in.length / 4]));
          for (int i = 0; i < 4; i++) {
            assertArrayEquals(filled(40_000 * i + 1, 30_000 * i), results.get(i));
          }
        });
  }

  private static int[] filled(int length, int value) {
    int[] array = new int[length];
    Arrays.fill(array, value);
    return array;
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void otherThreadsAndCallbacksSubmitTasks() throws Exception {
    threadsAndCallbacks();
  }

  static void threadsAndCallbacks() throws Exception {
    AtomicInteger unawaited = new AtomicInteger();
    run(
        pool -> {
          ExecutorService threads = Executors.newFixedThreadPool(3);
          List<Callable<List<Integer>>> maps = new ArrayList<>();
          range(0, 3).forEach(k -> maps.add(() -> pool.map(range(0, 100), i -> i + k)));
          List<Future<List<Integer>>> lists = threads.invokeAll(maps);
          threads.shutdown();
          assertTrue(threads.awaitTermination(20, SECONDS));
          for (int k = 0; k < 3; k++) {
            assertEquals(range(k, 100 + k), lists.get(k).get());
          }

          try (Events events = new Events()) {
            // More callbacks wait than there are threads for them, and none runs on this one.
            List<CompletableFuture<Integer>> waiting = new ArrayList<>();
            for (int i = 0; i < 10; i++) {
              waiting.add(pool.supply(events::block).thenApply(any -> pool.supply(() -> 7).join()));
            }
            events.note("go");
            waiting.forEach(future -> assertEquals(7, future.join()));
          }

          pool.supply(() -> sleep(15) + 1)
              .thenCompose(x -> pool.supply(() -> x + 1))
              .thenAccept(unawaited::set);
        });
    assertEquals(rank() == 0 ? 17 : 0, unawaited.get());
  }

  private static int sleep(int millis) throws InterruptedException {
    Thread.sleep(millis);
    return millis;
  }
}
