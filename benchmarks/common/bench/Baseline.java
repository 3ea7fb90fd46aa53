package bench;

/** The loops of {@code baseline.c} and {@code heat.c}, inside this process. */
final class Baseline {
  static {
    System.load(System.getProperty("bench.baseline"));
  }

  private Baseline() {}

  static native void run(int pattern, int count, int iterations, int set, boolean copies);

  static native double heat(int steps);
}
