package mpi;

/** The function of a user's reduction operation. */
public abstract class User_function {
  /** For subclasses. */
  public User_function() {}

  /**
   * Leaves {@code invec op inoutvec} in {@code inoutvec}. Both are arrays that hold {@code count}
   * items of the reduction's datatype. If the operation does not commute, {@code invec} holds the
   * data of the lower ranks.
   */
  public abstract void Call(
      Object invec, int inoffset, Object inoutvec, int inoutoffset, int count, Datatype datatype)
      throws MPIException;
}
