package mpi4j.internal;

/** A user's function, with the datatype of the reduction that it serves. */
public interface Combiner {
  /**
   * Leaves {@code in op inOut} in {@code inOut}. Both hold {@code count} items as the datatype lays
   * them out, from element {@code offset} on, which is 0 unless the type reaches backwards.
   */
  void combine(Object in, Object inOut, int offset, int count);

  /** Returns whether the operands are direct byte buffers, and not arrays of the base type. */
  default boolean takesBytes() {
    return false;
  }
}
