package mpi4j.internal.loader;

/** A library cannot be found or loaded. The message says what to do. */
public final class LoadException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  LoadException(String message, Throwable cause) {
    super(message, cause);
  }
}
