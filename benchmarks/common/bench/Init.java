package bench;

/** A rank that prints the nanoseconds from the start of {@code main} until Init returns. */
public final class Init {
  private Init() {}

  /** Takes no arguments. */
  public static void main(String[] args) throws ReflectiveOperationException {
    long start = System.nanoTime();
    World world = World.load();
    int rank = world.init(args, Threads.ONE);
    long nanos = System.nanoTime() - start;
    if (rank == 0) {
      System.out.println("time " + nanos);
    }
    world.finish();
  }
}
