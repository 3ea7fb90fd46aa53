package mpi4j.grid;

/** Adjacent cells. Every grid has {@link #AXES} axes here, and those it lacks are one cell long. */
record Box(int[] start, int[] count) {
  static final int AXES = 4;

  /** Returns the cells in a shape, or {@link Long#MAX_VALUE} if there are more. */
  static long cells(int[] shape) {
    long cells = 1;
    for (int length : shape) {
      cells = times(cells, length);
    }
    return cells;
  }

  /** Multiplies a size by a positive factor, and stops at {@link Long#MAX_VALUE}. */
  static long times(long size, long factor) {
    return size > Long.MAX_VALUE / factor ? Long.MAX_VALUE : size * factor;
  }
}
