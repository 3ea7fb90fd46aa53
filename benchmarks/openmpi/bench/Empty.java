package bench;

import mpi.MPI;

/** A job that does nothing. */
public final class Empty {
  private Empty() {}

  /** Takes no arguments. */
  public static void main(String[] args) {
    MPI.Init(args);
    MPI.Finalize();
  }
}
