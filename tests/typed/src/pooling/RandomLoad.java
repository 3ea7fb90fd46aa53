package pooling;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static pooling.Pools.range;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import mpi.MPI;
import mpi4j.pool.MpiExecutor;

/** Threads that submit, map and cancel tasks of all lengths and sizes at the same time. */
final class RandomLoad {
  private static final int THREADS = 3;
  private static final int ROUNDS = 6;
  private static final int TASKS = 100;

  /** It fails if an interrupt reaches it that was for another. */
  private record Work(int number, int millis, int length) {
    static Work of(int number, Random random) {
      int millis = random.nextInt(60) == 0 ? random.nextInt(35) : 0;
      return new Work(number, millis, random.nextInt(20) == 0 ? random.nextInt(100_000) : 1);
    }

    int[] perform(int[] ballast) throws InterruptedException {
      return perform();
    }

    int[] perform() throws InterruptedException {
      Thread.sleep(millis);
      return result();
    }

    int[] result() {
      int[] result = new int[length];
      Arrays.fill(result, number);
      return result;
    }
  }

  private RandomLoad() {}

  static void run(long seed) throws Exception {
    Pools.run(
        MpiExecutor.on(MPI.COMM_WORLD).threads(1 + Pools.rank() % 3).rootWorks(seed % 2 == 0),
        pool -> {
          List<Callable<Integer>> loads = new ArrayList<>();
          range(0, THREADS).forEach(i -> loads.add(() -> load(pool, new Random(31 * seed + i))));
          ExecutorService threads = Executors.newFixedThreadPool(THREADS);
          try {
            for (Future<Integer> rounds : threads.invokeAll(loads)) {
              assertEquals(ROUNDS, rounds.get());
            }
          } finally {
            threads.shutdown();
          }
        });
  }

  private static int load(MpiExecutor pool, Random random) throws Exception {
    int round = 0;
    for (; round < ROUNDS; round++) {
      List<Work> all = range(0, TASKS).stream().map(i -> Work.of(i, random)).toList();
      List<Future<int[]>> futures = new ArrayList<>();
      for (Work work : all) {
        // Long messages in both directions wait for their receivers.
        int[] ballast = new int[random.nextInt(10) == 0 ? 50_000 : 0];
        MpiExecutor.Task<int[]> task = () -> work.perform(ballast);
        futures.add(round % 2 == 0 ? pool.submit(task) : pool.supply(task));
      }
      for (int i = 0; i < TASKS; i++) {
        Future<int[]> future = futures.get(i);
        if (!(random.nextInt(4) == 0 && future.cancel(true))) {
          assertArrayEquals(all.get(i).result(), future.get());
        }
      }
      List<int[]> results = pool.map(all, work -> work.perform());
      range(0, TASKS).forEach(i -> assertArrayEquals(all.get(i).result(), results.get(i)));
    }
    return round;
  }
}
