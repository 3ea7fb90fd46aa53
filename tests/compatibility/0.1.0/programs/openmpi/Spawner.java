import java.nio.file.Path;
import mpi.*;

/** The guide's code for starting processes. Its workers run this class too. */
public class Spawner {
  public static void main(String[] args) {
    MPI.Init(args);
    int[] sum = new int[1];
    Intercomm parent = Intercomm.getParent();
    if (parent.isNull()) {
      String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
      String[] argv = {"-cp", System.getProperty("java.class.path"), "Spawner"};
      Intercomm workers = MPI.COMM_WORLD.spawn(java, argv, 2, MPI.INFO_NULL, 0, null);
      workers.reduce(null, sum, 1, MPI.INT, MPI.SUM, MPI.ROOT);
      System.out.println("the workers sent " + sum[0]);
      workers.disconnect();
    } else {
      parent.reduce(new int[] {parent.getRank() + 1}, null, 1, MPI.INT, MPI.SUM, 0);
      parent.disconnect();
    }
    MPI.Finalize();
  }
}
