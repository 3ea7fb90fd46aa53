import java.nio.file.Files;
import java.nio.file.Path;
import mpi.MPI;

/** Rank 0 works until a file exists. Rank 2 waits for its message, and the rest in a barrier. */
public class Stuck {
  public static void main(String[] args) throws InterruptedException {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.Rank();
    int[] value = {rank == 0 ? 42 : 0};
    System.out.println(rank + " pid=" + ProcessHandle.current().pid());
    if (rank == 0) {
      while (!Files.exists(Path.of(args[0]))) {
        Thread.sleep(20);
      }
      if (MPI.COMM_WORLD.Size() > 2) {
        MPI.COMM_WORLD.Send(value, 0, 1, MPI.INT, 2, 7);
      }
    } else if (rank == 2) {
      MPI.COMM_WORLD.Recv(value, 0, 1, MPI.INT, 0, 7);
      System.out.println(rank + " got=" + value[0]);
    }
    MPI.COMM_WORLD.Barrier();
    MPI.Finalize();
  }
}
