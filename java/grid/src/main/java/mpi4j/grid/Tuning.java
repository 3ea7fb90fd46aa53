package mpi4j.grid;

/** The block and cache sizes of a level, or of all. Zero is a size that was not set. */
final class Tuning {
  final int[] blockSize = new int[Box.AXES];
  int cacheSize;

  /** Returns these sizes, and the others' where these are not set. */
  Tuning orElse(Tuning others) {
    Tuning merged = new Tuning();
    for (int axis = 0; axis < Box.AXES; axis++) {
      merged.blockSize[axis] = blockSize[axis] != 0 ? blockSize[axis] : others.blockSize[axis];
    }
    merged.cacheSize = cacheSize != 0 ? cacheSize : others.cacheSize;
    return merged;
  }
}
