package bench;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.List;

/** Brings the JVM to the state that it has in a program which has run for a while. */
final class WarmUp {
  /** The turns of a small case at a stretch. A few such stretches make a method hot. */
  private static final int TURNS = 1024;

  /** A slow case ends its stretch after about this long. */
  private static final double STRETCH_NANOS = 2e6;

  private static final int FEWEST_PASSES = 16;
  private static final double PHASE_NANOS = 4e8;
  private static final double LIMIT_NANOS = 15e9;

  /** The compiler counts as done once it has worked for less than this share of a phase. */
  private static final double QUIET_SHARE = 0.03;

  private static volatile byte[] garbage;

  private WarmUp() {}

  /**
   * Runs all cases in turn until the compiler is done. Each call site has then seen every storage
   * and size, as in a program that makes many kinds of call.
   */
  static void run(World world, List<Operands> cases) {
    repeat(world, () -> cases.forEach(operands -> stretch(world, operands)));
  }

  /** Repeats a pass over all that is to be measured until the compiler is done. */
  static void repeat(World world, Runnable pass) {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    long start = System.nanoTime();
    int passes = 0;
    boolean quiet = false;
    while (!(quiet && passes >= FEWEST_PASSES) && since(world, start) < LIMIT_NANOS) {
      long phase = System.nanoTime();
      long millis = compiler.getTotalCompilationTime();
      do {
        pass.run();
        passes++;
      } while (since(world, phase) < PHASE_NANOS);
      double busyNanos = world.max(compiler.getTotalCompilationTime() - millis) * 1e6;
      quiet = busyNanos < QUIET_SHARE * since(world, phase);
    }
    useYoungGenerationOnce();
  }

  private static void stretch(World world, Operands operands) {
    Loop loop = world.open(operands);
    long start = System.nanoTime();
    int most = operands.of().size() == Size.SMALL ? TURNS : 2;
    for (int turns = 2; turns <= most && since(world, start) < STRETCH_NANOS; turns *= 8) {
      loop.run(turns);
    }
    loop.close();
  }

  private static double since(World world, long start) {
    return world.max(System.nanoTime() - start);
  }

  /** Until its first collection, a heap costs a page fault for every 4 KiB that is allocated. */
  private static void useYoungGenerationOnce() {
    WeakReference<byte[]> first = new WeakReference<>(new byte[1024]);
    while (!first.refersTo(null)) {
      garbage = new byte[1024];
    }
  }
}
