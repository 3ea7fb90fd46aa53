import mpi.*;

/** The program of the README. */
public class Sum {
  public static void main(String[] args) {
    MPI.Init(args);
    double[] sum = {MPI.COMM_WORLD.getRank()};
    MPI.COMM_WORLD.allReduce(sum, 1, MPI.DOUBLE, MPI.SUM);
    System.out.println("rank " + MPI.COMM_WORLD.getRank() + ": sum " + sum[0]);
    MPI.Finalize();
  }
}
