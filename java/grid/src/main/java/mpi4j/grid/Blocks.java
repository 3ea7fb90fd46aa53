package mpi4j.grid;

/**
 * A grid cut into blocks. Axis 0 varies fastest among blocks and within each, and edges are cut.
 */
final class Blocks {
  private final int[] shape;
  private final int[] size;
  private final int[] across = new int[Box.AXES];

  /** Cuts a shape into blocks of a size, which is capped at the shape. */
  Blocks(int[] shape, int[] size) {
    this.shape = shape;
    this.size = new int[Box.AXES];
    for (int axis = 0; axis < Box.AXES; axis++) {
      this.size[axis] = Math.min(size[axis], shape[axis]);
      across[axis] = (shape[axis] - 1) / this.size[axis] + 1;
    }
  }

  /** Returns the number of blocks. */
  long count() {
    return Box.cells(across);
  }

  /** Returns the cells of a block that is not cut. */
  long mostCells() {
    return Box.cells(size);
  }

  Box box(long block) {
    int[] start = new int[Box.AXES];
    int[] count = new int[Box.AXES];
    long rest = block;
    for (int axis = 0; axis < Box.AXES; axis++) {
      start[axis] = (int) (rest % across[axis]) * size[axis];
      count[axis] = Math.min(size[axis], shape[axis] - start[axis]);
      rest /= across[axis];
    }
    return new Box(start, count);
  }

  /** Returns a cell's block in the high half, and its number within that in the low half. */
  long address(int x, int y, int z, int t) {
    long address = (z | t) == 0 ? 0 : descend(descend(0, 3, t), 2, z);
    return descend(descend(address, 1, y), 0, x);
  }

  private long descend(long address, int axis, int index) {
    int block = index / size[axis];
    int start = block * size[axis];
    int cell = cell(address) * Math.min(size[axis], shape[axis] - start) + index - start;
    return (long) (block(address) * across[axis] + block) << 32 | cell;
  }

  static int block(long address) {
    return (int) (address >>> 32);
  }

  static int cell(long address) {
    return (int) address;
  }
}
