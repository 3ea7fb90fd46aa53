package bench;

import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntToDoubleFunction;

/** One rank of a benchmark job. The last argument names the sections to run. */
public final class Rank {
  private static final List<Pattern> BLOCKING =
      List.of(Pattern.PING_PONG, Pattern.ALLREDUCE, Pattern.BCAST, Pattern.SCATTER);
  private static final int[] COUNTS = {1, 8, 128, 8 << 10, 128 << 10, 2 << 20};
  private static final int MEBIBYTE = 128 << 10;
  private static final int LARGEST = 2 << 20;
  private static final int ROWS = 512;

  private static volatile byte[] garbage;

  private final Calls calls;
  private final int rank;
  private final Stopwatch watch;
  private final Workload arrays;

  /** MPJ Express has no MPI library under it, so its loops are timed against themselves. */
  private final boolean hasBaseline = System.getProperty("bench.baseline") != null;

  private Rank(Calls calls, int rank) {
    this.calls = calls;
    this.rank = rank;
    watch = new Stopwatch(calls, rank);
    arrays = new Workload(calls, rank, false);
  }

  /** Runs the sections, which commas separate. */
  public static void main(String[] args) throws ReflectiveOperationException {
    long start = System.nanoTime();
    Calls calls = Calls.load();
    int rank = calls.init(args);
    long started = System.nanoTime() - start;
    String sections = args[args.length - 1];
    if (!sections.equals("start")) {
      new Rank(calls, rank).run(sections.split(","));
    } else if (rank == 0) {
      System.out.println("time " + started);
    }
    calls.finish();
  }

  /**
   * A fresh heap costs a page fault for every 4 KiB that is allocated, until its first collection.
   */
  private static void useYoungGenerationOnce() {
    WeakReference<byte[]> first = new WeakReference<>(new byte[1024]);
    while (!first.refersTo(null)) {
      garbage = new byte[1024];
    }
  }

  private void run(String[] sections) throws ReflectiveOperationException {
    useYoungGenerationOnce();
    for (String section : sections) {
      switch (section) {
        case "arrays" -> blocking("array", arrays, false);
        case "direct" -> blocking("direct", new Workload(calls, rank, true), false);
        case "threads", "copied" -> {
          Thread other = new Thread(LockSupport::park);
          other.setDaemon(true);
          other.start();
          blocking(section, arrays, section.equals("copied"));
        }
        case "rate" -> {
          compare(Pattern.RATE, "direct", new Workload(calls, rank, true), Pattern.WINDOW, 8e8);
          compare(Pattern.RATE, "array", arrays, Pattern.WINDOW, 6e8);
        }
        case "column" -> {
          compare(Pattern.COLUMN, "array", arrays, Pattern.SIDE, 3e8);
          compare(Pattern.COLUMN_NONBLOCKING, "array", arrays, Pattern.SIDE, 3e8);
        }
        case "kernels" -> calls.kernels().forEach(this::kernel);
        case "objects" -> objects();
        case "heat" -> heat();
        case "noise" ->
            watch.compare(
                "C against C\tC\t" + LARGEST,
                baseline(Pattern.PING_PONG, LARGEST, 1, false),
                baseline(Pattern.PING_PONG, LARGEST, 0, false));
        default -> throw new IllegalArgumentException("no section " + section);
      }
    }
  }

  private static Stopwatch.Loop baseline(Pattern pattern, int count, int set, boolean copies) {
    return iterations -> Baseline.run(pattern.ordinal(), count, iterations, set, copies);
  }

  private void blocking(String storage, Workload workload, boolean copies) {
    // The sizes take different paths, and all must be compiled before any is timed.
    for (Pattern pattern : BLOCKING) {
      workload.check(pattern, LARGEST);
    }
    Stopwatch.Loop mixed =
        iterations -> {
          for (Pattern pattern : BLOCKING) {
            calls.barrier();
            for (int count : Arrays.copyOf(COUNTS, 4)) {
              workload.run(pattern, count, count > 1024 ? iterations / 20 : iterations);
            }
          }
        };
    watch.warm(mixed, 12e8);
    for (Pattern pattern : BLOCKING) {
      for (int count : COUNTS) {
        Stopwatch.Loop loop = iterations -> workload.run(pattern, count, iterations);
        watch.compare(
            pattern.title + "\t" + storage + "\t" + count,
            loop,
            hasBaseline ? baseline(pattern, count, 0, copies) : loop);
        workload.check(pattern, count);
      }
    }
  }

  private void compare(
      Pattern pattern, String storage, Workload workload, int count, double warmNanos) {
    Stopwatch.Loop loop = iterations -> workload.run(pattern, count, iterations);
    watch.warm(loop, warmNanos);
    watch.compare(
        pattern.title + "\t" + storage + "\t" + count, loop, baseline(pattern, count, 0, false));
    workload.check(pattern, count);
  }

  private void kernel(Calls.Kernel kernel) {
    kernel.reduce().run();
    if (!kernel.isRight().getAsBoolean()) {
      throw new AssertionError(kernel.title() + " gave a wrong result");
    }
    Stopwatch.Loop loop =
        iterations -> {
          for (int turn = 0; turn < 2 * iterations; turn++) {
            kernel.reduce().run();
          }
        };
    watch.warm(iterations -> loop.run(iterations / 10), 1e8);
    watch.compare(
        kernel.title() + "\tkernel\t" + MEBIBYTE,
        loop,
        baseline(Pattern.INT_SUM, MEBIBYTE, 0, false));
  }

  /** The example is in the unnamed package, which only reflection reaches from here. */
  private void heat() throws ReflectiveOperationException {
    var steps = (IntToDoubleFunction) Class.forName("HeatSteps").getConstructor().newInstance();
    if (Math.abs(steps.applyAsDouble(1000) - Baseline.heat(1000)) > 1e-9) {
      throw new AssertionError("Java and C computed different plates");
    }
    Stopwatch.Loop java = pairs -> steps.applyAsDouble(2 * pairs);
    Stopwatch.Loop c = pairs -> Baseline.heat(2 * pairs);
    watch.warm(java, 5e8);
    watch.compare("Heat step\tprogram\t" + 480 * 240, java, c);
  }

  private void objects() {
    double[][] rows = new double[ROWS][ROWS];
    for (int i = 0; i < ROWS; i++) {
      Arrays.fill(rows[i], i);
    }
    double[][][] arrived = new double[1][][];
    Stopwatch.Loop loop =
        iterations -> {
          for (int turn = 0; turn < 2 * iterations; turn++) {
            if ((turn & 1) == rank) {
              calls.sendRows(rows, 1 - rank);
            } else {
              arrived[0] = calls.receiveRows(ROWS, 1 - rank);
            }
          }
        };

    watch.warm(loop, 6e8);
    watch.compare(
        "Rows as objects\tobjects\t" + ROWS * ROWS,
        loop,
        iterations -> arrays.run(Pattern.PING_PONG, ROWS * ROWS, iterations));
    if (!Arrays.deepEquals(rows, arrived[0])) {
      throw new AssertionError("the rows that arrived differ");
    }
  }
}
