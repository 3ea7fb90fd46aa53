package bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleSupplier;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi4j.typed.TypedComm;

/**
 * One of two ranks that time typed calls in turn with the same written by hand. It takes the
 * rounds, and the number of records to exchange. It prints a name and a {@link Figure} for each.
 */
public final class TypedRank {
  private record Particle(double x, double y, double z, long id) {}

  /** Both ways return the same number, which depends on what has arrived. */
  private record Pair(String name, DoubleSupplier typed, DoubleSupplier byHand) {}

  private static final Datatype PARTICLE = Datatype.of(Particle.class);

  private final Intracomm comm = MPI.COMM_WORLD;
  private final TypedComm world = TypedComm.of(comm);
  private final int size = world.size();
  private final Random random = new Random(world.rank());

  private TypedRank() {}

  /** Times all pairs. */
  public static void main(String[] args) {
    World job = new ApiWorld();
    int rank = job.init(args, Threads.ONE);
    Stopwatch watch = new Stopwatch(job, Integer.parseInt(args[0]));
    List<Pair> pairs = new TypedRank().pairs(Integer.parseInt(args[1]));
    WarmUp.repeat(job, () -> pairs.forEach(pair -> warmUp(watch, pair)));
    for (Pair pair : pairs) {
      Figure figure = watch.compare(loop(pair.typed), loop(pair.byHand), 1);
      if (rank == 0) {
        System.out.println(pair.name + "\t" + figure);
      }
    }
    job.finish();
  }

  private static void warmUp(Stopwatch watch, Pair pair) {
    if (pair.typed.getAsDouble() != pair.byHand.getAsDouble()) {
      throw new IllegalStateException("the two ways differ in " + pair.name);
    }
    for (Loop loop : List.of(loop(pair.typed), loop(pair.byHand))) {
      loop.run(watch.turnsInSample(loop));
    }
  }

  private static Loop loop(DoubleSupplier call) {
    return new Loop() {
      private double answers;

      @Override
      public void run(int turns) {
        for (int turn = 0; turn < turns; turn++) {
          answers += call.getAsDouble();
        }
      }

      @Override
      public long close() {
        return (long) answers;
      }
    };
  }

  private List<Pair> pairs(int records) {
    List<Pair> pairs = new ArrayList<>();
    double own = random.nextDouble();
    pairs.add(new Pair("`sum` of a double", () -> world.sum(own), () -> sum(own)));
    for (int length : new int[] {8, 4096, 262_144}) {
      double[] numbers = random.doubles(length + world.rank()).toArray();
      pairs.add(
          new Pair(
              "`concat` of " + length + " doubles",
              () -> last(world.concat(numbers)),
              () -> last(concat(numbers))));
      pairs.add(
          new Pair(
              "`exchange` of " + length + " doubles",
              () -> last(world.exchange(numbers, this::owner)),
              () -> last(exchange(numbers))));
    }
    List<Particle> particles = new ArrayList<>();
    random.doubles(records).forEach(x -> particles.add(new Particle(x, 0, 0, particles.size())));
    pairs.add(
        new Pair(
            "`exchange` of " + records + " records",
            () -> world.exchange(particles, particle -> owner(particle.x)).get(records / 2).x,
            () -> exchange(particles)[records / 2].x));
    return pairs;
  }

  private static double last(double[] numbers) {
    return numbers.length == 0 ? 0 : numbers[numbers.length - 1];
  }

  private int owner(double x) {
    return (int) (x * size);
  }

  private double sum(double own) {
    double[] sum = {own};
    comm.allReduce(sum, 1, MPI.DOUBLE, MPI.SUM);
    return sum[0];
  }

  private double[] concat(double[] own) {
    int[] counts = new int[size];
    comm.allGather(new int[] {own.length}, 1, MPI.INT, counts, 1, MPI.INT);
    int[] starts = starts(counts);
    double[] all = new double[starts[size]];
    comm.allGatherv(own, own.length, MPI.DOUBLE, all, counts, starts, MPI.DOUBLE);
    return all;
  }

  private double[] exchange(double[] own) {
    int[] sent = new int[size];
    for (double x : own) {
      sent[owner(x)]++;
    }
    int[] next = starts(sent);
    double[] sorted = new double[own.length];
    for (double x : own) {
      sorted[next[owner(x)]++] = x;
    }
    int[] got = counts(sent);
    int[] starts = starts(got);
    double[] all = new double[starts[size]];
    comm.allToAllv(sorted, sent, starts(sent), MPI.DOUBLE, all, got, starts, MPI.DOUBLE);
    return all;
  }

  private Particle[] exchange(List<Particle> own) {
    int[] sent = new int[size];
    own.forEach(particle -> sent[owner(particle.x)]++);
    int[] next = starts(sent);
    Particle[] sorted = new Particle[own.size()];
    own.forEach(particle -> sorted[next[owner(particle.x)]++] = particle);
    int[] got = counts(sent);
    int[] starts = starts(got);
    Particle[] all = new Particle[starts[size]];
    comm.allToAllv(sorted, sent, starts(sent), PARTICLE, all, got, starts, PARTICLE);
    return all;
  }

  private int[] counts(int[] sent) {
    int[] got = new int[size];
    comm.allToAll(sent, 1, MPI.INT, got, 1, MPI.INT);
    return got;
  }

  private int[] starts(int[] counts) {
    int[] starts = new int[size + 1];
    for (int rank = 0; rank < size; rank++) {
      starts[rank + 1] = starts[rank] + counts[rank];
    }
    return starts;
  }
}
