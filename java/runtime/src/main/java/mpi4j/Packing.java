package mpi4j;

import java.nio.ByteBuffer;

/** {@code MPI_Pack} and its kin. Positions are in bytes. */
public final class Packing {
  /** The size of objects cannot be known, and programs only add this up. */
  private static final int NOMINAL_OBJECT_BYTES = 64;

  private Packing() {}

  /** Packs data at a position, and returns the position behind them. */
  public static int pack(
      long comm, Object buf, int offset, int count, Type type, byte[] packed, int position) {
    Communicators.size(comm);
    if (!Type.isObject(type)) {
      return transfer(comm, buf, offset, count, type, packed, position, false);
    }
    ByteBuffer unit =
        ObjectMessage.encode(
            comm, ObjectSlots.of(comm, "inbuf", buf, offset, count, type).read(), true);
    try {
      return transfer(comm, unit, 0, unit.limit(), Type.BYTE, packed, position, false);
    } finally {
      Scratch.release(unit);
    }
  }

  /** Unpacks data from a position, and returns the position behind them. */
  public static int unpack(
      long comm, byte[] packed, int position, Object buf, int offset, int count, Type type) {
    Communicators.size(comm);
    if (!Type.isObject(type)) {
      return transfer(comm, buf, offset, count, type, packed, position, true);
    }
    transfer(comm, null, 0, 0, Type.BYTE, Errors.require(packed, "inbuf"), position, true);
    ObjectSlots slots = ObjectSlots.of(comm, "outbuf", buf, offset, count, type);
    ByteBuffer source = ByteBuffer.wrap(packed).position(position);
    slots.write(ObjectMessage.decode(source, true, slots));
    return source.position();
  }

  /** Returns the bytes that packing takes, which for objects is a guess. */
  public static int size(long comm, int count, Type type) {
    Communicators.size(comm);
    double bytes =
        (double) count
            * Datatypes.describe(type)[1]
            * (Type.isObject(type) ? NOMINAL_OBJECT_BYTES : 1);
    if (count < 0 || bytes > Integer.MAX_VALUE) {
      throw Errors.raise(
          comm, ErrorClass.COUNT, count + " items cannot be packed into an array", null);
    }
    return (int) bytes;
  }

  private static int transfer(
      long comm,
      Object buf,
      int offset,
      int count,
      Type type,
      byte[] packed,
      int position,
      boolean unpacks) {
    return Datatypes.pack(
        comm,
        Storage.memory(buf),
        Storage.shape(buf),
        Storage.place(buf, offset),
        count,
        type,
        packed,
        Storage.shape(packed),
        Storage.place(packed, position),
        unpacks);
  }
}
