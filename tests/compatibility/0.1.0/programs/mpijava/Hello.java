import java.util.List;
import mpi.MPI;

/** The program that the pages on commands and on migrating start. */
public class Hello {
  public static void main(String[] args) {
    List<String> own = List.of(MPI.Init(args));
    int rank = MPI.COMM_WORLD.Rank();
    System.out.printf("rank %d of %d: %s from %d%n", rank, MPI.COMM_WORLD.Size(), own, args.length);
    MPI.Finalize();
  }
}
