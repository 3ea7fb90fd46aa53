package mpi4j.topology;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi4j.junit.MpiTest;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;

/** The topology of one node. {@code TwoHostsTest} has that of two. */
class CommTopologyTest {
  @MpiTest(ranks = {1, 4})
  void theRanksOfOneNodeLieAlongTheSecondDimension() {
    int rank = MPI.COMM_WORLD.Rank();
    int size = MPI.COMM_WORLD.Size();
    try (CommTopology topology = CommTopology.discover()) {
      assertEquals(rank, topology.getRank());
      assertEquals(size, topology.getNP());
      assertEquals(2, topology.getNumDimensions());
      topology.getRanksPerNode()[0] = -1;
      assertArrayEquals(new int[] {size}, topology.getRanksPerNode());
      assertArrayEquals(new int[] {1, size}, topology.getDimensions());
      assertArrayEquals(new int[] {0, rank}, topology.getCoordinates());
      assertArrayEquals(new int[size], topology.getNodeOfRanks());
      assertEquals(MPI.Get_processor_name(), topology.getHostName());
    }
  }

  @MpiTest(ranks = 3)
  void theCommunicatorsAreTheApisOwnAndFollowTheGivenOrder() {
    int backwards = 2 - MPI.COMM_WORLD.Rank();
    Intracomm reversed = MPI.COMM_WORLD.Split(0, backwards);
    CommTopology topology = CommTopology.discover(reversed);
    reversed.Free();
    Intracomm node = topology.getNodeComm();
    Intracomm leaders = topology.getLeaderComm();
    int[] first = {MPI.COMM_WORLD.Rank()};
    node.Bcast(first, 0, 1, MPI.INT, 0);
    assertEquals(2, first[0]);
    assertEquals(backwards, node.Rank());
    assertEquals(backwards == 0, topology.isLeader());
    assertEquals(backwards == 0 ? 1 : 0, leaders == null ? 0 : leaders.Size());
    topology.close();
    topology.close();
    assertThrows(MPIException.class, node::Barrier);
    assertArrayEquals(new int[] {0, backwards}, topology.getCoordinates());
  }

  @MpiTest
  void anIntercommunicatorOrNullIsRefused() {
    Intercomm pair =
        MPI.COMM_WORLD.Create_intercomm(MPI.COMM_SELF, 0, 1 - MPI.COMM_WORLD.Rank(), 0);
    MPIException failure = assertThrows(MPIException.class, () -> CommTopology.discover(pair));
    assertTrue(failure.getMessage().contains("intercommunicator"), failure::getMessage);
    assertThrows(MPIException.class, () -> CommTopology.discover(null));
    pair.Free();
  }

  @Test
  void aPinnedProcessReportsItsCpuAsLscpuDoes() {
    int allowed = Placement.read(Path.of("/")).cpu();
    String[] cpu =
        Job.command("lscpu", "--parse=CPU,SOCKET,NODE")
            .run()
            .assertSuccess()
            .stdout()
            .lines()
            .filter(line -> line.startsWith(allowed + ","))
            .findFirst()
            .orElseThrow()
            .split(",", -1);
    Job.Result result =
        Job.command(
                "taskset",
                "-c",
                cpu[0],
                Suite.java(),
                "-cp",
                System.getProperty("java.class.path"),
                Pinned.class.getName())
            .ranks(1)
            .run();
    assertEquals(
        List.of(cpu[0] + " " + cpu[1] + " " + (cpu[2].isEmpty() ? "-1" : cpu[2]) + " true true"),
        result.assertSuccess().sortedLines());
  }

  static final class Pinned {
    public static void main(String[] args) {
      MPI.Init(args);
      CommTopology it = CommTopology.discover(MPI.COMM_WORLD);
      System.out.printf(
          "%d %d %d %b %b%n",
          it.getHardwareID(),
          it.getSocketID(),
          it.getNumaNodeID(),
          it.isBoundToCore(),
          it.getCoreID() >= 0);
      MPI.Finalize();
    }
  }
}
