package mpi4j;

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
  public static final int KEYVAL = 36;
  public static final int NO_MEM = 39;

  private ErrorClass() {}
}
