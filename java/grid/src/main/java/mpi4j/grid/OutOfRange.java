package mpi4j.grid;

/** What a look-up does with a position more than half a step beyond the end of an axis. */
public enum OutOfRange {
  /** It takes the cell at the edge, and adds one to {@link Counter#CLAMPED}. */
  CLAMP,
  /** It throws a {@link GridException}. */
  THROW
}
