package mpi4j.grid;

import java.nio.ByteBuffer;

/** The type of a {@link Member}: one of NetCDF's numbers. */
public enum Primitive {
  // The native library numbers these alike.
  /** NetCDF's {@code byte}. */
  BYTE(1),
  /** NetCDF's {@code ubyte}, and the bytes of its {@code char} and opaque types. */
  UNSIGNED_BYTE(1),
  /** NetCDF's {@code short}. */
  SHORT(2),
  /** NetCDF's {@code ushort}. */
  UNSIGNED_SHORT(2),
  /** NetCDF's {@code int}. */
  INT(4),
  /** NetCDF's {@code uint}. */
  UNSIGNED_INT(4),
  /** NetCDF's {@code int64}. */
  LONG(8),
  /** NetCDF's {@code uint64}. */
  UNSIGNED_LONG(8),
  /** NetCDF's {@code float}. */
  FLOAT(4),
  /** NetCDF's {@code double}. */
  DOUBLE(8);

  private final int size;

  Primitive(int size) {
    this.size = size;
  }

  /** Returns the size in bytes. */
  public int size() {
    return size;
  }

  boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  /** Returns whether a Java array of the other type holds this one's bits. */
  boolean fits(Primitive other) {
    return size == other.size && isFloating() == other.isFloating();
  }

  long readLong(ByteBuffer page, int offset) {
    return switch (this) {
      case BYTE -> page.get(offset);
      case UNSIGNED_BYTE -> Byte.toUnsignedLong(page.get(offset));
      case SHORT -> page.getShort(offset);
      case UNSIGNED_SHORT -> page.getChar(offset);
      case INT -> page.getInt(offset);
      case UNSIGNED_INT -> Integer.toUnsignedLong(page.getInt(offset));
      case LONG, UNSIGNED_LONG -> page.getLong(offset);
      case FLOAT, DOUBLE -> (long) readDouble(page, offset);
    };
  }

  double readDouble(ByteBuffer page, int offset) {
    if (this == FLOAT) {
      return page.getFloat(offset);
    } else if (this == DOUBLE) {
      return page.getDouble(offset);
    }
    long whole = readLong(page, offset);
    return this == UNSIGNED_LONG && whole < 0 ? 2.0 * (whole >>> 1 | whole & 1) : whole;
  }
}
