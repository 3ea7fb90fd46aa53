package mpi4j;

/** Handles of the engine: a kind, a generation and an index in a {@code long}. */
public final class Handles {
  /** The handle of nothing. */
  public static final long NULL = 0;

  static final int COMMUNICATOR = 1;
  static final int GROUP = 2;
  static final int DATATYPE = 3;

  private static final int KIND_SHIFT = 56;

  /** {@code MPI_COMM_WORLD}. */
  public static final long WORLD = (long) COMMUNICATOR << KIND_SHIFT;

  /** {@code MPI_COMM_SELF}. */
  public static final long SELF = WORLD + 1;

  private Handles() {}

  /** Returns a communicator's handle, or {@link #NULL} for null. */
  public static long of(Communicator comm) {
    return comm == null ? NULL : comm.engineHandle();
  }

  static long predefined(int kind, int index) {
    return (long) kind << KIND_SHIFT | index;
  }

  static int kind(long handle) {
    return (int) (handle >> KIND_SHIFT);
  }
}
