package mpi4j.internal.loader;

/** The natives of the library that opens libmpi. */
public final class Boot {
  private Boot() {}

  /** Returns a library's ABI and path on two lines, or one line that says why it will not do. */
  static native String open(String name, boolean global);

  /** Gives the JVM back the signals that MPI_Init has taken over. */
  public static native void restoreSignalHandlers();
}
