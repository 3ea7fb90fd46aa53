package mpi;

import java.util.function.ToLongFunction;
import mpi4j.internal.Datatypes;
import mpi4j.internal.Errors;
import mpi4j.internal.Handles;
import mpi4j.internal.Lifecycle;
import mpi4j.internal.RecordType;
import mpi4j.internal.records.RecordDatatypes;

/**
 * A layout of data. Constructors take absolute strides and displacements in bytes, but sizes and
 * bounds come back in base elements. Those are bytes for structs, pairs and {@link MPI#PACKED}.
 */
public final class Datatype implements Freeable, Cloneable, AutoCloseable {
  private final Attributes attributes;
  private mpi4j.internal.Datatype type;

  /** Whether other objects have the same handle, which freeing this one must leave. */
  private boolean isShared;

  Datatype(mpi4j.internal.Datatype type) {
    this(type, "");
  }

  Datatype(mpi4j.internal.Datatype type, String name) {
    this.type = type;
    attributes = new Attributes(Datatype.class, name);
  }

  /** Returns a type that is made from another by a constructor that counts in extents. */
  private static Datatype derive(
      Datatype old, ToLongFunction<mpi4j.internal.Datatype> constructor) {
    return new Datatype(RecordType.derive(required(old), constructor, constructor));
  }

  /** The same for a constructor that counts in bytes. */
  private static Datatype deriveInBytes(
      Datatype old, ToLongFunction<mpi4j.internal.Datatype> constructor) {
    return new Datatype(RecordType.derive(required(old), constructor, null));
  }

  /** Returns null for a null or freed datatype, which the engine refuses where it matters. */
  static mpi4j.internal.Datatype type(Datatype datatype) {
    return datatype == null ? null : datatype.type;
  }

  /** Throws for a null array, which has a name. */
  static mpi4j.internal.Datatype[] types(Datatype[] datatypes, String name) {
    mpi4j.internal.Datatype[] types =
        new mpi4j.internal.Datatype[Errors.require(datatypes, name).length];
    for (int i = 0; i < types.length; i++) {
      types[i] = type(datatypes[i]);
    }
    return types;
  }

  /** Throws unless MPI is running and the datatype is live. */
  static mpi4j.internal.Datatype required(Datatype datatype) {
    Lifecycle.ensureRunning();
    return mpi4j.internal.Datatype.require(type(datatype));
  }

  /**
   * Returns the committed datatype of a plain record, which has only primitives, enums and plain
   * records as components. With it an array of such records is the buffer of any message,
   * collective or file call. Its layout is that of the C struct with the same members, and its
   * extent is that struct's size in bytes. It may be made before Init, and need not be freed.
   */
  public static Datatype of(Class<?> recordClass) throws MPIException {
    Datatype datatype = new Datatype(RecordDatatypes.of(recordClass), recordClass.getSimpleName());
    datatype.isShared = true;
    return datatype;
  }

  /** Returns {@code count} items of a type in a row ({@code MPI_Type_contiguous}). */
  public static Datatype createContiguous(int count, Datatype oldType) throws MPIException {
    return derive(oldType, old -> Datatypes.contiguous(count, old));
  }

  /** Returns blocks that start {@code stride} extents apart ({@code MPI_Type_vector}). */
  public static Datatype createVector(int count, int blockLength, int stride, Datatype oldType)
      throws MPIException {
    return derive(oldType, old -> Datatypes.vector(count, blockLength, stride, false, old));
  }

  /** Returns blocks that start {@code stride} bytes apart ({@code MPI_Type_create_hvector}). */
  public static Datatype createHVector(int count, int blockLength, int stride, Datatype oldType)
      throws MPIException {
    return deriveInBytes(oldType, old -> Datatypes.vector(count, blockLength, stride, true, old));
  }

  /** Returns blocks at displacements in extents ({@code MPI_Type_indexed}). */
  public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
      throws MPIException {
    return derive(oldType, old -> Datatypes.indexed(blockLengths, displacements, false, old));
  }

  /** Returns blocks at displacements in bytes ({@code MPI_Type_create_hindexed}). */
  public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
      throws MPIException {
    return deriveInBytes(oldType, old -> Datatypes.indexed(blockLengths, displacements, true, old));
  }

