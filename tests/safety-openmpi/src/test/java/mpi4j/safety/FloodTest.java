package mpi4j.safety;

import static mpi4j.safety.Calls.WORLD;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;
import mpi4j.support.Job;
import org.junit.jupiter.api.Test;

/** More one-sided operations and duplications than MPICH has room for at once. */
class FloodTest {
  private static final int OPERATIONS = 300_000;

  @Test
  void doNotEndTheJob() {
    Job.Result result = Job.of(Flood.class).ranks(2).checkJni(false).run().assertSuccess();
    assertEquals(List.of("0", "" + 2 * OPERATIONS), result.sortedLines(), result::toString);
  }

  static final class Flood {
    public static void main(String[] args) {
      Calls.init();
      IntBuffer sum = MPI.newIntBuffer(1);
      try (Win window = new Win(sum, 1, 1, MPI.INFO_NULL, WORLD)) {
        window.fence(0);
        accumulate(window);
        window.fence(MPI.MODE_NOSUCCEED);
        window.lockAll(0);
        accumulate(window);
        window.unlockAll();
      }
      duplicate();
      System.out.println(sum.get(0));
      Calls.finish();
    }

    private static void accumulate(Win window) {
      IntBuffer one = MPI.newIntBuffer(1).put(0, 1);
      for (int i = 0; Calls.rank() == 0 && i < OPERATIONS; i++) {
        window.accumulate(one, 1, MPI.INT, 1, 0, 1, MPI.INT, MPI.SUM);
      }
    }

    private static void duplicate() {
      List<Comm> made = new ArrayList<>();
      try {
        while (made.size() < 2100) {
          made.add(WORLD.iDup());
          made.get(made.size() - 1).getRequest().waitFor();
        }
      } catch (MPIException e) {
        assertTrue(e.getMessage().contains("call free on those"), e::getMessage);
      }
    }
  }
}
