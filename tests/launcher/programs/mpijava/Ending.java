import java.io.File;
import java.util.concurrent.locks.LockSupport;
import mpi.MPI;

/** Rank 1 ends in the way that the last argument names, while rank 0 waits for it. */
public class Ending {
  public static void main(String[] args) throws InterruptedException {
    String way = args[args.length - 1];
    boolean ends = args[0].equals("1");
    if (ends && way.equals("exit-before-init")) {
      System.exit(6);
    }
    if (ends && way.equals("throw-before-init")) {
      throw new IllegalStateException("thrown on purpose");
    }
    MPI.Init(args);
    if (System.getProperty("checkpoint") != null) {
      Runtime.getRuntime().addShutdownHook(new Thread(Ending::saveSlowly));
    }
    if (way.equals("never")) {
      MPI.COMM_WORLD.Barrier();
      System.out.print("waiting " + MPI.COMM_WORLD.Rank() + "\n");
      Thread.sleep(60_000);
    }
    if (ends) {
      switch (way) {
        case "exit" -> System.exit(4);
        case "abort" -> MPI.COMM_WORLD.Abort(5);
        case "throw" -> throw new IllegalStateException("thrown on purpose");
        default -> {}
      }
    }
    MPI.COMM_WORLD.Barrier();
    MPI.Finalize();
    if (ends && way.equals("exit-after-finalize")) {
      System.exit(7);
    }
  }

  /** Its output wakes the launcher, which then looks at what has become of its children. */
  private static void saveSlowly() {
    for (int i = 0; i < 10; i++) {
      System.out.println("saving");
      LockSupport.parkNanos(10_000_000);
    }
    new File(System.getProperty("checkpoint")).mkdir();
  }
}
