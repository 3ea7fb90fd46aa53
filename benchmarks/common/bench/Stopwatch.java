package bench;

import java.util.Arrays;

/**
 * Times a loop in turn with its baseline, on both ranks. Timings on a shared machine swing widely,
 * and ratios of neighbouring samples do not.
 */
final class Stopwatch {
  private static final double SAMPLE_NANOS = 2e6;
  private static final int ROUNDS = 15;

  /** Runs so many iterations. */
  interface Loop {
    void run(int iterations);
  }

  private final Calls calls;
  private final int rank;

  Stopwatch(Calls calls, int rank) {
    this.calls = calls;
    this.rank = rank;
  }

  /** Prints the quartiles of the ratio, and the median nanoseconds of a turn of both loops. */
  void compare(String row, Loop measured, Loop baseline) {
    time(measured, 1);
    time(baseline, 1);
    int iterations =
        agree(SAMPLE_NANOS / time(baseline, agree(SAMPLE_NANOS / 4 / time(baseline, 1))));
    double[] ours = new double[ROUNDS];
    double[] theirs = new double[ROUNDS];
    double[] ratios = new double[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      theirs[round] = time(baseline, iterations);
      ours[round] = time(measured, iterations);
      ratios[round] = ours[round] / theirs[round];
    }
    Arrays.sort(ours);
    Arrays.sort(theirs);
    Arrays.sort(ratios);
    print(
        row,
        ratios[ROUNDS / 4],
        ratios[ROUNDS / 2],
        ratios[3 * ROUNDS / 4],
        ours[ROUNDS / 2] / 2,
        theirs[ROUNDS / 2] / 2);
  }

  /** Runs a loop until the compiler, which shares the rank's core, has had time for it. */
  void warm(Loop loop, double nanos) {
    for (long start = System.nanoTime(); agree(System.nanoTime() - start) < nanos; ) {
      loop.run(200);
    }
  }

  void print(String row, double... figures) {
    if (rank == 0) {
      System.out.println(
          "row\t" + row + "\t" + Arrays.toString(figures).replaceAll("[\\[\\],]", ""));
    }
  }

  /** Returns the nanoseconds of an iteration. One before the clock starts fills the caches. */
  private double time(Loop loop, int iterations) {
    if (iterations > 1) {
      loop.run(1);
    }
    calls.barrier();
    long start = System.nanoTime();
    loop.run(iterations);
    return (double) (System.nanoTime() - start) / iterations;
  }

  /** Returns rank 0's number, at least 1. */
  private int agree(double number) {
    double[] shared = {number};
    calls.bcast(shared, 1, 0);
    return (int) Math.max(1, shared[0]);
  }
}
