package mpi4j.grid;

/** The type to which a grid converts the file's values when it loads them. */
public enum CellType {
  /** Eight bits, unsigned if the file's bytes are. */
  BYTE(Primitive.BYTE),
  /** Java's {@code int}. */
  INT(Primitive.INT),
  /** Java's {@code long}. */
  LONG(Primitive.LONG),
  /** Java's {@code float}. */
  FLOAT(Primitive.FLOAT),
  /** Java's {@code double}. */
  DOUBLE(Primitive.DOUBLE),
  /** The records of a compound variable, unconverted. */
  RECORD(null);

  final Primitive primitive;

  CellType(Primitive primitive) {
    this.primitive = primitive;
  }
}
