import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import javax.imageio.ImageIO;
import mpi.Cartcomm;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.ShiftParms;

/**
 * Heat spreads through a square plate whose edges are kept cold. The ranks form a grid, and each
 * computes one block of the plate.
 *
 * <p>Run it with {@code mpi4j run -n 4 Heat.java [picture.png [steps]]}.
 */
public class Heat {
  /** Cells along an edge of the plate. */
  static final int SIZE = 480;

  /** Diffusivity times the time step, over the area of a cell. The scheme is stable up to 0.25. */
  static final double ALPHA = 0.2;

  static final int ROOT = 0;
  static final int TAG = 0;

  public static void main(String[] launcherArgs) throws IOException {
    String[] args = MPI.Init(launcherArgs);
    File picture = new File(args.length > 0 ? args[0] : "heat.png");
    int steps = args.length > 1 ? Integer.parseInt(args[1]) : 600;

    // Only the root ever holds the whole plate.
    boolean isRoot = MPI.COMM_WORLD.Rank() == ROOT;
    double[] start = isRoot ? hotShapes() : null;
    double[] result = simulate(MPI.COMM_WORLD, start, steps, true);

    if (isRoot) {
      // A cell's arithmetic is the same however the plate is cut, so the results must be equal.
      if (!Arrays.equals(result, simulate((Intracomm) MPI.COMM_SELF, start, steps, false))) {
        throw new IllegalStateException("the result differs from that of one rank");
      }
      System.out.println("The result agrees with that of one rank, bit for bit.");
      ImageIO.write(draw(result), "png", picture);
      System.out.println("Wrote " + picture);
    }
    MPI.Finalize();
  }

  /** Takes the plate at the root, and returns it there as it is after so many steps. */
  static double[] simulate(Intracomm comm, double[] plate, int steps, boolean showsProgress) {
    int[] dims = new int[2];
    Cartcomm.Dims_create(comm.Size(), dims);
    if (SIZE % dims[0] != 0 || SIZE % dims[1] != 0) {
      throw new IllegalArgumentException(
          "a grid of " + dims[0] + " x " + dims[1] + " ranks does not divide " + SIZE + " cells");
    }
    Cartcomm grid = comm.Create_cart(dims, new boolean[] {false, false}, false);
    boolean prints = showsProgress && grid.Rank() == ROOT;
    if (prints) {
      System.out.printf("Heat on %d x %d cells, %d x %d ranks%n", SIZE, SIZE, dims[0], dims[1]);
    }

    Block block = new Block(grid, SIZE / dims[0], SIZE / dims[1]);
    block.scatter(plate);
    for (int step = 1; step <= steps; step++) {
      block.step();
      if (showsProgress && step % Math.max(1, steps / 10) == 0) {
        double[] hottest = new double[1];
        grid.Reduce(new double[] {block.hottest()}, 0, hottest, 0, 1, MPI.DOUBLE, MPI.MAX, ROOT);
        if (prints) {
          System.out.printf("step %5d of %d: hottest cell %6.2f%n", step, steps, hottest[0]);
        }
      }
    }
    double[] result = block.gather();
    grid.Free();
    return result;
  }

  /**
   * One rank's cells, row by row, inside a halo: a frame of one cell that mirrors the neighbours'
   * edges. Beyond the plate the neighbour is {@code PROC_NULL}, so there the halo stays at zero.
   */
  static final class Block {
    final Cartcomm grid;
    final int rows;
    final int columns;
    final int stride;
    final ShiftParms vertical;
    final ShiftParms horizontal;
    final Datatype row;
    final Datatype column;
    double[] cells;
    double[] next;

    Block(Cartcomm grid, int rows, int columns) {
      this.grid = grid;
      this.rows = rows;
      this.columns = columns;
      stride = columns + 2;
      cells = new double[(rows + 2) * stride];
      next = new double[cells.length];
      vertical = grid.Shift(0, 1);
      horizontal = grid.Shift(1, 1);
      row = Datatype.Contiguous(columns, MPI.DOUBLE);
      column = Datatype.Vector(rows, 1, stride, MPI.DOUBLE);
      row.Commit();
      column.Commit();
    }

    /** Returns the index of a cell. The block's own rows and columns count from 1. */
    int at(int y, int x) {
      return y * stride + x;
    }

