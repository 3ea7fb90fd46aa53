package mpi4j.mpijava;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.function.Executable;

/** The world, its ranks as a ring, and what most tests of this suite need. */
final class World {
  static final Intracomm WORLD = MPI.COMM_WORLD;

  /** Beyond every library's limit for sending without the receiver, whatever the element. */
  static final int LARGE = 200_000;

  private World() {}

  static int rank() {
    return WORLD.Rank();
  }

  static int size() {
    return WORLD.Size();
  }

  static int next() {
    return (rank() + 1) % size();
  }

  static int previous() {
    return (rank() + size() - 1) % size();
  }

  static int last() {
    return size() - 1;
  }

  static int[] ints(int length, IntUnaryOperator value) {
    return IntStream.range(0, length).map(value).toArray();
  }

  /** Returns numbers that differ from those of any other rank. */
  static int[] dataOf(int rank, int length) {
    return ints(length, i -> 1_000_000 * (rank + 1) + i);
  }

  /** Compares arrays of any type. */
  static void assertSameData(Object expected, Object actual, String what) {
    assertArrayEquals(new Object[] {expected}, new Object[] {actual}, what);
  }

  /** Asserts that a call throws with some words in its message. */
  static MPIException assertRefused(String words, Executable call) {
    MPIException error = assertThrows(MPIException.class, call);
    assertTrue(error.getMessage().contains(words), error.getMessage());
    return error;
  }

  /** Repeats a test or probe until it has a result. */
  static <T> T poll(Supplier<T> attempt) {
    T result = attempt.get();
    for (; result == null; result = attempt.get()) {
      Thread.yield();
    }
    return result;
  }

  /** Runs work on several threads at once, which have all ended when this returns. */
  static void onThreads(int count, IntConsumer work)
      throws InterruptedException, ExecutionException {
    List<FutureTask<Void>> tasks = new ArrayList<>();
    IntStream.range(0, count).forEach(i -> tasks.add(new FutureTask<>(() -> work.accept(i), null)));
    List<Thread> threads = tasks.stream().map(Thread::new).toList();
    threads.forEach(Thread::start);
    for (int i = 0; i < count; i++) {
      threads.get(i).join();
      tasks.get(i).get();
    }
  }
}
