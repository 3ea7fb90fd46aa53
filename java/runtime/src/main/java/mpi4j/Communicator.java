package mpi4j;

/** A communicator of either API, for code that works with both. */
public interface Communicator {
  /** Returns the engine's handle. It is of use only to mpi4j's own modules. */
  long engineHandle();
}
