package example;

import mpi.MPI;

/** A user's program, built outside the checkout by tools/test-install. */
public final class Sum {
  private Sum() {}

  static int ofRanks() {
    int[] sum = {MPI.COMM_WORLD.getRank() + 1};
    MPI.COMM_WORLD.allReduce(sum, 1, MPI.INT, MPI.SUM);
    return sum[0];
  }

  public static void main(String[] args) {
    MPI.Init(args);
    System.out.println("sum " + ofRanks());
    MPI.Finalize();
  }
}
