import java.nio.file.Path;
import mpi.MPI;
import mpi4j.grid.Grid;

/** The first program of the page on grids. Its argument is etopo5.cdf. */
public class Depth {
  public static void main(String[] args) {
    MPI.Init(args);
    try (Grid grid = Grid.builder(MPI.COMM_WORLD).level(Path.of(args[0]), "ROSE").open()) {
      System.out.println(grid.getFloat(new double[] {142.25, 11.33}));
    }
    MPI.Finalize();
  }
}
