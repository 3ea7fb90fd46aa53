package mpi4j.internal;

import mpi4j.Communicator;

/** Handles of the engine: a kind, a generation and an index in a {@code long}. */
public final class Handles {
  /** The handle of nothing. */
  public static final long NULL = 0;

  private static final int KIND_SHIFT = 56;

  /** {@code MPI_COMM_WORLD}. */
  public static final long WORLD = 1L << KIND_SHIFT;

  /** {@code MPI_COMM_SELF}. */
  public static final long SELF = WORLD + 1;

  /** A duplicate of the world for our own messages. A mixed job has none. */
  public static final long HIDDEN = WORLD + 2;

  static final long GROUP_EMPTY = 2L << KIND_SHIFT;

  /** The first of the predefined datatypes, which follow each other. */
  static final long BYTE = 3L << KIND_SHIFT;

  /** {@code MPI_FILE_NULL}, whose errors are always thrown. */
  static final long FILE_NULL = 7L << KIND_SHIFT;

  private Handles() {}

  /** Returns whether a handle is that of a communicator, live or not. */
  public static boolean isCommunicator(long handle) {
    return handle >> KIND_SHIFT == WORLD >> KIND_SHIFT;
  }

  /** Returns a communicator's handle, or {@link #NULL} for null. */
  public static long of(Communicator comm) {
    return comm == null ? NULL : comm.engineHandle();
  }
}
