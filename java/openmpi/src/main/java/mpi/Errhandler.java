package mpi;

import mpi4j.internal.Errors;

/** What an error does: {@link MPI#ERRORS_RETURN}, or one of the two handlers that end the job. */
public final class Errhandler {
  final boolean fatal;

  Errhandler(boolean fatal) {
    this.fatal = fatal;
  }

  /** Ends the job if the errors of a handle's object are fatal, and otherwise returns. */
  static void call(long owner, int errorCode) {
    Errors.raise(owner, errorCode, "the program reported error " + errorCode, null);
  }
}
