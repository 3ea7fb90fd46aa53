import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/**
 * Smooths a ring of cells, of which each rank owns a stretch. The cells at its ends travel while it
 * works on the others.
 *
 * <p>Run it with {@code mpirun -n 4 java -cp mpi.jar Halo.java}.
 */
public class Halo {
  static final int CELLS = 1000;
  static final int STEPS = 50;
  static final int LEFTWARDS = 0;
  static final int RIGHTWARDS = 1;

  public static void main(String[] args) {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int first = world.getRank() * CELLS;
    double[] own = smooth(world, initial(first, CELLS));

    // One rank alone, with the whole ring, must get the same numbers.
    double[] whole = smooth(MPI.COMM_SELF, initial(0, world.getSize() * CELLS));
    if (!Arrays.equals(own, 1, CELLS + 1, whole, first + 1, first + CELLS + 1)) {
      throw new IllegalStateException("the cells differ from those of a single rank");
    }
    world.barrier();
    if (world.getRank() == 0) {
      System.out.println(STEPS + " steps on " + world.getSize() + " ranks are correct");
    }
    MPI.Finalize();
  }

  /** Returns cells with a halo cell at each end. */
  static double[] initial(int first, int count) {
    double[] cells = new double[count + 2];
    Arrays.setAll(cells, i -> Math.sin(0.1 * (first + i)));
    return cells;
  }

  static double[] smooth(Intracomm comm, double[] cells) {
    int left = (comm.getRank() + comm.getSize() - 1) % comm.getSize();
    int right = (comm.getRank() + 1) % comm.getSize();
    int last = cells.length - 2;
    double[] next = new double[cells.length];
    for (int step = 0; step < STEPS; step++) {
      Request[] halo = {
        comm.iRecv(cells, 1, MPI.DOUBLE, left, RIGHTWARDS),
        comm.iRecv(MPI.slice(cells, last + 1), 1, MPI.DOUBLE, right, LEFTWARDS),
        comm.iSend(MPI.slice(cells, 1), 1, MPI.DOUBLE, left, LEFTWARDS),
        comm.iSend(MPI.slice(cells, last), 1, MPI.DOUBLE, right, RIGHTWARDS)
      };
      for (int i = 2; i < last; i++) {
        next[i] = mean(cells, i);
      }
      Request.waitAll(halo);
      next[1] = mean(cells, 1);
      next[last] = mean(cells, last);

      double[] spare = cells;
      cells = next;
      next = spare;
    }
    return cells;
  }

  static double mean(double[] cells, int i) {
    return (cells[i - 1] + cells[i] + cells[i + 1]) / 3;
  }
}
