import mpi.MPI;
import mpi.MPIException;

/** Each rank takes itself for the root of a broadcast. */
public class TwoRoots {
  public static void main(String[] args) {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.Rank();
    try {
      MPI.COMM_WORLD.Bcast(new int[1], 0, 1, MPI.INT, rank);
    } catch (MPIException e) {
      System.out.println(rank + " otherSideNamed=" + e.getMessage().contains("TwoRoots.java:10"));
    }
    MPI.Finalize();
  }
}
