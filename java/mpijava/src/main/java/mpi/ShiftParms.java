package mpi;

/** The two partners of a shift. Beyond an edge that does not wrap, one is {@link MPI#PROC_NULL}. */
public class ShiftParms {
  /** The rank to receive from. */
  public int rank_source;

  /** The rank to send to. */
  public int rank_dest;

  /** Makes one with zero fields. */
  public ShiftParms() {}
}
