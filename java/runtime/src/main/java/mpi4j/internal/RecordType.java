package mpi4j.internal;

import java.util.function.ToLongFunction;

/**
 * What a datatype has beside its type map, if it is made from that of a plain record.
 *
 * @param type the record class
 * @param extent the bytes of one such record, with its padding
 * @param slots the same type map with an object for each record, which gives indices in an array.
 *     It is null if the map need not keep to whole records
 * @param inFile the datatype with each record's padding as data, so that a file holds C structs. It
 *     is null if they have no padding
 */
public record RecordType(Class<?> type, int extent, Datatype slots, Datatype inFile) {
  /** Returns what a datatype, which may be null, is in a file. */
  public static Datatype inFile(Datatype type) {
    RecordType records = type == null ? null : type.records();
    return records == null || records.inFile == null ? type : records.inFile;
  }

  /** Applies a constructor, and to the slots another one, which may be null. */
  public static Datatype derive(
      Datatype old, ToLongFunction<Datatype> constructor, ToLongFunction<Datatype> ofSlots) {
    Datatype derived = Datatype.of(constructor.applyAsLong(old));
    RecordType its = old.records();
    return its == null
        ? derived
        : derived.with(
            new RecordType(
                its.type, its.extent, apply(ofSlots, its.slots), apply(constructor, its.inFile)));
  }

  /** {@code MPI_Type_create_resized}, in bytes. */
  public static Datatype resized(Datatype old, int lowerBound, int extent) {
    RecordType its = old.records();
    int unit = its == null ? 1 : its.extent;
    boolean isWhole = lowerBound % unit == 0 && extent % unit == 0;
    return derive(
        old,
        type -> Datatypes.resized(type, lowerBound, extent),
        isWhole ? type -> Datatypes.resized(type, lowerBound / unit, extent / unit) : null);
  }

  /** {@code MPI_Type_create_struct}. */
  public static Datatype struct(int[] lengths, int[] starts, Datatype[] olds) {
    Datatype struct = Datatype.of(Datatypes.struct(lengths, starts, olds));
    Datatype[] padded = olds.clone();
    RecordType found = null;
    for (int i = 0; i < lengths.length; i++) {
      padded[i] = inFile(olds[i]);
      if (found == null || padded[i] != olds[i]) {
        found = olds[i].records();
      }
    }
    if (found == null) {
      return struct;
    }
    Datatype inFile =
        found.inFile == null ? null : Datatype.of(Datatypes.struct(lengths, starts, padded));
    return struct.with(new RecordType(found.type, found.extent, null, inFile));
  }

  /** {@code MPI_Type_commit}. */
  public static void commit(Datatype type) {
    Datatypes.commit(type);
    Datatypes.commit(inFile(type));
  }

  private static Datatype apply(ToLongFunction<Datatype> constructor, Datatype old) {
    return constructor == null || old == null ? null : Datatype.of(constructor.applyAsLong(old));
  }
}
