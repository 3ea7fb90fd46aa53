package bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import mpi.MPI;
import mpi4j.pool.MpiExecutor;

/** Prints the tasks a second of a pool, as {@code python/pool.py} does for mpi4py. */
public final class PoolRank {
  private static final long WARM_UP_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final int SAMPLES = 7;
  private static final int MIB = 1 << 20;

  private PoolRank() {}

  public static void main(String[] args) {
    MPI.Init(args);
    MpiExecutor.run(
        MPI.COMM_WORLD,
        pool -> {
          measure("MAP", 1000, inputs -> pool.map(inputs, i -> i));
          measure("SUBMIT", 1000, inputs -> submitAll(pool, inputs));
          measure(
              "ONE_BY_ONE",
              200,
              inputs -> inputs.stream().map(i -> pool.supply(() -> i).join()).toList());
          measure("LARGE_RESULTS", 32, inputs -> pool.map(inputs, PoolRank::doubles));
        });
    MPI.Finalize();
  }

  private static List<Integer> submitAll(MpiExecutor pool, List<Integer> inputs) {
    List<CompletableFuture<Integer>> futures = new ArrayList<>();
    inputs.forEach(i -> futures.add(pool.supply(() -> i)));
    return futures.stream().map(CompletableFuture::join).toList();
  }

  private static double[] doubles(int number) {
    double[] result = new double[MIB / Double.BYTES];
    Arrays.fill(result, number);
    return result;
  }

  private static void measure(String name, int tasks, Function<List<Integer>, List<?>> work) {
    List<Integer> inputs = IntStream.range(0, tasks).boxed().toList();
    for (long start = System.nanoTime(); System.nanoTime() - start < WARM_UP_NANOS; ) {
      rate(inputs, work);
    }
    double[] rates = new double[SAMPLES];
    Arrays.setAll(rates, any -> rate(inputs, work));
    Arrays.sort(rates);
    System.out.println("rate\t" + name + "\t" + rates[SAMPLES / 2]);
  }

  private static double rate(List<Integer> inputs, Function<List<Integer>, List<?>> work) {
    long start = System.nanoTime();
    List<?> results = work.apply(inputs);
    double seconds = (System.nanoTime() - start) / 1e9;
    if (results.size() != inputs.size()) {
      throw new IllegalStateException(results.size() + " results of " + inputs.size() + " tasks");
    }
    return inputs.size() / seconds;
  }
}
