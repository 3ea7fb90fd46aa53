package bench;

import java.util.Arrays;
import java.util.function.Function;

/** What a few turns of a loop leave behind. From the same start, Java's must equal C's. */
record Outcome(int[] received, long answers) {
  private static final int TURNS = 4;

  static Outcome of(World world, int rank, Operands operands, Function<Operands, Loop> open) {
    int[] before = operands.reset(rank).recv().values();
    Loop loop = open.apply(operands);
    loop.run(TURNS);
    long answers = loop.close();
    int[] after = operands.recv().values();
    Row row = operands.of().row();
    Arrays.setAll(after, index -> row.isPadding.test(index) ? before[index] : after[index]);
    boolean changed = answers != 0 || !Arrays.equals(before, after);
    if (row.hasResult && world.max(changed ? 1 : 0) == 0) {
      throw new AssertionError(operands.of() + " leaves nothing that could be checked");
    }
    return new Outcome(after, answers);
  }

  void check(Case of, Outcome c) {
    int at = Arrays.mismatch(received, c.received);
    if (at >= 0) {
      throw new AssertionError(
          of + ": element " + at + " is " + received[at] + ", but in C " + c.received[at]);
    }
    if (answers != c.answers) {
      throw new AssertionError(of + ": the answers sum to " + answers + ", but in C " + c.answers);
    }
  }

  /** Returns a number by which the driver checks a job that has no C against one that has. */
  long digest() {
    return 31 * answers + Arrays.hashCode(received);
  }
}
