package mpi4j.grid;

/** A store without blocks, where an address is a cell's number in the file. */
abstract class RowMajorStore extends Store {
  final long row;
  final long plane;
  final long volume;

  RowMajorStore(int[] shape) {
    row = shape[0];
    plane = row * shape[1];
    volume = plane * shape[2];
  }

  @Override
  final long address(int x, int y, int z, int t) {
    return x + y * row + z * plane + t * volume;
  }
}
