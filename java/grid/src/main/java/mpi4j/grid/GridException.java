package mpi4j.grid;

/** A grid cannot be opened, or has no answer. The message names the file, variable and cause. */
public final class GridException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** What went wrong. */
  public enum Reason {
    // The native library numbers the first four alike.
    /** The file is missing, unreadable, truncated, damaged or not NetCDF. */
    FILE,
    /** The file has no such variable, or it does not hold numbers. */
    VARIABLE,
    /** There are too many or too few dimensions or cells, or levels differ in their number. */
    DIMENSIONS,
    /** The variable's records are not what was asked for, or it has none. */
    RECORD,
    /** The records of two levels differ. */
    RECORD_MISMATCH,
    /** The coordinates of an axis neither rise nor fall throughout, or do not fit it. */
    AXIS,
    /** An option does not suit the variable, or the ranks differ in their options or files. */
    OPTIONS,
    /** The grid, a block or the cache does not fit in memory. */
    MEMORY,
    /** An MPI call failed. */
    MPI,
    /** An integer was asked of a cell that has no value. */
    MISSING_VALUE,
    /** A position is outside the grid, under {@link OutOfRange#THROW}. */
    OUT_OF_RANGE
  }

  /** What went wrong. */
  private final Reason reason;

  GridException(Reason reason, String message) {
    this(reason, message, null);
  }

  GridException(Reason reason, String message, Throwable cause) {
    super(message, cause);
    this.reason = reason;
  }

  /** Returns what went wrong. A failure to open has the same reason on every rank. */
  public Reason getReason() {
    return reason;
  }
}
