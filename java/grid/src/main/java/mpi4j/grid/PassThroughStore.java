package mpi4j.grid;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.LongAdder;

/** Reads each cell from the file. */
final class PassThroughStore extends RowMajorStore {
  private static final int[] ONE_CELL = {1, 1, 1, 1};

  private final Variable variable;
  private final Blocks cells;
  private final LongAdder reads = new LongAdder();

  PassThroughStore(Variable variable) {
    super(variable.shape());
    this.variable = variable;
    cells = new Blocks(variable.shape(), ONE_CELL);
  }

  @Override
  ByteBuffer page(long address) {
    reads.increment();
    return variable.read(cells.box(address));
  }

  @Override
  int cell(long address) {
    return 0;
  }

  @Override
  long misses() {
    return reads.sum();
  }
}
