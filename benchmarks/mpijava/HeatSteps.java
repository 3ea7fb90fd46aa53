import java.util.Arrays;
import java.util.function.DoubleSupplier;
import mpi.Cartcomm;

/** Runs steps of the heat example itself, as {@code heat.c} does. */
public final class HeatSteps implements DoubleSupplier {
  private final int rank;
  private final Heat.Block block;

  /** Starts from a warm plate, of which each of two ranks has half of the rows. */
  public HeatSteps(Cartcomm grid) {
    rank = grid.Rank();
    block = new Heat.Block(grid, Heat.SIZE / 2, Heat.SIZE);
    for (int y = 1; y <= block.rows; y++) {
      Arrays.fill(block.cells, block.at(y, 1), block.at(y, block.columns + 1), 50 + 50 * rank);
    }
  }

  /** Runs a step, and returns the cell in the inner corner. */
  @Override
  public double getAsDouble() {
    block.step();
    return block.cells[block.at(rank == 0 ? block.rows : 1, 1)];
  }
}
