import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import mpi.Cartcomm;
import mpi.MPI;

/** Runs steps of the heat example itself, as {@code heat.c} does. */
public final class HeatSteps implements IntToDoubleFunction {
  private final int rank = MPI.COMM_WORLD.Rank();
  private final Heat.Block block;

  /** Starts from a warm plate, of which each of two ranks has half of the rows. */
  public HeatSteps() {
    Cartcomm grid = MPI.COMM_WORLD.Create_cart(new int[] {2, 1}, new boolean[2], false);
    block = new Heat.Block(grid, Heat.SIZE / 2, Heat.SIZE);
    for (int y = 1; y <= block.rows; y++) {
      Arrays.fill(block.cells, block.at(y, 1), block.at(y, block.columns + 1), 50 + 50 * rank);
    }
  }

  @Override
  public double applyAsDouble(int steps) {
    for (int step = 0; step < steps; step++) {
      block.step();
    }
    return block.cells[block.at(rank == 0 ? block.rows : 1, 1)];
  }
}
