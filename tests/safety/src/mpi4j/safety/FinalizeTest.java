package mpi4j.safety;

import static mpi4j.safety.Calls.WORLD;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi4j.support.Job;
import mpi4j.support.TwoHosts;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Finalize tells a send that nobody receives from one whose receiver is late. */
class FinalizeTest {
  private static final int[] DATA = IntStream.range(0, 20_000).toArray();

  /** In a mixed job only the receiver can tell, from the messages that it has by then. */
  @ParameterizedTest
  @ValueSource(strings = {"0", "1"})
  void sendsThatNobodyReceivesAreDroppedAndReported(String isMixed) {
    Job job = Job.of(Sender.class, "never").ranks(2).environment("MPI4J_MIXED_JOB", isMixed);
    Job.Result result = job.timeoutSeconds(20).run().assertSuccess();
    assertEquals(2, result.stdout().lines().filter("finalized"::equals).count());
    assertTrue(result.stderr().contains("sent but never received"), result::toString);
  }

  @Test
  void aLateReceiverGetsThemWithoutAWarning() {
    assertArrives(Job.of(Sender.class, "late").ranks(2));
  }

  @Test
  void aFreedReceiveHasItsLateMessageAfterwards() {
    assertEquals(
        List.of("0", "42"), Job.of(Freed.class).ranks(2).run().assertSuccess().sortedLines());
  }

  @Test
  void aLateReceiverGetsThemInAMixedJobOverTcp() {
    try (TwoHosts hosts = TwoHosts.create()) {
      assertArrives(
          hosts.spread(Job.of(Sender.class, "late"), 1).environment("MPI4J_MIXED_JOB", "1"));
    }
  }

  private static void assertArrives(Job job) {
    Job.Result result = job.timeoutSeconds(30).run().assertSuccess();
    assertEquals(List.of("arrived", "finalized", "finalized"), result.sortedLines());
    assertFalse(result.stderr().contains("mpi4j"), result::toString);
  }

  static final class Freed {
    public static void main(String[] args) throws InterruptedException {
      Calls.init();
      int[] got = new int[1];
      if (Calls.rank() == 0) {
        Calls.free(Calls.irecv(WORLD, got, 1, MPI.INT, 1, 0));
      } else {
        Thread.sleep(200);
        Calls.await(Calls.issend(WORLD, new int[] {42}, 1, MPI.INT, 0, 0));
      }
      Calls.finish();
      System.out.println(got[0]);
    }
  }

  static final class Sender {
    public static void main(String[] args) throws InterruptedException {
      Calls.init();
      boolean isReceived = args[0].equals("late");
      Intracomm other = Calls.split(WORLD, 0);
      if (Calls.rank() == 0) {
        Calls.isend(WORLD, DATA, DATA.length, MPI.INT, 1, 0);
        Calls.free(Calls.issend(WORLD, DATA, DATA.length, MPI.INT, 1, 1));
        Calls.bsend(other, DATA, DATA.length, MPI.INT, 1, 2);
        Calls.sendObject(other, DATA, 1, 3);
        if (!isReceived) {
          Calls.send(WORLD, DATA, DATA.length, MPI.INT, 0, 4);
        }
      }
      Calls.barrier(WORLD);
      if (Calls.rank() == 1 && isReceived) {
        Thread.sleep(1200);
        for (int tag = 0; tag < 3; tag++) {
          int[] got = new int[DATA.length];
          Calls.recv(tag < 2 ? WORLD : other, got, got.length, MPI.INT, 0, tag);
          assertArrayEquals(DATA, got);
        }
        assertArrayEquals(DATA, (int[]) Calls.recvObject(other, 0, 3));
        System.out.println("arrived");
      }
      Calls.finish();
      System.out.println("finalized");
    }
  }
}
