package samples;

import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;

/** Prints what an empty test costs after the first, from the start of one to that of the next. */
class Cost {
  private static final int TESTS = 100;
  private static long start;

  @RepeatedTest(TESTS + 1)
  @MpiTest
  void isEmpty(RepetitionInfo repetition) {
    if (repetition.getCurrentRepetition() == 1) {
      start = System.nanoTime();
    } else if (repetition.getCurrentRepetition() == TESTS + 1) {
      System.out.printf("%.1f ms for each test%n", (System.nanoTime() - start) / 1e6 / TESTS);
    }
  }
}
