package mpi4j.openmpi;

import static mpi.MPI.INT;
import static mpi4j.openmpi.Fixtures.assertFails;
import static mpi4j.openmpi.Fixtures.world;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;

import java.util.List;
import mpi.MPI;
import mpi.Request;
import mpi4j.support.Job;
import org.junit.jupiter.api.Test;

/** What {@code MPI4J_LOG} prints of the calls. */
class TraceTest {
  /** Makes calls of several kinds, of which the last fails. */
  static final class Traced {
    public static void main(String[] args) {
      MPI.Init(args);
      Request receive = world().iRecv(new int[4], 4, INT, 0, 5);
      world().send(new int[3], 3, INT, 0, 5);
      receive.waitFor();
      world().sendRecv(new int[3], 3, INT, 0, 7, new int[4], 4, INT, 0, 7);
      world().allReduce(new int[2], new int[2], 2, INT, MPI.SUM);
      assertFails(MPI.ERR_RANK, () -> world().send(new int[1], 1, INT, 9, 6));
      MPI.Finalize();
    }
  }

  @Test
  void traceShowsEachCallAndItsOutcome() {
    List<String> expected =
        List.of(
            "Nonblocking RECV of 0 items .*, and 4 from 0 with tag 5",
            "RECV gave .*",
            "Blocking SEND of 3 items to 0 with tag 5, .*",
            "SEND gave 0",
            "Blocking WAIT\\w* of 1 requests",
            "WAIT\\w* gave .*",
            "Blocking SENDRECV of 3 items to 0 with tag 7, and 4 from 0 with tag 7",
            "SENDRECV gave 12",
            "Blocking ALLREDUCE of 2 items .*",
            "ALLREDUCE gave 0",
            "Blocking SEND of 1 items to 9 with tag 6, .*",
            "SEND failed: dest 9 is outside the ranks 0 to 0");
    List<String> lines = logged("trace");
    assertLinesMatch(expected, lines, lines::toString);
  }

  @Test
  void byDefaultNoCallIsShown() {
    assertEquals(List.of(), logged(null));
  }

  private static List<String> logged(String level) {
    Job job = Job.of(Traced.class).ranks(1).environment("MPI4J_LOG", level);
    return job.run()
        .assertSuccess()
        .stderr()
        .lines()
        .filter(line -> line.startsWith("[TRACE"))
        .map(line -> line.replaceFirst(".*] rank 0: ", ""))
        .toList();
  }
}
