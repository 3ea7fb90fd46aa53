import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import mpi.Datatype;
import mpi.File;
import mpi.Intracomm;
import mpi.MPI;

/**
 * Writes a matrix to one file, row by row, although each rank holds a band of its columns.
 *
 * <p>Run it with {@code mpirun -n 4 java -cp mpi.jar MatrixFile.java [matrix.bin]}.
 */
public class MatrixFile {
  static final int ROWS = 200;
  static final int BAND = 50;

  public static void main(String[] args) throws IOException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    String name = args.length > 0 ? args[0] : "matrix.bin";
    int columns = BAND * world.getSize();
    int first = BAND * world.getRank();

    // Each entry is its own index in the whole matrix.
    double[] band = new double[ROWS * BAND];
    Arrays.setAll(band, i -> i / BAND * columns + first + i % BAND);

    int[] whole = {ROWS, columns};
    int[] part = {ROWS, BAND};
    int[] start = {0, first};
    try (Datatype view = Datatype.createSubarray(whole, part, start, MPI.ORDER_C, MPI.DOUBLE);
        File file = new File(world, name, MPI.MODE_CREATE | MPI.MODE_WRONLY)) {
      view.commit();
      file.setSize(0);
      file.setView(0, MPI.DOUBLE, view, "native");
      file.writeAll(band, band.length, MPI.DOUBLE);
    }

    world.barrier();
    if (world.getRank() == 0) {
      check(Path.of(name), ROWS * columns);
      System.out.println(name + " is correct: " + ROWS + " x " + columns + " doubles");
    }
    MPI.Finalize();
  }

  static void check(Path file, int entries) throws IOException {
    double[] expected = new double[entries];
    Arrays.setAll(expected, i -> i);
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.nativeOrder());
    if (!bytes.asDoubleBuffer().equals(DoubleBuffer.wrap(expected))) {
      throw new IllegalStateException(file + " does not hold the matrix");
    }
  }
}
