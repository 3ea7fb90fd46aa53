package mpi;

import mpi4j.internal.Communicators;
import mpi4j.internal.Topology;

/** A communicator whose ranks form a grid, in row-major order. */
public class Cartcomm extends Intracomm {
  Cartcomm(long handle) {
    super(handle);
  }

  @Override
  public Object clone() throws MPIException {
    return new Cartcomm(Communicators.duplicate(handle));
  }

  /**
   * Fills the zero entries of {@code dims} to make {@code nnodes}, largest first ({@code
   * MPI_Dims_create}).
   */
  public static void Dims_create(int nnodes, int[] dims) throws MPIException {
    Topology.createDims(nnodes, dims);
  }

  /** Returns the grid and this rank's place in it ({@code MPI_Cart_get}). */
  public CartParms Get() throws MPIException {
    int[][] grid = Topology.cartGet(handle);
    CartParms parms = new CartParms();
    parms.dims = grid[0];
    parms.periods = Topology.flags(grid[1]);
    parms.coords = grid[2];
    return parms;
  }

  /**
   * Returns the rank at some coordinates, which wrap where the grid does ({@code MPI_Cart_rank}).
   */
  public int Rank(int[] coords) throws MPIException {
    return Topology.cartRank(handle, coords);
  }

  /** Returns a rank's coordinates ({@code MPI_Cart_coords}). */
  public int[] Coords(int rank) throws MPIException {
    return Topology.cartCoords(handle, rank);
  }

  /** Returns the partners of a shift by {@code disp} along a dimension ({@code MPI_Cart_shift}). */
  public ShiftParms Shift(int direction, int disp) throws MPIException {
    long partners = Topology.cartShift(handle, direction, disp);
    ShiftParms parms = new ShiftParms();
    parms.rank_source = Binding.fromRank((int) (partners >> Integer.SIZE));
    parms.rank_dest = Binding.fromRank((int) partners);
    return parms;
  }

  /** Returns this rank's subgrid along the dimensions that remain ({@code MPI_Cart_sub}). */
  public Cartcomm Sub(boolean[] remain_dims) throws MPIException {
    return new Cartcomm(Topology.cartSub(handle, remain_dims));
  }

  /** Returns this process's best rank in such a grid, or UNDEFINED ({@code MPI_Cart_map}). */
  public int Map(int[] dims, boolean[] periods) throws MPIException {
    return Binding.defined(Topology.cartMap(handle, dims, periods));
  }
}
