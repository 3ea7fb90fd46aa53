package bench;

import java.util.Arrays;

/**
 * Times Java's loop in turn with C's, on both ranks. Timings on a shared machine swing widely, and
 * the differences and ratios of neighbouring samples do not.
 */
final class Stopwatch {
  private static final double SAMPLE_NANOS = 1e6;

  /** The fewest turns: one for each rank as the root. */
  private static final int PAIR = 2;

  private final World world;
  private final int rounds;

  Stopwatch(World world, int rounds) {
    this.world = world;
    this.rounds = rounds;
  }

  Figure compare(Loop java, Loop c, int units) {
    int turns = Math.min(turnsInSample(java), turnsInSample(c));
    double[] cTimes = new double[rounds];
    double[] javaTimes = new double[rounds];
    double[] differences = new double[rounds];
    double[] ratios = new double[rounds];
    for (int round = 0; round < rounds; round++) {
      cTimes[round] = time(c, turns) / units;
      javaTimes[round] = time(java, turns) / units;
      differences[round] = javaTimes[round] - cTimes[round];
      ratios[round] = javaTimes[round] / cTimes[round];
    }
    return new Figure(
        median(cTimes),
        median(javaTimes),
        median(differences),
        median(ratios),
        (quantile(ratios, 0.75) - quantile(ratios, 0.25)) / 2);
  }

  /** Runs a loop for a sample or two, and returns the turns that fill one. Both ranks agree. */
  int turnsInSample(Loop loop) {
    int turns = PAIR;
    double nanos = world.max(time(loop, turns));
    while (turns * nanos < SAMPLE_NANOS / 4) {
      turns *= 4;
      nanos = world.max(time(loop, turns));
    }
    // One interruption would shorten every sample, so the better of two times counts.
    nanos = Math.min(nanos, world.max(time(loop, turns)));
    return PAIR * (int) Math.max(1, SAMPLE_NANOS / nanos / PAIR);
  }

  /** Returns the nanoseconds of a turn. Two turns first fill the caches and align the ranks. */
  private double time(Loop loop, int turns) {
    world.max(0);
    loop.run(PAIR);
    long start = System.nanoTime();
    loop.run(turns);
    return (double) (System.nanoTime() - start) / turns;
  }

  static double median(double[] values) {
    return quantile(values, 0.5);
  }

  private static double quantile(double[] values, double share) {
    double[] sorted = values.clone();
    Arrays.sort(sorted);
    return sorted[(int) (share * sorted.length)];
  }
}
