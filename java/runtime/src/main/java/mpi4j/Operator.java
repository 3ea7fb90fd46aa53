package mpi4j;

/**
 * How a reduction combines items. No handle stands behind it, so there is nothing to free.
 *
 * @param code the engine's number of a predefined operation; with a combiner, 1 if it commutes
 * @param combiner the user's function, or null
 */
public record Operator(int code, Combiner combiner) {
  public static final Operator MAX = new Operator(0, null);
  public static final Operator MIN = new Operator(1, null);
  public static final Operator SUM = new Operator(2, null);
  public static final Operator PROD = new Operator(3, null);
  public static final Operator LAND = new Operator(4, null);
  public static final Operator BAND = new Operator(5, null);
  public static final Operator LOR = new Operator(6, null);
  public static final Operator BOR = new Operator(7, null);
  public static final Operator LXOR = new Operator(8, null);
  public static final Operator BXOR = new Operator(9, null);
  public static final Operator MINLOC = new Operator(10, null);
  public static final Operator MAXLOC = new Operator(11, null);
  public static final Operator REPLACE = new Operator(12, null);
  public static final Operator NO_OP = new Operator(13, null);

  /** Returns a user's operation. */
  public static Operator of(Combiner combiner, boolean commutes) {
    return new Operator(commutes ? 1 : 0, combiner);
  }
}
