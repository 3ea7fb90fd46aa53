package mpi4j.safety;

import static mpi4j.safety.Calls.SELF;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi4j.support.Job;
import mpi4j.support.Library;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What passes a limit of the library or of a setting is refused in plain words. */
class LimitsTest {
  @Test
  void ofRequestsAndOfCommunicators() {
    Job.Result result = Job.of(Greedy.class).ranks(1).checkJni(false).run().assertSuccess();
    if (!Suite.isOpenMpi()) {
      assertTrue(result.stdout().contains("wait for some before starting"), result::toString);
    }
    if (!Suite.isOpenMpi() && !Library.isOneOf(Library.INTEL)) {
      assertTrue(result.stdout().contains("on those that are no longer needed"), result::toString);
    }
    assertTrue(result.stdout().contains("went on"), result::toString);
  }

  @ParameterizedTest
  @CsvSource({
    "MPI4J_MIXED_JOB,perhaps",
    "MPI4J_STANDSTILL_SECONDS,-1",
    "MPI4J_DEADLOCK,ignore",
    "MPI4J_LISTEN,eth0",
    "MPI4J_LOG,debgu"
  })
  void aBadVariableIsRefusedByName(String name, String value) {
    Job.Result result = Job.of(Greedy.class).environment(name, value).run();
    assertNotEquals(0, result.status(), result::toString);
    assertTrue(result.stderr().contains(name + " is \"" + value + "\""), result::toString);
  }

  static final class Greedy {
    public static void main(String[] args) {
      Calls.init();
      takeRequests(0);
      takeRequests(MPI.ANY_SOURCE);
      takeCommunicators();
      System.out.println("went on");
      Calls.finish();
    }

    private static void takeRequests(int source) {
      List<Request> requests = new ArrayList<>();
      int[][] got = new int[300_000][1];
      try {
        for (int[] room : got) {
          requests.add(Calls.irecv(SELF, room, 1, MPI.INT, source, 0));
        }
      } catch (MPIException e) {
        System.out.println(e.getMessage());
      }
      assertTrue(requests.size() > 100_000);
      for (int i = 0; i < requests.size(); i++) {
        Calls.send(SELF, new int[] {i}, 1, MPI.INT, 0, 0);
      }
      Calls.awaitAll(requests.toArray(new Request[0]));
      assertArrayEquals(
          IntStream.range(0, requests.size()).toArray(),
          IntStream.range(0, requests.size()).map(i -> got[i][0]).toArray());
    }

    private static void takeCommunicators() {
      List<Intracomm> made = new ArrayList<>();
      try {
        while (made.size() < 3000) {
          made.add(Calls.split(SELF, 0));
        }
      } catch (MPIException e) {
        System.out.println(e.getMessage());
      }
      made.forEach(Calls::free);
      assertEquals(1, Calls.size(Calls.split(SELF, 0)));
    }
  }
}
