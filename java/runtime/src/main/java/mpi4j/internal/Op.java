package mpi4j.internal;

/**
 * How a reduction combines items. No handle stands behind it, so there is nothing to free.
 *
 * @param code the engine's number of a predefined operation, or of the kind of a user's
 * @param combiner the user's function, or null
 */
public record Op(int code, Combiner combiner) {
  public static final Op MAX = new Op(0, null);
  public static final Op MIN = new Op(1, null);
  public static final Op SUM = new Op(2, null);
  public static final Op PROD = new Op(3, null);
  public static final Op LAND = new Op(4, null);
  public static final Op BAND = new Op(5, null);
  public static final Op LOR = new Op(6, null);
  public static final Op BOR = new Op(7, null);
  public static final Op LXOR = new Op(8, null);
  public static final Op BXOR = new Op(9, null);
  public static final Op MINLOC = new Op(10, null);
  public static final Op MAXLOC = new Op(11, null);
  public static final Op REPLACE = new Op(12, null);
  public static final Op NO_OP = new Op(13, null);

  /** The code of an operation that is null or has been freed. */
  static final int NULL = 16;

  static final int COMMUTATIVE = 14;
  static final int ORDERED = 15;

  /** Returns a user's operation. */
  public static Op of(Combiner combiner, boolean commutes) {
    return new Op(commutes ? COMMUTATIVE : ORDERED, combiner);
  }
}
