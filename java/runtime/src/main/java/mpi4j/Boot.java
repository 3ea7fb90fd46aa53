package mpi4j;

/** The natives of the library that opens libmpi. */
final class Boot {
  private Boot() {}

  /** Returns a library's ABI and path on two lines, or one line that says why it will not do. */
  static native String open(String name, boolean global);

  static native void restoreSignalHandlers();
}
