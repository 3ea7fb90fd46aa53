package mpi;

/** A grid of ranks, and this rank's place in it. */
public final class CartParms {
  private final int[] dims;
  private final boolean[] periods;
  private final int[] coords;

  CartParms(int[] dims, boolean[] periods, int[] coords) {
    this.dims = dims;
    this.periods = periods;
    this.coords = coords;
  }

  /** Returns the number of dimensions. */
  public int getDimCount() {
    return dims.length;
  }

  /** Returns the ranks along a dimension. */
  public int getDim(int i) {
    return dims[i];
  }

  /** Returns whether a dimension wraps around. */
  public boolean getPeriod(int i) {
    return periods[i];
  }

  /** Returns this rank's coordinate along a dimension. */
  public int getCoord(int i) {
    return coords[i];
  }
}
