package samples;

import static org.junit.jupiter.api.Assertions.assertEquals;

import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.Timeout;

/** Passes under a debugger, however long that stops a rank in {@link #share}. */
class Debugged {
  @MpiTest(ranks = 1)
  void isAlone() {
    assertEquals(1, Talk.sum(1));
  }

  @Timeout(1)
  @MpiTest(
      ranks = {2, 3},
      timeoutSeconds = 1)
  void sums() {
    assertEquals(Talk.size() * (Talk.size() - 1) / 2, Talk.sum(share(Talk.rank())));
  }

  private static int share(int rank) {
    return rank;
  }
}
