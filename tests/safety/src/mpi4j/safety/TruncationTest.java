package mpi4j.safety;

import static mpi4j.safety.Calls.WORLD;
import static mpi4j.safety.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Arrays;
import java.util.List;
import mpi.MPI;
import mpi4j.internal.Environment;
import mpi4j.junit.MpiTest;
import mpi4j.safety.Guarded.Element;
import mpi4j.safety.Guarded.Form;
import mpi4j.support.Job;
import mpi4j.support.Library;
import mpi4j.support.Suite;
import mpi4j.support.TwoHosts;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Truncation never writes past the buffer. */
class TruncationTest {
  @MpiTest
  void ofMessagesIntoCopiedArrays() {
    Truncations.ofMessages();
  }

  @MpiTest
  void ofAShortMessageToSelfIsReportedAtEveryLength() {
    byte[] sent = new byte[1100];
    Arrays.fill(sent, (byte) 7);
    for (int length = 1; length <= sent.length; length++) {
      Side message = new Side(sent, length, MPI.BYTE);
      Side tight = new Side(new byte[length], length - 1, MPI.BYTE);
      refused("truncated", () -> Calls.sendrecv(Calls.SELF, message, tight, 0, 0));
      byte[] got = new byte[length];
      Calls.sendrecv(Calls.SELF, message, new Side(got, length, MPI.BYTE), 0, 0);
      assertArrayEquals(Arrays.copyOf(sent, length), got);
    }
  }

  @MpiTest
  void ofAMessageToSelfByOneItemOrByte() {
    Truncations.byOneItemOrByteToSelf();
  }

  @MpiTest
  void inCollectivesIntoCopiedArrays() {
    Truncations.inCollectives();
  }

  /** Finalize fails the job if it has made reductions whose counts differ. */
  private static Job.Result runToItsEnd(Job job) {
    Job.Result result = job.checkJni(false).run();
    if (!result.stdout().contains(Truncations.HAS_REDUCED)) {
      return result.assertSuccess();
    }
    assertEquals(1, result.status(), result::toString);
    assertTrue(result.stderr().contains("They differ in the count of"), result::toString);
    return result;
  }

  @Test
  void intoPinnedArraysOverSharedMemory() {
    Job.Result result = runToItsEnd(Job.of(Truncations.class).ranks(2));
    assertEquals(2, result.stdout().lines().filter(line -> line.startsWith("intact")).count());
  }

  @Test
  @Tag("stress")
  void overLibfabric() {
    assumeTrue(Library.isOneOf(Library.OPEN_MPI_5), "others may hang or end the job on its tcp");
    String provider = "tcp;ofi_rxm";
    Job job = Job.of(Messages.class).ranks(2).checkJni(false).timeoutSeconds(20);
    job.environment("OMPI_MCA_pml", "cm").environment("OMPI_MCA_mtl", "ofi");
    job.environment("OMPI_MCA_mtl_ofi_provider_include", provider);
    Job.Result result = job.environment("FI_PROVIDER", provider).run().assertSuccess();
    assertEquals(List.of("libfabric over TCP", "libfabric over TCP"), result.sortedLines());
  }

  static final class Messages {
    public static void main(String[] args) {
      Calls.init();
      Truncations.ofMessages();
      System.out.println(Environment.transport());
      Calls.finish();
    }
  }

  @Test
  void overTcpAcrossTwoHosts() {
    try (TwoHosts hosts = TwoHosts.create()) {
      Job.Result result = runToItsEnd(hosts.spread(Job.of(Truncations.class), 1));
      List<String> lines = result.sortedLines();
      assertTrue(lines.containsAll(List.of("intact on alpha", "intact on beta")), result::toString);
      assertTrue(hosts.bytesCarried() > 10_000_000, "the messages crossed the cable");
    }
  }

  @Test
  void aLateMessageOfATruncatedCollectiveIsNotWrittenAfterTheCall() {
    Job.Result result = Job.of(LateMessage.class).ranks(4).checkJni(false).run();
    assertTrue(result.stdout().contains("nothing came late"), result::toString);
    if (Suite.launcher().isOpenMpi()) {
      assertNotEquals(0, result.status(), result::toString);
      assertTrue(result.stderr().contains("the job can only end"), result::toString);
    } else {
      result.assertSuccess();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"bcast", "reduce", "alltoall"})
  void aTruncatedCollectiveThatNobodyCatchesEndsTheJobAndIsNamed(String collective) {
    Job.Result result = Job.of(Uncaught.class, collective).ranks(2).run();
    assertNotEquals(0, result.status(), result::toString);
    // Where MPICH 5 aborts by itself, its launcher may drop the message.
    boolean dropped = !Suite.isOpenMpi() && (result.stdout() + result.stderr()).isBlank();
    String named = "(?is).*(MPI_%s.*failed|%<s: a block of 1200000 bytes).*".formatted(collective);
    assertTrue(dropped || result.stderr().matches(named), result::toString);
  }

  static final class Uncaught {
    public static void main(String[] args) {
      Calls.init();
      int count = Calls.rank() == 0 ? 200_000 : 300_000;
      Side from = new Side(new int[2 * count], count, MPI.INT);
      Side to = new Side(new int[2 * count], count, MPI.INT);
      switch (args[0]) {
        case "bcast" -> Calls.bcast(WORLD, to, 1);
        case "reduce" -> Calls.reduce(WORLD, from.buffer(), to, MPI.SUM, 0);
        default -> Calls.alltoall(WORLD, from, to);
      }
      Calls.finish();
    }
  }

  /** Rank 1 sends rank 0 too much, and rank 2 comes when rank 0 may have left the collective. */
  static final class LateMessage {
    public static void main(String[] args) throws InterruptedException {
      Calls.init();
      int rank = Calls.rank();
      int[] starts = {0, 6, 12, 18};
      Guarded target = Guarded.target(Form.DIRECT, Element.INT, 24);
      Blocks from =
          new Blocks(new int[24], new int[] {rank == 1 ? 6 : 5, 5, 5, 5}, starts, MPI.INT);
      Blocks to = new Blocks(target.argument(), new int[] {5, 5, 5, 5}, starts, MPI.INT);
      Calls.barrier(WORLD);
      Thread.sleep(rank == 2 ? 200 : rank == 1 ? 50 : 0);
      if (rank != 0) {
        Calls.alltoallv(WORLD, from, to);
      } else {
        refused("counts", () -> Calls.alltoallv(WORLD, from, to));
        double atReturn = target.get(starts[2]);
        Thread.sleep(300);
        try {
          Calls.hasMessage(WORLD);
          Calls.hasMessage(WORLD);
        } finally {
          assertEquals(atReturn, target.get(starts[2]));
          System.out.println("nothing came late");
        }
      }
      Calls.finish();
    }
  }
}
