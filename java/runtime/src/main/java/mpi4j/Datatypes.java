package mpi4j;

/**
 * The constructors of datatypes, which work before Init. Absolute strides and displacements are
 * base elements under mpiJava and bytes under Open MPI's API; others are extents of the old type.
 */
public final class Datatypes {
  static {
    Bridge.bind(Datatypes.class);
  }

  private Datatypes() {}

  /** {@code MPI_Type_contiguous}. */
  public static native Type contiguous(int count, Type old);

  /** {@code MPI_Type_vector} or {@code MPI_Type_create_hvector}. */
  public static native Type vector(int count, int length, int stride, boolean absolute, Type old);

  /** {@code MPI_Type_indexed} or {@code MPI_Type_create_hindexed}. */
  public static native Type indexed(int[] lengths, int[] starts, boolean absolute, Type old);

  /** {@code MPI_Type_create_struct}, with absolute displacements. */
  public static native Type struct(int[] lengths, int[] starts, Type[] olds);

  /** {@code MPI_Type_create_resized}, in bytes. */
  public static native Type resized(Type old, int lowerBound, int extent);

  /** {@code MPI_Type_dup}. */
  public static native Type duplicate(Type old);

  /** {@code MPI_Type_create_subarray}. */
  public static native Type subarray(
      int[] sizes, int[] subsizes, int[] starts, boolean rowMajor, Type old);

  /** {@code MPI_Type_commit}. */
  public static native void commit(Type type);

  /** Returns the length of a message of so many primitives. */
  public static native long bytesOf(Type type, long elements);

  static native long[] describe(Type type);

  static native long elementsIn(Type type, long bytes);

  static native int[] objectSlots(Type type, long offset, int count, int most);

  static native int pack(
      long owner,
      Object memory,
      long shape,
      long place,
      int count,
      Type type,
      Object packed,
      long packedShape,
      long position,
      boolean unpacks);

  static native void load(
      long address, Object memory, long shape, long place, int count, Type type, boolean stores);
}
