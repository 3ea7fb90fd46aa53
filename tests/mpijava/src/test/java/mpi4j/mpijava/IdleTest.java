package mpi4j.mpijava;

import static mpi.MPI.INT;
import static mpi4j.mpijava.World.WORLD;
import static mpi4j.mpijava.World.rank;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.function.Consumer;
import mpi4j.junit.MpiTest;

/** A rank that waits long for a message sleeps, and leaves its core to others. */
class IdleTest {
  private static final int WAIT_MILLIS = 500;

  @MpiTest(ranks = 2)
  void inAReceive() throws InterruptedException {
    assertSleeps(got -> WORLD.Recv(got, 0, 1, INT, 0, 0));
  }

  @MpiTest(ranks = 2)
  void inAProbe() throws InterruptedException {
    assertSleeps(got -> WORLD.Recv(got, 0, WORLD.Probe(0, 0).Get_count(INT), INT, 0, 0));
  }

  @MpiTest(ranks = 2)
  void inAWait() throws InterruptedException {
    assertSleeps(got -> WORLD.Irecv(got, 0, 1, INT, 0, 0).Wait());
  }

  /** A busy machine adds only to the elapsed time, so it cannot make this fail. */
  private static void assertSleeps(Consumer<int[]> receive) throws InterruptedException {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long before = System.nanoTime();
    WORLD.Barrier();
    if (rank() == 0) {
      Thread.sleep(WAIT_MILLIS);
      WORLD.Send(new int[] {42}, 0, 1, INT, 1, 0);
      return;
    }
    int[] got = new int[1];
    long cpuBefore = threads.getCurrentThreadCpuTime();
    receive.accept(got);
    long cpu = threads.getCurrentThreadCpuTime() - cpuBefore;
    long elapsed = System.nanoTime() - before;
    assertEquals(42, got[0]);
    assertTrue(cpu > 0 && cpu < elapsed / 3, cpu + " ns of CPU time in " + elapsed + " ns");
  }
}
