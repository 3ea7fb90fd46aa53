package bench;

/** The type of a buffer's elements. C knows them by these names. */
enum Element {
  BYTE(byte.class, Byte.BYTES),
  SHORT(short.class, Short.BYTES),
  INT(int.class, Integer.BYTES),
  FLOAT(float.class, Float.BYTES),
  DOUBLE(double.class, Double.BYTES);

  final Class<?> primitive;
  final int bytes;

  Element(Class<?> primitive, int bytes) {
    this.primitive = primitive;
    this.bytes = bytes;
  }
}
