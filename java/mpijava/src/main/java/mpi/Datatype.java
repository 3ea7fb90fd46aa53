package mpi;

import java.util.Arrays;
import mpi4j.internal.Datatypes;
import mpi4j.internal.Errors;

/**
 * A layout of array elements. Sizes, bounds, and the strides and displacements of the H forms and
 * of structs are in elements, not bytes. Types can be made before Init, and need no commit.
 */
public class Datatype {
  private final mpi4j.internal.Datatype type;

  Datatype(mpi4j.internal.Datatype type) {
    this.type = type;
  }

  private Datatype(long handle) {
    this(mpi4j.internal.Datatype.of(handle));
  }

  static mpi4j.internal.Datatype type(Datatype datatype) {
    return datatype == null ? null : datatype.type;
  }

  static mpi4j.internal.Datatype required(Datatype datatype) {
    return mpi4j.internal.Datatype.require(type(datatype));
  }

  /** Returns {@code count} items of a type in a row ({@code MPI_Type_contiguous}). */
  public static Datatype Contiguous(int count, Datatype oldtype) throws MPIException {
    return new Datatype(Datatypes.contiguous(count, type(oldtype)));
  }

  /** Returns blocks that start {@code stride} extents apart ({@code MPI_Type_vector}). */
  public static Datatype Vector(int count, int blocklength, int stride, Datatype oldtype)
      throws MPIException {
    return new Datatype(Datatypes.vector(count, blocklength, stride, false, type(oldtype)));
  }

  /** Returns blocks that start {@code stride} elements apart ({@code MPI_Type_hvector}). */
  public static Datatype Hvector(int count, int blocklength, int stride, Datatype oldtype)
      throws MPIException {
    return new Datatype(Datatypes.vector(count, blocklength, stride, true, type(oldtype)));
  }

  /** Returns blocks at displacements in extents ({@code MPI_Type_indexed}). */
  public static Datatype Indexed(
      int[] array_of_blocklengths, int[] array_of_displacements, Datatype oldtype)
      throws MPIException {
    return new Datatype(
        Datatypes.indexed(array_of_blocklengths, array_of_displacements, false, type(oldtype)));
  }

  /** Returns blocks at displacements in elements ({@code MPI_Type_hindexed}). */
  public static Datatype Hindexed(
      int[] array_of_blocklengths, int[] array_of_displacements, Datatype oldtype)
      throws MPIException {
    return new Datatype(
        Datatypes.indexed(array_of_blocklengths, array_of_displacements, true, type(oldtype)));
  }

  /**
   * Returns blocks of types with one base type, at displacements in elements ({@code
   * MPI_Type_struct}).
   */
  public static Datatype Struct(
      int[] array_of_blocklengths, int[] array_of_displacements, Datatype[] array_of_types)
      throws MPIException {
    mpi4j.internal.Datatype[] types =
        Arrays.stream(Errors.require(array_of_types, "array_of_types"))
            .map(Datatype::type)
            .toArray(mpi4j.internal.Datatype[]::new);
    return new Datatype(Datatypes.struct(array_of_blocklengths, array_of_displacements, types));
  }

  /** Returns the elements from one item to the next ({@code MPI_Type_extent}). */
  public int Extent() throws MPIException {
    return required(this).inElements(type.extent());
  }

  /** Returns the elements of data in an item ({@code MPI_Type_size}). */
  public int Size() throws MPIException {
    return required(this).inElements(type.size());
  }

  /** Returns the lower bound, in elements ({@code MPI_Type_lb}). */
  public int Lb() throws MPIException {
    return required(this).inElements(type.lowerBound());
  }

  /** Returns the upper bound, in elements ({@code MPI_Type_ub}). */
  public int Ub() throws MPIException {
    return required(this).inElements(type.lowerBound() + type.extent());
  }

  /** Readies the type for use, which it is anyway ({@code MPI_Type_commit}). */
  public void Commit() throws MPIException {
    Datatypes.commit(type);
  }

  /** Does nothing: a datatype is freed once it is unreachable. */
  public void free() throws MPIException {}

  /** Does nothing, so that the JVM need not track this object. */
  @Override
  @SuppressWarnings({"deprecation", "removal"})
  public void finalize() throws MPIException {}
}
