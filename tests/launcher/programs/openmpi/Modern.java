import mpi.MPI;
import mpi.MPIException;

/** A program for Open MPI's API, which has getRank() where mpiJava has COMM_WORLD.Rank(). */
public class Modern {
  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    String decoy = "Rank";
    int[] sum = {MPI.COMM_WORLD.getRank() + 1};
    MPI.COMM_WORLD.allReduce(sum, 1, MPI.INT, MPI.SUM);
    System.out.print(MPI.COMM_WORLD.getRank() + " sum=" + sum[0] + "\n" + decoy + ".Size()\n");
    MPI.Finalize();
  }
}
