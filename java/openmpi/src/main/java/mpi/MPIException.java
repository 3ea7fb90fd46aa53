package mpi;

/**
 * A refused or failed call. The message names the error class, the call, the argument and the
 * numbers. It is unchecked.
 */
public final class MPIException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The names of the error classes from 1 on. */
  private static final String[] CLASSES =
      ("BUFFER COUNT TYPE TAG COMM RANK REQUEST ROOT GROUP OP TOPOLOGY DIMS ARG UNKNOWN TRUNCATE"
              + " OTHER INTERN IN_STATUS PENDING ACCESS AMODE ASSERT BAD_FILE BASE CONVERSION DISP"
              + " DUP_DATAREP FILE_EXISTS FILE_IN_USE FILE INFO_KEY INFO_NOKEY INFO_VALUE INFO IO"
              + " KEYVAL LOCKTYPE NAME NO_MEM NOT_SAME NO_SPACE NO_SUCH_FILE PORT QUOTA READ_ONLY"
              + " RMA_CONFLICT RMA_SYNC SERVICE SIZE SPAWN UNSUPPORTED_DATAREP"
              + " UNSUPPORTED_OPERATION WIN")
          .split(" ");

  private final int errorClass;

  /** Makes one with a message, and with class 0. */
  public MPIException(String message) {
    super(message);
    errorClass = 0;
  }

  /** Makes one that wraps another failure, with class 0. */
  public MPIException(Throwable cause) {
    super(cause);
    errorClass = 0;
  }

  MPIException(int errorClass, String message, Throwable cause) {
    super(prefix(errorClass) + message, cause);
    this.errorClass = errorClass;
  }

  /** Returns the error code, which equals the class on every MPI. */
  public int getErrorCode() {
    return errorClass;
  }

  /** Returns one of the {@code MPI.ERR_} constants, or 0 ({@code MPI_Error_class}). */
  public int getErrorClass() {
    return errorClass;
  }

  private static String prefix(int errorClass) {
    boolean named = errorClass >= 1 && errorClass <= CLASSES.length;
    return named ? "MPI_ERR_" + CLASSES[errorClass - 1] + ": " : "";
  }
}
