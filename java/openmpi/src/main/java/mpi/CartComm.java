package mpi;

import mpi4j.internal.Topology;

/** A communicator whose ranks form a grid, in row-major order. */
public final class CartComm extends Intracomm {
  CartComm(long handle) {
    super(handle);
  }

  @Override
  Comm wrap(long duplicate) {
    return new CartComm(duplicate);
  }

  @Override
  public CartComm dup() throws MPIException {
    return (CartComm) super.dup();
  }

  @Override
  public CartComm dupWithInfo(Info info) throws MPIException {
    return (CartComm) super.dupWithInfo(info);
  }

  @Override
  public CartComm iDup() throws MPIException {
    return (CartComm) super.iDup();
  }

  @Override
  public CartComm clone() {
    return dup();
  }

  /**
   * Fills the zero entries of {@code dims} to make {@code nnodes}, largest first ({@code
   * MPI_Dims_create}).
   */
  public static void createDims(int nnodes, int[] dims) throws MPIException {
    Topology.createDims(nnodes, dims);
  }

  /** Returns the grid and this rank's place in it ({@code MPI_Cart_get}). */
  public CartParms getTopo() throws MPIException {
    int[][] grid = Topology.cartGet(handle);
    return new CartParms(grid[0], Topology.flags(grid[1]), grid[2]);
  }

  /**
   * Returns the rank at some coordinates, which wrap where the grid does ({@code MPI_Cart_rank}).
   */
  public int getRank(int[] coords) throws MPIException {
    return Topology.cartRank(handle, coords);
  }

  /** Returns a rank's coordinates ({@code MPI_Cart_coords}). */
  public int[] getCoords(int rank) throws MPIException {
    return Topology.cartCoords(handle, rank);
  }

  /** Returns the partners of a shift by {@code disp} along a dimension ({@code MPI_Cart_shift}). */
  public ShiftParms shift(int direction, int disp) throws MPIException {
    long partners = Topology.cartShift(handle, direction, disp);
    return new ShiftParms((int) (partners >> Integer.SIZE), (int) partners);
  }

  /** Returns this rank's subgrid along the dimensions that remain ({@code MPI_Cart_sub}). */
  public CartComm sub(boolean[] remainDims) throws MPIException {
    return new CartComm(Topology.cartSub(handle, remainDims));
  }

  /** Returns this process's best rank in such a grid, or UNDEFINED ({@code MPI_Cart_map}). */
  public int map(int[] dims, boolean[] periods) throws MPIException {
    return Topology.cartMap(handle, dims, periods);
  }
}
