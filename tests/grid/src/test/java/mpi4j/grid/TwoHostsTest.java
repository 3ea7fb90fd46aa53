package mpi4j.grid;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import mpi.Intracomm;
import mpi.MPI;
import mpi4j.grid.GridException.Reason;
import mpi4j.internal.Environment;
import mpi4j.support.Job;
import mpi4j.support.TwoHosts;
import mpi4j.topology.CommTopology;
import org.junit.jupiter.api.Test;

/** Two nodes with two ranks each, and TCP between them. */
class TwoHostsTest {
  @Test
  void twoNodesHaveTheirTopologyAndEveryStorageGivesWhatNcdumpShows() {
    RanksTest.generated();
    try (TwoHosts hosts = TwoHosts.create()) {
      Job.Result result = hosts.spread(Job.of(Program.class), 2).timeoutSeconds(120).run();
      assertEquals(
          List.of("0 alpha", "1 alpha", "2 beta", "3 beta"), result.assertSuccess().sortedLines());
    }
  }

  static final class Program {
    public static void main(String[] args) {
      MPI.Init(args);
      int rank = MPI.COMM_WORLD.Rank();
      String host = checkTopology(rank);
      checkUnevenTopology(rank);
      List<Dump> dumps = RanksTest.generated();
      for (StorageMode storage : StorageMode.values()) {
        if (storage != StorageMode.DISTRIBUTED || checkFetching(rank / 2)) {
          GridBuilder builder = Grid.builder(MPI.COMM_WORLD).storage(storage);
          Dump.assertShownBy(builder.blockSize(0, 8).blockSize(1, 6), dumps);
        }
      }
      System.out.println(rank + " " + host);
      MPI.Finalize();
    }

    private static String checkTopology(int rank) {
      try (CommTopology topology = CommTopology.discover(MPI.COMM_WORLD)) {
        assertArrayEquals(new int[] {2, 2}, topology.getDimensions());
        assertArrayEquals(new int[] {rank / 2, rank % 2}, topology.getCoordinates());
        assertEquals(2, topology.<Intracomm>getNodeComm().Size());
        Intracomm leaders = topology.getLeaderComm();
        assertEquals(rank % 2 == 0 ? rank / 2 : -1, leaders == null ? -1 : leaders.Rank());
        return topology.getHostName();
      }
    }

    /** World ranks 3, 0 and 2, in that order, put the second host first and around the other. */
    private static void checkUnevenTopology(int rank) {
      int key = List.of(3, 0, 2).indexOf(rank);
      Intracomm three = MPI.COMM_WORLD.Split(key < 0 ? MPI.UNDEFINED : 0, key);
      if (key >= 0) {
        try (CommTopology topology = CommTopology.discover(three)) {
          assertArrayEquals(new int[] {2, 2}, topology.getDimensions());
          assertArrayEquals(new int[] {2, 1}, topology.getRanksPerNode());
          assertArrayEquals(new int[] {0, 1, 0}, topology.getNodeOfRanks());
          assertArrayEquals(new int[] {key % 2, key / 2}, topology.getCoordinates());
        }
      }
    }

    /**
     * Reads five blocks, in pages of two, from several threads. Returns false if Open MPI cannot
     * make the window, and open has said so.
     */
    private static boolean checkFetching(int node) {
      Dump dump = Dump.of(Samples.kinds("nc3"), "plain");
      GridBuilder builder =
          Grid.builder(MPI.COMM_WORLD)
              .level(dump.file(), "plain")
              .storage(StorageMode.DISTRIBUTED)
              .blockSize(0, 4)
              .pageBytes(2 * 4 * 11 * 3 * Float.BYTES);
      Grid grid;
      try {
        grid = builder.open();
      } catch (GridException e) {
        assertEquals("Open MPI", Environment.libraryVersion().substring(0, 8), e::toString);
        assertEquals(Reason.MPI, e.getReason());
        assertTrue(e.getMessage().contains("use FULL, CACHE or PASS_THROUGH"), e::getMessage);
        return false;
      }
      CacheTest.inThreads(3, thread -> dump.assertShownBy(grid, 0));
      assertEquals(node == 0 ? 2 : 3, grid.getCounter(Counter.MPI_TRANSFERS));
      assertEquals(0, grid.getCounter(Counter.FILE_LOADS));
      grid.close();
      return true;
    }
  }
}
