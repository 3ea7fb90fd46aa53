package example;

import java.io.Serializable;
import java.util.List;
import mpi.MPI;
import mpi4j.topology.CommTopology;

/**
 * Uses the runtime's module without requiring it, and sends objects of a package that is not open.
 */
public class Modular {
  private record Note(int rank, int of) implements Serializable {}

  public static void main(String[] args) {
    MPI.Init(args);
    CommTopology topology = CommTopology.discover();
    List<Note> notes =
        MPI.COMM_WORLD.gatherObjects(new Note(topology.getRank(), topology.getNP()), 0);
    if (topology.isLeader()) {
      System.out.println(notes);
    }
    MPI.Finalize();
  }
}
