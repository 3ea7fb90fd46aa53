import mpi.Intracomm;
import mpi.MPI;

/**
 * Estimates the area of the Mandelbrot set, ever more exactly. Each rank takes a block of rows, and
 * those near the real axis cost far more. With the argument {@code dealt}, rows go round the ranks.
 *
 * <p>Run it with {@code mpi4j run -n 4 --profile Mandelbrot.java} to see the imbalance.
 */
public class Mandelbrot {
  static final int SIZE = 600;
  static final int STEPS = 12;

  public static void main(String[] args) {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.getRank();
    int ranks = world.getSize();
    boolean isDealt = args.length > 0 && args[0].equals("dealt");

    long[] inside = new long[1];
    for (int step = 1; step <= STEPS; step++) {
      inside[0] = 0;
      for (int row = 0; row < SIZE; row++) {
        int owner = isDealt ? row % ranks : row * ranks / SIZE;
        inside[0] += owner == rank ? countInside(row, 50 * step) : 0;
      }
      world.allReduce(inside, 1, MPI.LONG, MPI.SUM);
    }
    if (rank == 0) {
      System.out.printf("area %.3f%n", 2 * 2.5 * 1.25 * inside[0] / SIZE / SIZE);
    }
    MPI.Finalize();
  }

  /** Returns how many points of a row of the upper half have not escaped after so many turns. */
  static int countInside(int row, int turns) {
    double imaginary = 1.25 * (row + 0.5) / SIZE;
    int count = 0;
    for (int column = 0; column < SIZE; column++) {
      double real = 2.5 * (column + 0.5) / SIZE - 2;
      double x = 0;
      double y = 0;
      for (int turn = 0; turn < turns && x * x + y * y <= 4; turn++) {
        double next = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next;
      }
      count += x * x + y * y <= 4 ? 1 : 0;
    }
    return count;
  }
}
