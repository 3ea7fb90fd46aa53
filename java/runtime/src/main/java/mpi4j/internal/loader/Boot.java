package mpi4j.internal.loader;

/** The natives of the library that links no MPI. */
public final class Boot {
  private Boot() {}

  /** Returns a library's ABI and path on two lines, or one line that says why it will not do. */
  static native String open(String name, boolean global);

  /** Keeps the embedded MPICH, which is about to be opened, to what works on this host alone. */
  static native void prepareEmbedded();

  /** Replaces this process by the words, which zeros separate, or returns why it cannot. */
  public static native String exec(byte[] words);

  /** Gives the JVM back the signals that MPI_Init has taken over. */
  public static native void restoreSignalHandlers();

  /**
   * Returns the pid behind a status socket on one line, and then the lines that it answers in time.
   * Returns null if no process of this user takes the connection.
   */
  static native String askStatus(String name);
}