  /** Returns blocks of any types at displacements in bytes ({@code MPI_Type_create_struct}). */
  public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types)
      throws MPIException {
    Lifecycle.ensureRunning();
    mpi4j.internal.Datatype[] olds = types(types, "types");
    return new Datatype(RecordType.struct(blockLengths, displacements, olds));
  }

  /** Returns a type with other bounds, given in bytes ({@code MPI_Type_create_resized}). */
  public static Datatype createResized(Datatype oldType, int lb, int extent) throws MPIException {
    return new Datatype(RecordType.resized(required(oldType), lb, extent));
  }

  /**
   * Returns a box within an array of several dimensions, all given in items of the old type. The
   * order is {@link MPI#ORDER_C} or {@link MPI#ORDER_FORTRAN} ({@code MPI_Type_create_subarray}).
   */
  public static Datatype createSubarray(
      int[] sizes, int[] subsizes, int[] starts, int order, Datatype oldType) throws MPIException {
    if (order != MPI.ORDER_C && order != MPI.ORDER_FORTRAN) {
      throw Errors.raise(MPI.ERR_ARG, "order " + order + " is not ORDER_C or ORDER_FORTRAN");
    }
    return derive(
        oldType, old -> Datatypes.subarray(sizes, subsizes, starts, order == MPI.ORDER_C, old));
  }

  /** Returns a copy, with the attributes ({@code MPI_Type_dup}). */
  public Datatype dup() throws MPIException {
    Datatype duplicate = derive(this, Datatypes::duplicate);
    attributes.copyTo(duplicate.attributes);
    return duplicate;
  }

  /** Acts as {@link #dup}. */
  @Override
  public Datatype clone() {
    return dup();
  }

  /** Readies the type for communication ({@code MPI_Type_commit}). */
  public void commit() throws MPIException {
    RecordType.commit(required(this));
  }

  /** Returns the base elements of data in an item ({@code MPI_Type_size}). */
  public int getSize() throws MPIException {
    return required(this).inElements(type.size());
  }

  /** Returns the lower bound, in base elements ({@code MPI_Type_get_extent}). */
  public int getLb() throws MPIException {
    return required(this).inElements(type.lowerBound());
  }

  /** Returns the base elements from one item to the next ({@code MPI_Type_get_extent}). */
  public int getExtent() throws MPIException {
    return required(this).inElements(type.extent());
  }

  /** Returns where the data start, in base elements ({@code MPI_Type_get_true_extent}). */
  public int getTrueLb() throws MPIException {
    return required(this).inElements(type.trueLowerBound());
  }

  /** Returns the base elements that the data span ({@code MPI_Type_get_true_extent}). */
  public int getTrueExtent() throws MPIException {
    return required(this).inElements(type.trueExtent());
  }

  /** Returns the name, which is C's for a predefined type ({@code MPI_Type_get_name}). */
  public String getName() throws MPIException {
    return attributes().name();
  }

  /** Sets the name ({@code MPI_Type_set_name}). */
  public void setName(String name) throws MPIException {
    attributes().rename(name);
  }

  /** Returns a new key for attributes of datatypes ({@code MPI_Type_create_keyval}). */
  public static int createKeyval() throws MPIException {
    return Attributes.createKeyval(Datatype.class);
  }

  /** Frees such a key ({@code MPI_Type_free_keyval}). */
  public static void freeKeyval(int keyval) throws MPIException {
    Attributes.freeKeyval(Datatype.class, keyval);
  }

  /** Stores a serialized copy of a value ({@code MPI_Type_set_attr}). */
  public void setAttr(int keyval, Object value) throws MPIException {
    attributes().set(Handles.NULL, keyval, value);
  }

  /** Returns a new copy of an attribute, or null if it is unset ({@code MPI_Type_get_attr}). */
  public Object getAttr(int keyval) throws MPIException {
    return attributes().get(Handles.NULL, keyval);
  }

  /** Unsets an attribute ({@code MPI_Type_delete_attr}). */
  public void deleteAttr(int keyval) throws MPIException {
    attributes().delete(Handles.NULL, keyval);
  }

  /** Makes this null. Requests and types that use it are unaffected ({@code MPI_Type_free}). */
  @Override
  public void free() throws MPIException {
    Lifecycle.ensureRunning();
    mpi4j.internal.Datatype own = type;
    if (own != null && own.isPredefined()) {
      throw Errors.raise(MPI.ERR_TYPE, "a predefined datatype cannot be freed");
    } else if (own != null) {
      type = null;
      if (!isShared) {
        own.free();
      }
    }
  }

  /** Frees this, unless it is null. */
  @Override
  public void close() throws MPIException {
    if (!isNull()) {
      free();
    }
  }

  /** Returns whether this has been freed, or is {@link MPI#DATATYPE_NULL}. */
  public boolean isNull() {
    return type == null;
  }

  private Attributes attributes() {
    required(this);
    return attributes;
  }
}
