import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi4j.typed.TypedComm;

/**
 * Moves particles round a ring, of which each rank owns an arc, and saves them in one file. A
 * second run goes on from that checkpoint, on any number of ranks:
 *
 * <pre>
 * mpi4j run -n 4 Particles.java particles.bin
 * mpi4j run -n 3 Particles.java particles.bin restart</pre>
 *
 * <p>The file is an array of C structs, which numpy reads too:
 *
 * <pre>np.fromfile("particles.bin", np.dtype([("x", "f8"), ("v", "f8"), ("id", "i4")], align=True))
 * </pre>
 */
public class Particles {
  static final int PARTICLES = 20_000;
  static final int STEPS = 20;

  record Particle(double x, double v, int id) {
    static Particle atStart(int id) {
      Random random = new Random(31L * id * id);
      return new Particle(random.nextDouble(), random.nextGaussian() / 50, id);
    }

    Particle moved() {
      return new Particle((x + v + 1) % 1, v - StrictMath.sin(2 * Math.PI * x) / 1000, id);
    }

    int owner(int ranks) {
      return (int) (x * ranks);
    }
  }

  static final Datatype PARTICLE = Datatype.of(Particle.class);

  public static void main(String[] args) {
    MPI.Init(args);
    TypedComm world = TypedComm.of(MPI.COMM_WORLD);
    String checkpoint = args.length > 0 ? args[0] : "particles.bin";
    boolean restarts = args.length > 1;

    List<Particle> mine = restarts ? load(world, checkpoint) : create(world);
    for (int step = 0; step < STEPS; step++) {
      List<Particle> moved = mine.stream().map(Particle::moved).toList();
      mine = world.exchange(moved, particle -> particle.owner(world.size()));
    }
    if (!restarts) {
      save(mine, checkpoint);
    }

    check(world, mine, restarts ? 2 * STEPS : STEPS);
    MPI.Finalize();
  }

  static void save(List<Particle> mine, String name) {
    try (File file = new File(MPI.COMM_WORLD, name, MPI.MODE_CREATE | MPI.MODE_WRONLY)) {
      file.setSize(0);
      file.writeOrdered(mine.toArray(new Particle[0]), mine.size(), PARTICLE);
    }
  }

  /** Each rank reads an equal share. The next exchange takes the particles to their owners. */
  static List<Particle> load(TypedComm world, String name) {
    try (File file = new File(MPI.COMM_WORLD, name, MPI.MODE_RDONLY)) {
      long all = file.getSize() / PARTICLE.getExtent();
      Particle[] share = new Particle[(int) ((all + world.rank()) / world.size())];
      file.readOrdered(share, share.length, PARTICLE);
      return List.of(share);
    }
  }

  static List<Particle> create(TypedComm world) {
    IntStream ids = IntStream.range(0, PARTICLES).filter(id -> id % world.size() == world.rank());
    return ids.mapToObj(Particle::atStart).toList();
  }

  /** This rank must have just the particles that a single process finds in its arc. */
  static void check(TypedComm world, List<Particle> mine, int steps) {
    List<Particle> all = IntStream.range(0, PARTICLES).mapToObj(Particle::atStart).toList();
    for (int step = 0; step < steps; step++) {
      all = all.stream().map(Particle::moved).toList();
    }
    List<Particle> due = all.stream().filter(it -> it.owner(world.size()) == world.rank()).toList();
    if (!world.all(mine.stream().sorted((a, b) -> a.id - b.id).toList().equals(due))) {
      throw new IllegalStateException("particles were lost or changed");
    }
    if (world.rank() == 0) {
      System.out.printf(
          "%d particles are correct after %d steps, on %d ranks%n", PARTICLES, steps, world.size());
    }
  }
}
