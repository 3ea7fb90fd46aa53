package mpi;

import java.util.Arrays;

/** A program that has put itself in package {@code mpi}, as some do. */
final class Lodger {
  private Lodger() {}

  public static void main(String[] args) {
    String[] own = MPI.Init(args);
    int[] sum = {7};
    MPI.COMM_WORLD.Allreduce(sum, 0, sum, 0, 1, MPI.INT, MPI.SUM);
    System.out.printf(
        "rank %d of %d: sum %d, arguments %s%n",
        MPI.COMM_WORLD.Rank(), MPI.COMM_WORLD.Size(), sum[0], Arrays.toString(own));
    MPI.Finalize();
  }
}
