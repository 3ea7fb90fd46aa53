package mpi4j.internal;

/** The runtime's one numbering of special values. The engine translates it to the library's. */
public final class Numbering {
  public static final int ANY_SOURCE = -1;
  public static final int PROC_NULL = -2;
  public static final int ROOT = -4;
  public static final int ANY_TAG = -1;
  public static final int UNDEFINED = -32766;

  public static final int IDENT = 0;
  public static final int CONGRUENT = 1;
  public static final int SIMILAR = 2;
  public static final int UNEQUAL = 3;

  public static final int CART = 1;
  public static final int GRAPH = 2;
  public static final int DIST_GRAPH = 3;

  public static final int THREAD_SINGLE = 0;
  public static final int THREAD_FUNNELED = 1;
  public static final int THREAD_SERIALIZED = 2;
  public static final int THREAD_MULTIPLE = 3;

  public static final int TAG_UB = 0;
  public static final int HOST = 1;
  public static final int IO = 2;
  public static final int WTIME_IS_GLOBAL = 3;
  public static final int APPNUM = 4;
  public static final int LASTUSEDCODE = 5;
  public static final int UNIVERSE_SIZE = 6;

  private Numbering() {}
}
