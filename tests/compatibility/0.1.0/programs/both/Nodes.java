import mpi.Intracomm;
import mpi.MPI;
import mpi4j.topology.CommTopology;

/** The code of the page on topology, for two ranks on one host. */
final class Nodes {
  private Nodes() {}

  /** Returns the communicator of this node. */
  static Intracomm discover(int rank) {
    try (CommTopology topology = CommTopology.discover(MPI.COMM_WORLD)) {
      Check.equal(new int[] {1, 2}, topology.getDimensions());
      Check.equal(new int[] {0, rank}, topology.getCoordinates());
      Check.equal(rank == 0, topology.isLeader());
      if (topology.isLeader()) {
        Intracomm leaders = topology.getLeaderComm();
        Check.equal(Intracomm.class, leaders.getClass());
      }
    }
    return CommTopology.discover().getNodeComm();
  }
}
