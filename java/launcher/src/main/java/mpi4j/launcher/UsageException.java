package mpi4j.launcher;

/** A mistake in what the user asked for. The message alone is shown. */
final class UsageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  UsageException(String message) {
    super(message);
  }
}
