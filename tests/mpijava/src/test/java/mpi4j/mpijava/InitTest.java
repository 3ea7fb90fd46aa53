package mpi4j.mpijava;

import static org.junit.jupiter.api.Assertions.*;

import java.util.List;
import mpi.MPI;
import mpi4j.junit.MpiTest;
import mpi4j.support.Job;
import org.junit.jupiter.api.Test;

/** The arguments that Init returns, and the thread level that it asks for. */
class InitTest {
  /** Prints its thread level and a sum over the ranks. */
  static final class Level {
    public static void main(String[] args) {
      MPI.initThread(MPI.THREAD_MULTIPLE, 0, args);
      int[] sum = {1};
      MPI.COMM_WORLD.Allreduce(sum, 0, sum, 0, 1, MPI.INT, MPI.SUM);
      System.out.println("level " + MPI.queryThread() + ", sum " + sum[0]);
      MPI.Finalize();
    }
  }

  private static String own(String words) {
    return String.join(" ", MPI.Init(words.split(" ")));
  }

  @MpiTest(ranks = 1)
  void initStripsExactlyZeroZeroNativeAndOnlyInFront() {
    assertEquals("", own("0 0 native"));
    assertEquals("0 0 native x", own("0 0 native 0 0 native x"));
    for (String kept : List.of("0 0", "1 0 native", "0 4 native", "0 0 Native", "x 0 0 native")) {
      assertEquals(kept, own(kept));
    }
  }

  @Test
  void thePropertyLowersTheThreadLevel() {
    Job job = Job.of(Level.class).jvmOptions("-Dmpi4j.threadLevel=funneled").ranks(2);
    assertEquals(
        List.of("level 2, sum 2", "level 2, sum 2"), job.run().assertSuccess().sortedLines());
  }
}
