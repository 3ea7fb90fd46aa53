import java.nio.LongBuffer;
import mpi.Comm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Win;

/**
 * Keeps one copy of a table on each node. The node's ranks fill it together, and then each reads
 * all of it as plain memory.
 *
 * <p>Run it with {@code mpirun -n 4 java -cp mpi.jar SharedTable.java}.
 */
public class SharedTable {
  static final int ENTRIES = 1_000_000;

  public static void main(String[] args) {
    MPI.Init(args);
    try (Intracomm node = MPI.COMM_WORLD.splitType(Comm.TYPE_SHARED, 0, MPI.INFO_NULL);
        Win win =
            Win.allocateShared(
                node.getRank() == 0 ? (long) ENTRIES * Long.BYTES : 0,
                Long.BYTES,
                MPI.INFO_NULL,
                node)) {
      LongBuffer squares = win.getBuffer(0).asLongBuffer();
      int first = (int) ((long) ENTRIES * node.getRank() / node.getSize());
      int end = (int) ((long) ENTRIES * (node.getRank() + 1) / node.getSize());

      win.fence(0);
      for (int i = first; i < end; i++) {
        squares.put(i, (long) i * i);
      }
      win.fence(0); // Every rank's stores are now visible to all.

      long sum = 0;
      for (int i = 0; i < ENTRIES; i++) {
        sum += squares.get(i);
      }
      if (sum != (ENTRIES - 1L) * ENTRIES * (2L * ENTRIES - 1) / 6) {
        throw new IllegalStateException("the squares add up to " + sum);
      }
      if (node.getRank() == 0) {
        System.out.println("the table that " + node.getSize() + " ranks share is correct");
      }
    }
    MPI.Finalize();
  }
}
