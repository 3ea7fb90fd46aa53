package mpi4j.safety;

/** A buffer with an offset, for the API that has offsets. */
record At(Object storage, int offset) {
  static Object storage(Object buffer) {
    return buffer instanceof At at ? at.storage : buffer;
  }

  static int offset(Object buffer) {
    return buffer instanceof At at ? at.offset : 0;
  }
}
