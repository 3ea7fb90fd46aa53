package mpi4j.grid;

import java.nio.file.Path;

/** Where a level comes from. */
record Source(Path file, String variable) {
  GridException failure(GridException.Reason reason, String cause) {
    return new GridException(reason, this + ": " + cause);
  }

  /** Returns the failure of an MPI call. */
  GridException failure(String problem, RuntimeException cause) {
    String message = this + ": " + problem + " (" + cause.getMessage() + ")";
    return new GridException(GridException.Reason.MPI, message, cause);
  }

  @Override
  public String toString() {
    return file + ", variable " + variable;
  }
}
