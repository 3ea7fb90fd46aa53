package bench;

/** What holds a row's data in Java. The first six are plain arrays. */
enum Storage {
  BYTE("byte[]", Element.BYTE),
  SHORT("short[]", Element.SHORT),
  INT("int[]", Element.INT),
  FLOAT("float[]", Element.FLOAT),
  DOUBLE("double[]", Element.DOUBLE),
  /** Both arrays are made just before they are timed, one right after the other. */
  ADJACENT("two new double[]", Element.DOUBLE),
  SLICE("slice of double[]", Element.DOUBLE),
  HEAP("heap IntBuffer", Element.INT),
  DIRECT("direct DoubleBuffer", Element.DOUBLE),
  /** Of a confined arena. */
  SEGMENT("native MemorySegment", Element.DOUBLE);

  final String title;
  final Element element;

  Storage(String title, Element element) {
    this.title = title;
    this.element = element;
  }

  boolean isNative() {
    return this == DIRECT || this == SEGMENT;
  }

  boolean existsIn(Api api, int jdk) {
    return this != SEGMENT || api == Api.OPENMPI && jdk >= 22;
  }
}
