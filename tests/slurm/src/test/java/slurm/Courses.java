package slurm;

import static mpi.MPI.COMM_WORLD;

import java.lang.reflect.Field;
import java.nio.file.Path;
import mpi.MPI;
import mpi4j.support.Suite;

/** The program of the jobs. Its arguments are a course, and the rank that takes it. */
public final class Courses {
  /** Starts the line that tells when a rank began to end, in milliseconds since the epoch. */
  static final String STAMP = "ending at ";

  static final int LINES = 2000;

  private Courses() {}

  /** Runs one rank. */
  public static void main(String[] args) throws Exception {
    String course = args[0];
    String chosen = args.length > 1 ? args[1] : "";
    if (course.equals("failsEarly") && chosen.equals(System.getenv("SLURM_PROCID"))) {
      System.out.println(STAMP + System.currentTimeMillis());
      throw new IllegalStateException("no input");
    }
    MPI.Init(args);
    int rank = COMM_WORLD.Rank();
    int[] sum = {1};
    COMM_WORLD.Allreduce(sum, 0, sum, 0, 1, MPI.INT, MPI.SUM);
    switch (course) {
      case "host" -> System.out.println(MPI.Get_processor_name() + " in " + sum[0]);
      case "prints" -> print(rank);
      case "saves" -> Runtime.getRuntime().addShutdownHook(new Thread(() -> save(rank)));
      default -> System.out.println(rank + " of " + sum[0]);
    }
    if (!chosen.equals(Integer.toString(rank))) {
      COMM_WORLD.Barrier();
    }
    if (chosen.isEmpty()) {
      MPI.Finalize();
    } else if (chosen.equals(Integer.toString(rank))) {
      System.out.println(STAMP + System.currentTimeMillis());
      end(course);
    }
  }

  /** Returns the folder of this class. */
  static Path classes() {
    return Suite.root().resolve("tests/slurm/build/classes/java/test");
  }

  private static void end(String course) throws Exception {
    switch (course) {
      case "exits", "prints" -> System.exit(7);
      case "halts" -> Runtime.getRuntime().halt(7);
      case "crashes" -> crash();
      case "KILL", "TERM" ->
          new ProcessBuilder("sh", "-c", "kill -" + course + " $PPID").start().waitFor();
      default -> System.out.println("step " + step());
    }
    Thread.sleep(60_000);
  }

  private static String step() {
    return System.getenv("SLURM_JOB_ID") + "." + System.getenv("SLURM_STEP_ID");
  }

  private static void crash() throws ReflectiveOperationException {
    Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
    field.setAccessible(true);
    field.getType().getMethod("putAddress", long.class, long.class).invoke(field.get(null), 8L, 0L);
  }

  static String line(int rank, int number) {
    return rank + " " + number + " " + "x".repeat(100);
  }

  private static void print(int rank) {
    for (int number = 0; number < LINES; number++) {
      (number % 2 == 0 ? System.out : System.err).println(line(rank, number));
    }
    COMM_WORLD.Barrier();
  }

  /** The last rank takes longer than any other is given to follow a rank that has ended. */
  private static void save(int rank) {
    try {
      Thread.sleep(2500L * rank);
      System.out.println(rank + " has saved");
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
