package mpi4j.internal;

/** The error classes that the runtime raises itself. The engine's {@code Class} has them all. */
public final class ErrorClass {
  public static final int BUFFER = 1;
  public static final int COUNT = 2;
  public static final int TYPE = 3;
  public static final int TAG = 4;
  public static final int COMM = 5;
  public static final int RANK = 6;
  public static final int REQUEST = 7;
  public static final int ROOT = 8;
  public static final int OP = 10;
  public static final int ARG = 13;
  public static final int TRUNCATE = 15;
  public static final int OTHER = 16;
  public static final int IO = 35;
  public static final int KEYVAL = 36;
  public static final int NO_MEM = 39;
  public static final int SPAWN = 50;

  /** MPI has not started, or has started or ended already. Programs see it as {@link #OTHER}. */
  public static final int STATE = 254;

  /** Another thread's Finalize ended a wait. Programs see it as {@link #OTHER}. */
  static final int INTERRUPTED = 255;

  private ErrorClass() {}
}
