package bench;

import java.util.Arrays;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.User_function;

/**
 * Prints the transfers that the busiest rank asks of the MPI library in each collective, and the
 * instructions of the root outside it. It runs with {@code c/count.c} preloaded, and interpreted,
 * so that the counts do not depend on the compiler.
 */
public final class Counted {
  private static final int REPEATS = 3;

  private Counted() {}

  /** Takes the path of the preloaded library. */
  public static void main(String[] args) {
    System.load(args[0]);
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int[] out = new int[world.Size()];
    int[] in = new int[world.Size()];
    int[] ones = IntStream.generate(() -> 1).limit(in.length).toArray();
    int[] places = IntStream.range(0, in.length).toArray();
    Datatype type = MPI.INT;
    count("Barrier", true, world::Barrier);
    count("Bcast", true, () -> world.Bcast(in, 0, 1, type, 0));
    count("Allreduce", true, () -> world.Allreduce(out, 0, in, 0, 1, type, MPI.SUM));
    count("Scan", true, () -> world.Scan(out, 0, in, 0, 1, type, MPI.SUM));
    count("Gather", true, () -> world.Gather(out, 0, 1, type, in, 0, 1, type, 0));
    count("Allgather", true, () -> world.Allgather(out, 0, 1, type, in, 0, 1, type));
    count("Alltoall", true, () -> world.Alltoall(out, 0, 1, type, in, 0, 1, type));
    count("Gatherv", true, () -> world.Gatherv(out, 0, 1, type, in, 0, ones, places, type, 0));
    count(
        "Alltoallv",
        true,
        () -> world.Alltoallv(out, 0, ones, places, type, in, 0, ones, places, type));
    count("Reduce_scatter", true, () -> world.Reduce_scatter(out, 0, in, 0, ones, type, MPI.SUM));
    countObjects(world);
    MPI.Finalize();
  }

  /** These poll for messages, so their instructions would tell only how long they have waited. */
  private static void countObjects(Intracomm world) {
    Object[] out = new Object[world.Size()];
    Object[] in = new Object[world.Size()];
    Arrays.fill(out, "text");
    Datatype type = MPI.OBJECT;
    Op last = new Op(new Last(), false);
    count("Bcast of objects", false, () -> world.Bcast(out, 0, 1, type, 0));
    count("Allgather of objects", false, () -> world.Allgather(out, 0, 1, type, in, 0, 1, type));
    count("Alltoall of objects", false, () -> world.Alltoall(out, 0, 1, type, in, 0, 1, type));
    count("Allreduce of objects", false, () -> world.Allreduce(out, 0, in, 0, 1, type, last));
    count("Scan of objects", false, () -> world.Scan(out, 0, in, 0, 1, type, last));
  }

  /** The operation whose result is its second operand, which is in place already. */
  private static final class Last extends User_function {
    @Override
    public void Call(Object in, int inAt, Object inOut, int inOutAt, int count, Datatype type) {}
  }

  private static void count(String name, boolean steps, Runnable call) {
    boolean isRoot = MPI.COMM_WORLD.Rank() == 0;
    call.run();
    long instructions = Long.MAX_VALUE;
    for (int i = 0; i < REPEATS; i++) {
      begin(steps && isRoot);
      call.run();
      instructions = Math.min(instructions, end());
    }
    long[] most = new long[1];
    MPI.COMM_WORLD.Reduce(new long[] {calls()}, 0, most, 0, 1, MPI.LONG, MPI.MAX, 0);
    if (isRoot) {
      System.out.println("count\t" + name + "\t" + most[0] + (steps ? ", " + instructions : ""));
    }
  }

  private static native void begin(boolean steps);

  /** Returns the instructions since {@link #begin}. */
  private static native long end();

  private static native long calls();
}
