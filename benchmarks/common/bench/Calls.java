package bench;

import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * The calls that are timed, on two ranks of the world, in one of the two APIs. Data are doubles.
 * The implementations keep to what the original libraries have, except where a method says
 * otherwise.
 */
interface Calls {
  /** A reduction on one rank, with operands of 1 MiB, and the test of its result. */
  record Kernel(String title, Runnable reduce, BooleanSupplier isRight) {}

  static Calls load() throws ReflectiveOperationException {
    return (Calls) Class.forName("bench.ApiCalls").getDeclaredConstructor().newInstance();
  }

  /** Starts MPI, and returns the rank. */
  int init(String[] args);

  void finish();

  void barrier();

  void send(Object data, int count, int peer);

  void receive(Object data, int count, int peer);

  void allreduce(Object from, Object into, int count);

  void bcast(Object data, int count, int root);

  void scatter(Object from, Object into, int count, int root);

  /** Sends or receives one double of each buffer without blocking, and waits for all. */
  void window(Object[] buffers, boolean sends, int peer);

  /** Sends or receives the first column of a matrix. */
  void column(double[] matrix, boolean sends, boolean blocks, int peer);

  void sendRows(double[][] rows, int peer);

  double[][] receiveRows(int count, int peer);

  List<Kernel> kernels();
}
