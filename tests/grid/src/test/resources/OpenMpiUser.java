import java.nio.file.Path;
import mpi.Intracomm;
import mpi.MPI;
import mpi4j.grid.Grid;
import mpi4j.topology.CommTopology;

/** Uses the topology and a grid through Open MPI's API, and prints what it finds. */
public class OpenMpiUser {
  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    try (CommTopology topology = CommTopology.discover(MPI.COMM_WORLD);
        Grid grid = Grid.builder(MPI.COMM_WORLD).level(Path.of(args[0])).open()) {
      Intracomm node = topology.getNodeComm();
      Intracomm leaders = topology.getLeaderComm();
      float value = grid.getFloat(new double[] {10 * node.getRank()});
      System.out.println(node.getRank() + " " + !leaders.isNull() + " " + value);
    }
    MPI.Finalize();
  }
}
