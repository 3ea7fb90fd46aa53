package mpi4j.internal;

/**
 * The constructors of datatypes, which work before Init and return handles for {@link Datatype#of}.
 * Absolute strides and displacements are base elements under mpiJava and bytes under Open MPI's
 * API; others are extents of the old type.
 */
public final class Datatypes {
  static {
    Bridge.bind(Datatypes.class);
  }

  /** The size of objects cannot be known, and programs only add this up. */
  private static final int NOMINAL_OBJECT_BYTES = 64;

  private Datatypes() {}

  /** {@code MPI_Type_contiguous}. */
  public static native long contiguous(int count, Datatype old);

  /** {@code MPI_Type_vector} or {@code MPI_Type_create_hvector}. */
  public static native long vector(
      int count, int length, int stride, boolean absolute, Datatype old);

  /** {@code MPI_Type_indexed} or {@code MPI_Type_create_hindexed}. */
  public static native long indexed(int[] lengths, int[] starts, boolean absolute, Datatype old);

  /** {@code MPI_Type_create_struct}, with absolute displacements. */
  public static native long struct(int[] lengths, int[] starts, Datatype[] olds);

  /** {@code MPI_Type_create_resized}, in bytes. */
  public static native long resized(Datatype old, int lowerBound, int extent);

  /** {@code MPI_Type_dup}. */
  public static native long duplicate(Datatype old);

  /** {@code MPI_Type_create_subarray}. */
  public static native long subarray(
      int[] sizes, int[] subsizes, int[] starts, boolean rowMajor, Datatype old);

  /** {@code MPI_Type_commit}. */
  public static native void commit(Datatype type);

  /** Returns the length of a message of so many primitives. */
  public static native long bytesOf(Datatype type, long elements);

  static native long[] describe(Datatype type);

  static native long elementsIn(Datatype type, long bytes);

  /** Returns the array index of each object of some items, in message order, up to the most. */
  public static native int[] objectSlots(Datatype type, long offset, int count, int most);

  /** Returns the bytes that packing takes, which for objects is a guess ({@code MPI_Pack_size}). */
  public static int packSize(long comm, int count, Datatype type) {
    Communicators.size(comm);
    double bytes =
        (double) count * describe(type)[1] * (Datatype.isObject(type) ? NOMINAL_OBJECT_BYTES : 1);
    if (count < 0 || bytes > Integer.MAX_VALUE) {
      throw Errors.raise(
          comm, ErrorClass.COUNT, count + " items cannot be packed into an array", null);
    }
    return (int) bytes;
  }
}
