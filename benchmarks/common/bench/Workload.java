package bench;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;

/** The Java loop of a pattern, with its buffers. An iteration has a turn for each rank. */
final class Workload {
  private static final int LARGEST = Pattern.SIDE * Pattern.SIDE;

  private final Calls calls;
  private final int rank;
  private final Object from;
  private final Object into;
  private final DoubleBuffer arrived;
  private final Object[] window = new Object[Pattern.WINDOW];

  Workload(Calls calls, int rank, boolean direct) {
    this.calls = calls;
    this.rank = rank;
    DoubleBuffer given = allocate(LARGEST, direct);
    arrived = allocate(LARGEST, direct);
    for (int i = 0; i < LARGEST; i++) {
      given.put(i, value(rank, i));
    }
    from = direct ? given : given.array();
    into = direct ? arrived : arrived.array();
    for (int i = 0; i < window.length; i++) {
      DoubleBuffer one = allocate(1, direct).put(0, value(rank, i));
      window[i] = direct ? one : one.array();
    }
  }

  private static DoubleBuffer allocate(int count, boolean direct) {
    return direct
        ? ByteBuffer.allocateDirect(count * Double.BYTES)
            .order(ByteOrder.nativeOrder())
            .asDoubleBuffer()
        : DoubleBuffer.allocate(count);
  }

  private static double value(int rank, int index) {
    return 2.0 * index + rank + 1;
  }

  void run(Pattern pattern, int count, int iterations) {
    for (int turn = 0; turn < 2 * iterations; turn++) {
      switch (pattern) {
        case PING_PONG -> pingPong(turn & 1, count);
        case ALLREDUCE -> calls.allreduce(from, into, count);
        case BCAST -> calls.bcast((turn & 1) == rank ? from : into, count, turn & 1);
        // MPJ Express writes to the send buffer of a rank that is not the root.
        case SCATTER -> calls.scatter((turn & 1) == rank ? from : into, into, count, turn & 1);
        case RATE -> {
          calls.window(window, rank == 0, 1 - rank);
          pingPong(1, 0);
        }
        default ->
            calls.column(
                (double[]) ((turn & 1) == rank ? from : into),
                (turn & 1) == rank,
                pattern == Pattern.COLUMN,
                1 - rank);
      }
    }
  }

  private void pingPong(int sender, int count) {
    if (sender == rank) {
      calls.send(from, count, 1 - rank);
    } else {
      calls.receive(into, count, 1 - rank);
    }
  }

  /** Runs one iteration into a cleared buffer, and throws unless the right data arrive. */
  void check(Pattern pattern, int count) {
    boolean column = pattern == Pattern.COLUMN || pattern == Pattern.COLUMN_NONBLOCKING;
    int stride = column ? Pattern.SIDE : 1;
    for (int i = 0; i < count; i++) {
      arrived.put(i * stride, 0);
    }
    run(pattern, count, 1);
    for (int i = 0; i < count; i++) {
      double got =
          pattern != Pattern.RATE
              ? arrived.get(i * stride)
              : window[i] instanceof double[] one ? one[0] : ((DoubleBuffer) window[i]).get(0);
      double expected =
          switch (pattern) {
            case ALLREDUCE -> value(0, i) + value(1, i);
            case SCATTER -> value(1, rank * count + i);
            case RATE -> value(0, i);
            default -> value(1 - rank, i * stride);
          };
      if (got != expected) {
        throw new AssertionError(
            pattern + " of " + count + ": element " + i + " is " + got + ", not " + expected);
      }
    }
  }
}
