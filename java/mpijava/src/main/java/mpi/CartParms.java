package mpi;

/** A Cartesian topology, with this rank's place in it. */
public class CartParms {
  /** The number of ranks along each dimension. */
  public int[] dims;

  /** Whether each dimension wraps around. */
  public boolean[] periods;

  /** This rank's coordinates. */
  public int[] coords;

  /** Makes one with null fields. */
  public CartParms() {}
}
