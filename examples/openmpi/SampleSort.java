import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import mpi.MPI;
import mpi4j.typed.TypedComm;

/**
 * Sorts numbers that are spread over the ranks, so that each rank ends with one range of them.
 *
 * <p>Run it with {@code mpi4j run -n 4 SampleSort.java}.
 */
public class SampleSort {
  static final int KEYS_A_RANK = 250_000;
  static final int SAMPLES_A_RANK = 64;

  public static void main(String[] args) {
    MPI.Init(args);
    TypedComm world = TypedComm.of(MPI.COMM_WORLD);
    // Most keys are small, so ranges of equal width would give rank 0 nearly all.
    double[] keys = new Random(world.rank()).doubles(KEYS_A_RANK).map(x -> x * x * x).toArray();

    double[] sorted = sort(world, keys);

    check(world, keys, sorted);
    MPI.Finalize();
  }

  static double[] sort(TypedComm world, double[] keys) {
    double[] samples = world.concat(quantiles(keys, SAMPLES_A_RANK));
    double[] splitters = quantiles(samples, world.size());
    double[] mine = world.exchange(keys, key -> range(splitters, key));
    Arrays.sort(mine);
    return mine;
  }

  /** Returns the numbers that cut others into so many equal parts. */
  static double[] quantiles(double[] numbers, int parts) {
    double[] sorted = Arrays.stream(numbers).sorted().toArray();
    return IntStream.range(1, parts).mapToDouble(i -> sorted[i * sorted.length / parts]).toArray();
  }

  static int range(double[] splitters, double key) {
    int found = Arrays.binarySearch(splitters, key);
    return found >= 0 ? found : -found - 1;
  }

  /** Compares this rank's range with the same part of all keys, sorted in one place. */
  static void check(TypedComm world, double[] keys, double[] sorted) {
    double[] all = world.concat(keys);
    Arrays.sort(all);
    int first = (int) world.prefixSum(sorted.length);
    boolean agrees = Arrays.equals(sorted, Arrays.copyOfRange(all, first, first + sorted.length));
    if (!world.all(agrees) || world.sum(sorted.length) != all.length) {
      throw new IllegalStateException("the keys are not sorted");
    }
    int most = world.max(sorted.length);
    if (world.rank() == 0) {
      System.out.println(
          "The order is correct: " + all.length + " keys, at most " + most + " a rank");
    }
  }
}
