package mpi4j.mpijava;

import static mpi4j.mpijava.World.WORLD;
import static mpi4j.mpijava.World.assertRefused;
import static mpi4j.mpijava.World.dataOf;
import static mpi4j.mpijava.World.next;
import static mpi4j.mpijava.World.previous;
import static mpi4j.mpijava.World.rank;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import mpi.MPI;
import mpi.Request;
import mpi.Status;
import mpi4j.junit.MpiTest;
import mpi4j.support.Library;

/** What programs for MPJ Express do, although MPI does not promise that it works. */
class LegacyHabitsTest {
  @MpiTest(ranks = {2, 3})
  void allRanksSendUpTo128KiBBeforeTheyReceive() {
    for (int length : new int[] {65, 1024, 2100, 32 << 10}) {
      int[] sent = dataOf(rank(), length);
      for (int round = 0; round < 5; round++) {
        WORLD.Send(sent, 0, length, MPI.INT, next(), 0);
        WORLD.Rsend(sent, 0, length, MPI.INT, next(), 0);
        WORLD.Isend(sent, 0, length, MPI.INT, next(), 0).Wait();
      }
      for (int message = 0; message < 15; message++) {
        int[] got = new int[length];
        WORLD.Recv(got, 0, length, MPI.INT, previous(), 0);
        assertArrayEquals(dataOf(previous(), length), got);
      }
    }
  }

  /** Their message is padded beyond 128 KiB. */
  @MpiTest(ranks = 2)
  void alsoAsManySmallObjects() {
    Object[] sent = IntStream.range(0, 5000).boxed().toArray();
    Object[] got = new Object[sent.length];
    WORLD.Send(sent, 0, sent.length, MPI.OBJECT, next(), 0);
    WORLD.Recv(got, 0, got.length, MPI.OBJECT, previous(), 0);
    assertArrayEquals(sent, got);
  }

  @MpiTest(ranks = 2)
  void farAheadOfItsReceiverAnIsendStaysUnfinishedAndASendStillReturns() {
    assumeFalse(Library.isOneOf(Library.INTEL), "it takes long messages in before their receives");
    byte[] data = new byte[128 << 10];
    Request[] sends = new Request[1100];
    for (int i = 0; i < sends.length; i++) {
      sends[i] = WORLD.Isend(data, 0, data.length, MPI.BYTE, next(), 0);
    }
    WORLD.Send(data, 0, data.length, MPI.BYTE, next(), 0);
    assertNotNull(sends[1000].Test());
    assertNull(sends[sends.length - 1].Test());
    WORLD.Barrier();
    for (int i = 0; i <= sends.length; i++) {
      assertEquals(data.length, WORLD.Recv(data, 0, data.length, MPI.BYTE, previous(), 0).count);
    }
    Request.Waitall(sends);
  }

  @MpiTest(ranks = 2)
  void theCountOfAProbeIsRightForDoublesAndObjects() {
    for (int count : new int[] {1, 2, 5, 8, 1000, 40_000, 68_000}) {
      Request doubles = WORLD.Isend(new double[count], 0, count, MPI.DOUBLE, next(), 0);
      Request objects = WORLD.Isend(new String[count], 0, count, MPI.OBJECT, next(), 1);
      for (int tag = 0; tag < 2; tag++) {
        Status probe = WORLD.Probe(previous(), tag);
        assertEquals(List.of(count, count), List.of(probe.count, probe.numEls));
        Object room = tag == 0 ? new double[count] : new String[count];
        WORLD.Recv(room, 0, count, tag == 0 ? MPI.DOUBLE : MPI.OBJECT, previous(), tag);
      }
      Request.Waitall(new Request[] {doubles, objects});
    }
  }

  @MpiTest(ranks = 2)
  void elsewhereTheErrorNamesGetCountOrTheReceiveCorrectsIt() {
    WORLD.Send(new int[10], 0, 10, MPI.INT, next(), 0);
    WORLD.Send(new int[10], 0, 10, MPI.INT, next(), 0);
    int count = WORLD.Probe(previous(), 0).count;
    assertRefused("Get_count", () -> WORLD.Recv(new int[count], 0, count, MPI.INT, previous(), 0));
    Status probe = WORLD.Probe(previous(), 0);
    WORLD.Recv(new int[99], 0, 99, MPI.INT, previous(), 0);
    assertEquals(10, probe.count);
  }

  @MpiTest(ranks = 2)
  void manyObjectReceivesArePostedInLittleAddressSpace() throws IOException {
    Request[] receives = new Request[200];
    Object[] got = new Object[receives.length];
    long[] growth = new long[receives.length];
    for (int i = 0; i < receives.length; i++) {
      long before = addressSpaceKiB();
      receives[i] = WORLD.Irecv(got, i, 1, MPI.OBJECT, MPI.ANY_SOURCE, MPI.ANY_TAG);
      growth[i] = addressSpaceKiB() - before;
    }
    // Now and then the C library reserves 64 or 128 MiB for one of the JVM's threads.
    long kibibytes = LongStream.of(growth).sorted().limit(growth.length - 4).sum();
    assertTrue(kibibytes < 300L * receives.length, () -> Arrays.toString(growth));
    WORLD.Barrier();
    for (int i = 0; i < receives.length; i++) {
      WORLD.Send(new Object[] {dataOf(rank(), lengthOf(i))}, 0, 1, MPI.OBJECT, next(), i);
    }
    WORLD.Barrier();
    for (int i = receives.length - 1; i >= 0; i--) {
      Status status = receives[i].Wait();
      assertEquals(List.of(i, 1), List.of(status.tag, status.Get_count(MPI.OBJECT)));
      assertArrayEquals(dataOf(previous(), lengthOf(i)), (int[]) got[i]);
    }
  }

  /** Short and long ones alternate, around the length from which they travel apart. */
  private static int lengthOf(int message) {
    return message % 2 == 0 ? message : (32 << 10) - 100 + message;
  }

  private static long addressSpaceKiB() throws IOException {
    List<String> status = Files.readAllLines(Path.of("/proc/self/status"));
    String line = status.stream().filter(it -> it.startsWith("VmSize")).findAny().orElseThrow();
    return Long.parseLong(line.replaceAll("\\D", ""));
  }
}
