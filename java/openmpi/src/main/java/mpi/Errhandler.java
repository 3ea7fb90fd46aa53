package mpi;

import mpi4j.internal.Errhandlers;
import mpi4j.internal.Errors;

/** What an error does: {@link MPI#ERRORS_RETURN}, or one of the two handlers that end the job. */
public final class Errhandler {
  final int kind;
  final boolean fatal;

  Errhandler(int kind) {
    this.kind = kind;
    fatal = kind == Errhandlers.FATAL;
  }

  Errhandler(boolean fatal) {
    this(fatal ? Errhandlers.FATAL : Errhandlers.RETURN);
  }

  /** Reports an error of a handle's object, which returns only under {@link MPI#ERRORS_RETURN}. */
  void call(long owner, int errorCode) {
    if (kind != Errhandlers.RETURN) {
      throw Errors.raise(owner, errorCode, "the program reported error " + errorCode, null);
    }
  }
}
