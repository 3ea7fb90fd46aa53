package mpi;

/** An object that the program frees. MPI's own are {@link AutoCloseable} too. */
public interface Freeable {
  /** Frees the object, which is null afterwards. */
  void free() throws MPIException;
}