    /** Advances one time step: the halo exchange, then the five-point stencil. */
    void step() {
      shift(row, at(rows, 1), vertical.rank_dest, at(0, 1), vertical.rank_source);
      shift(row, at(1, 1), vertical.rank_source, at(rows + 1, 1), vertical.rank_dest);
      shift(column, at(1, columns), horizontal.rank_dest, at(1, 0), horizontal.rank_source);
      shift(column, at(1, 1), horizontal.rank_source, at(1, columns + 1), horizontal.rank_dest);

      double[] old = cells;
      for (int y = 1; y <= rows; y++) {
        // Each cell is read once along the row: as right, which then becomes here, and then left.
        double left = old[at(y, 0)];
        double here = old[at(y, 1)];
        for (int i = at(y, 1), end = i + columns; i < end; i++) {
          double right = old[i + 1];
          next[i] = here + ALPHA * (old[i - stride] + old[i + stride] + left + right - 4 * here);
          left = here;
          here = right;
        }
      }
      cells = next;
      next = old;
    }

    /** Sends an edge to one neighbour, and fills the opposite halo from the other. */
    void shift(Datatype shape, int edge, int dest, int halo, int source) {
      grid.Sendrecv(cells, edge, 1, shape, dest, TAG, cells, halo, 1, shape, source, TAG);
    }

    double hottest() {
      double hottest = 0;
      for (int y = 1; y <= rows; y++) {
        for (int x = 1; x <= columns; x++) {
          hottest = Math.max(hottest, cells[at(y, x)]);
        }
      }
      return hottest;
    }

    /** Scatter hands out consecutive pieces, so the root first lines the blocks up by rank. */
    void scatter(double[] plate) {
      double[] blocks = null;
      if (grid.Rank() == ROOT) {
        blocks = new double[SIZE * SIZE];
        for (int line = 0; line < grid.Size() * rows; line++) {
          System.arraycopy(plate, placeInPlate(line), blocks, line * columns, columns);
        }
      }
      double[] own = new double[rows * columns];
      grid.Scatter(blocks, 0, own.length, MPI.DOUBLE, own, 0, own.length, MPI.DOUBLE, ROOT);
      for (int y = 0; y < rows; y++) {
        System.arraycopy(own, y * columns, cells, at(y + 1, 1), columns);
      }
    }

    /** The reverse of {@link #scatter}: returns the plate at the root, and null elsewhere. */
    double[] gather() {
      double[] own = new double[rows * columns];
      for (int y = 0; y < rows; y++) {
        System.arraycopy(cells, at(y + 1, 1), own, y * columns, columns);
      }
      double[] blocks = grid.Rank() == ROOT ? new double[SIZE * SIZE] : null;
      grid.Gather(own, 0, own.length, MPI.DOUBLE, blocks, 0, own.length, MPI.DOUBLE, ROOT);
      if (blocks == null) {
        return null;
      }
      double[] plate = new double[SIZE * SIZE];
      for (int line = 0; line < grid.Size() * rows; line++) {
        System.arraycopy(blocks, line * columns, plate, placeInPlate(line), columns);
      }
      return plate;
    }

    /** Returns where one row of the lined-up blocks starts in the plate. */
    int placeInPlate(int line) {
      int[] coords = grid.Coords(line / rows);
      return (coords[0] * rows + line % rows) * SIZE + coords[1] * columns;
    }
  }

  /** Returns a cold plate with a ring, a disc and a bar at 100 degrees. */
  static double[] hotShapes() {
    double[] plate = new double[SIZE * SIZE];
    for (int i = 0; i < plate.length; i++) {
      double x = (double) (i % SIZE) / SIZE;
      double y = (double) (i / SIZE) / SIZE;
      boolean ring = Math.abs(Math.hypot(x - 0.5, y - 0.45) - 0.3) < 0.03;
      boolean disc = Math.hypot(x - 0.45, y - 0.45) < 0.08;
      boolean bar = x > 0.3 && x < 0.95 && y > 0.86 && y < 0.92;
      plate[i] = ring || disc || bar ? 100 : 0;
    }
    return plate;
  }

  /** Paints 0 to 100 degrees as black, red, yellow and white. */
  static BufferedImage draw(double[] plate) {
    BufferedImage image = new BufferedImage(SIZE, SIZE, BufferedImage.TYPE_INT_RGB);
    for (int i = 0; i < plate.length; i++) {
      double glow = 3 * plate[i] / 100;
      Color colour = new Color(clamp(glow), clamp(glow - 1), clamp(glow - 2));
      image.setRGB(i % SIZE, i / SIZE, colour.getRGB());
    }
    return image;
  }

  static float clamp(double value) {
    return (float) Math.max(0, Math.min(1, value));
  }
}
