package mpi4j.internal;

/** The library and the job. {@link Lifecycle} starts and ends them. */
public final class Environment {
  static {
    Bridge.bind(Environment.class);
  }

  private Environment() {}

  static native int init(int required, boolean checks, String program);

  static native void awaitAllRanks();

  /** Returns what {@code --check} has found wrong. */
  static native String[] finish();

  static native void abort(int status);

  /** Returns seconds since some time in the past. */
  public static native double time();

  /** Returns the resolution of {@link #time}, in seconds. */
  public static native double tick();

  /** Returns the version and subversion of the standard that the library implements. */
  public static native int[] version();

  /** Returns the library's name and version, in its own words. */
  public static native String libraryVersion();

  /** Returns what carries messages, in a few words such as "ob1 over shared memory and TCP". */
  public static native String transport();

  /**
   * Returns a warning with its likely cure if messages between hosts would use TCP although this
   * host has an RDMA device, and else null.
   */
  public static native String tcpFallback();

  /** Returns the name of this host. */
  public static native String processorName();

  /** Returns a predefined attribute of the world as one element, or none if it is unset. */
  public static native int[] attribute(int key);

  /** Returns the keys and values of {@code MPI_INFO_ENV} in turn. */
  public static native String[] environmentInfo();

  /** Returns whether the errors of a handle's object end the job. */
  public static native boolean isFatal(long owner);

  /** Returns how many large arrays blocking calls have pinned, and how many they have copied. */
  public static native long[] largeTransfers();

  /**
   * Begins or ends a time in which threads wait for their turn to call MPI, where the thread level
   * would have them refused.
   */
  public static native void takeTurns(boolean begins);

  /** Ends the handle of a local object, without calling MPI. */
  static native void release(long handle);

  /** Returns a second handle for a datatype or communicator, which outlives the first. */
  static native long share(long handle);
}
