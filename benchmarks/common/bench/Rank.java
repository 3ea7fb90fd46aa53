package bench;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * One of the two ranks of a job. It takes the {@link Options} {@code rows}, {@code groups}, {@code
 * sizes}, {@code storages} and {@code rounds}, and prints a line for each case.
 *
 * <p>{@code baseline=PATH} names the library of C's loops. Without it Java's loops are timed
 * against themselves, which suits a profiler, and MPJ Express, which has no MPI under it. {@code
 * stock=PATH} runs that library alone.
 */
public final class Rank {
  private final World world;
  private final int rank;
  private final boolean hasBaseline;
  private final Stopwatch watch;

  /** Cases share their buffers where they can, to save memory. */
  private final Map<List<Object>, Data[]> buffers = new HashMap<>();

  private Rank(World world, int rank, Options options) {
    this.world = world;
    this.rank = rank;
    hasBaseline = options.has("baseline");
    if (hasBaseline) {
      System.load(options.get("baseline"));
    }
    watch = new Stopwatch(world, options.rounds());
  }

  /** Times the chosen cases. If no rows are named, those that need threads are left out. */
  public static void main(String[] args) throws Exception {
    Options options = new Options(args);
    World world = options.has("stock") ? new CWorld(options.get("stock")) : World.load();
    List<Case> cases =
        options.cases(world.api(), Runtime.version().feature()).stream()
            .filter(one -> options.has("rows") || one.row().threads == Threads.ONE)
            .toList();
    List<Threads> kinds = cases.stream().map(one -> one.row().threads).distinct().toList();
    if (kinds.size() != 1) {
      throw new IllegalArgumentException(
          "a job needs cases with one kind of threads, but the choice has " + kinds);
    }
    Threads threads = kinds.get(0);
    Rank self = new Rank(world, world.init(args, threads), options);
    if (threads == Threads.SECOND || threads == Threads.G1) {
      Thread other = new Thread(LockSupport::park);
      other.setDaemon(true);
      other.start();
    } else if (threads == Threads.STREAM) {
      // A JVM that sees one core has one worker.
      IntStream.range(0, 1 << 20).parallel().sum();
    }
    if (threads == Threads.VIRTUAL) {
      FutureTask<Void> task = new FutureTask<>(() -> self.run(cases), null);
      // Java 17, for which this is compiled, lacks the method.
      Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
      task.get();
    } else {
      self.run(cases);
    }
    world.finish();
  }

  private void run(List<Case> cases) {
    List<Operands> all = cases.stream().map(this::forJava).toList();
    WarmUp.run(world, all);
    for (Operands operands : all) {
      boolean isNew = operands.of().storage() == Storage.ADJACENT;
      Figure figure = time(isNew ? adjacent(operands.of()) : operands);
      Outcome outcome = Outcome.of(world, rank, operands, this::openJava);
      if (hasBaseline) {
        outcome.check(operands.of(), Outcome.of(world, rank, forC(operands.of()), CLoop::new));
      }
      if (rank == 0) {
        System.out.println("case\t" + operands.of() + "\t" + figure + "\t" + outcome.digest());
      }
    }
  }

  private Figure time(Operands operands) {
    // The data decide the branches of some reductions, so both loops start from the same.
    Loop java = openJava(operands.reset(rank));
    Loop c = hasBaseline ? new CLoop(forC(operands.of()).reset(rank)) : java;
    Figure figure = watch.compare(java, c, operands.of().row().units);
    if (hasBaseline) {
      c.close();
    }
    java.close();
    return figure;
  }

  /** The row that shows the noise has C's loop on Java's side too. */
  private Loop openJava(Operands operands) {
    boolean noise = hasBaseline && operands.of().row().loop.equals("noise");
    return noise ? new CLoop(operands) : world.open(operands);
  }

  private static Operands adjacent(Case of) {
    int length = of.row().blocks * of.count();
    double[] send = new double[length];
    double[] recv = new double[length];
    return new Operands(
        of, new Data(of.storage(), length, send), new Data(of.storage(), length, recv));
  }

  private Operands forJava(Case of) {
    return operands(of, of.storage(), length -> new Data(of.storage(), length));
  }

  private Operands forC(Case of) {
    return operands(of, of.storage().element, length -> new Data(of.storage().element, length));
  }

  private Operands operands(Case of, Enum<?> kind, IntFunction<Data> allocate) {
    Data[] pair =
        buffers.computeIfAbsent(
            List.of(kind, of.size(), of.row().blocks),
            absent -> {
              int length = of.row().blocks * of.count();
              return new Data[] {allocate.apply(length), allocate.apply(length)};
            });
    return new Operands(of, pair[0], pair[1]);
  }
}
