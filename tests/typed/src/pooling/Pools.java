package pooling;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import mpi.MPI;
import mpi4j.pool.MpiExecutor;
import mpi4j.typed.TypedComm;

/** What the tests of the pool share. They use only what both APIs have. */
final class Pools {
  private Pools() {}

  static TypedComm world() {
    return TypedComm.of(MPI.COMM_WORLD);
  }

  static int rank() {
    return world().rank();
  }

  /** Returns the ranks that run tasks by default. */
  static List<Integer> workers() {
    return world().size() == 1 ? List.of(0) : range(1, world().size());
  }

  static List<Integer> range(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }

  static void run(MpiExecutor.Body<Exception> body) throws Exception {
    run(MpiExecutor.on(MPI.COMM_WORLD), body);
  }

  /** Asserts on every rank that the lambda has run on rank 0 alone, and to its end. */
  static void run(MpiExecutor.Builder options, MpiExecutor.Body<Exception> body) throws Exception {
    AtomicInteger runs = new AtomicInteger();
    options.run(
        pool -> {
          body.accept(pool);
          runs.incrementAndGet();
        });
    assertEquals(rank() == 0 ? 1 : 0, runs.get());
  }

  static Throwable causeOf(Future<?> future) {
    return assertThrows(ExecutionException.class, future::get).getCause();
  }

  static void assertContains(String part, Object text) {
    assertTrue(text.toString().contains(part), () -> "no \"" + part + "\" in: " + text);
  }

  /** Counts events of all ranks in a folder, beside MPI. Closing it removes that. */
  record Events(File folder) implements Serializable, AutoCloseable {
    Events() throws IOException {
      this(Files.createTempDirectory("pool").toFile());
    }

    void note(String name) {
      try {
        Files.createTempFile(folder.toPath(), name + "-", "");
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    int count(String name) {
      return folder.list((parent, file) -> file.startsWith(name + "-")).length;
    }

    void await(String name, int count) throws InterruptedException {
      long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(20);
      while (count(name) < count) {
        assertTrue(System.nanoTime() < deadline, () -> "too few events " + name);
        Thread.sleep(1);
      }
    }

    /** A task that returns its rank once so many run at the same time. */
    int meet(int tasks) throws InterruptedException {
      note("met");
      await("met", tasks);
      return rank();
    }

    /** A task that lasts until the event "go", or until it is interrupted. */
    int block() throws InterruptedException {
      note("blocked");
      try {
        await("go", 1);
        return rank();
      } catch (InterruptedException e) {
        note("interrupted");
        throw e;
      }
    }

    /** Gives each thread of a pool such a task. */
    List<Future<Integer>> occupy(MpiExecutor pool) throws InterruptedException {
      List<Future<Integer>> tasks =
          range(0, pool.parallelism()).stream().map(i -> pool.submit(this::block)).toList();
      await("blocked", tasks.size());
      return tasks;
    }

    @Override
    public void close() {
      for (File file : folder.listFiles()) {
        assertTrue(file.delete());
      }
      assertTrue(folder.delete());
    }
  }
}
