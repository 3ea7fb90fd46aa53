package mpi;

/** A refused or failed call. The message names the call, the argument and the numbers. */
public class MPIException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Makes one without a message. */
  public MPIException() {}

  /** Makes one with a message. */
  public MPIException(String message) {
    super(message);
  }

  /** Makes one that wraps another failure. */
  public MPIException(Throwable cause) {
    super(cause);
  }

  MPIException(String message, Throwable cause) {
    super(message, cause);
  }
}
