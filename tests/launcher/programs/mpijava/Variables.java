import mpi.MPI;

/** Each rank prints the environment variables that its arguments name, as it was given them. */
public class Variables {
  public static void main(String[] args) {
    // Init adds variables, which Java sees if it has not read the environment before.
    var environment = System.getenv();
    for (String name : MPI.Init(args)) {
      System.out.printf("%d %s=%s%n", MPI.COMM_WORLD.Rank(), name, environment.get(name));
    }
    MPI.Finalize();
  }
}
