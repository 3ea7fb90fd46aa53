package pooling;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static pooling.Pools.assertContains;
import static pooling.Pools.causeOf;
import static pooling.Pools.range;
import static pooling.Pools.rank;
import static pooling.Pools.run;
import static pooling.Pools.workers;

import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.PrintWriter;
import java.io.Serializable;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import mpi4j.junit.MpiTest;
import mpi4j.pool.MpiExecutor;
import pooling.Pools.Events;

/** Tasks, results and lambdas that fail. */
class PoolFailuresTest {
  private static final class Unreadable implements Serializable {
    private static final long serialVersionUID = 1L;

    private void readObject(ObjectInputStream in) throws IOException {
      throw new InvalidObjectException("unreadable");
    }
  }

  private static final class HoldsAThread extends Exception {
    private static final long serialVersionUID = 1L;

    @SuppressWarnings("serial")
    private final Thread thread = Thread.currentThread();

    HoldsAThread() {
      super("holds a thread", new ArithmeticException("inner"));
    }
  }

  private static int fail(Exception exception) throws Exception {
    exception.fillInStackTrace();
    throw exception;
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void aTasksExceptionIsTheCauseWithItsStackAndRank() throws Exception {
    run(
        pool -> {
          Future<Integer> failed = pool.submit(() -> fail(new IOException("" + rank())));
          ExecutionException thrown = assertThrows(ExecutionException.class, failed::get);
          IOException cause = assertInstanceOf(IOException.class, thrown.getCause());
          int rank = Integer.parseInt(cause.getMessage());
          assertTrue(workers().contains(rank));
          assertEquals(rank, MpiExecutor.rankOf(thrown));
          assertEquals("the task failed on rank " + rank + ": " + cause, thrown.getMessage());
          assertEquals("fail", cause.getStackTrace()[0].getMethodName());
          StringWriter trace = new StringWriter();
          cause.printStackTrace(new PrintWriter(trace));
          assertContains("thrown on rank " + rank, trace);
          assertEquals(-1, MpiExecutor.rankOf(new IOException()));

          CompletableFuture<Object> error = pool.supply(() -> new long[Integer.MAX_VALUE]);
          assertInstanceOf(
              OutOfMemoryError.class,
              assertThrows(CompletionException.class, error::join).getCause());
          Exception ofTheJvm = assertThrows(CompletionException.class, error::join);
          assertTrue(workers().contains(MpiExecutor.rankOf(ofTheJvm)));
          Future<?> onlyThrows =
              pool.submit(
                  () -> {
                    throw new IOException("always");
                  });
          assertEquals("always", causeOf(onlyThrows).getMessage());
          ExecutorService service = pool;
          assertInstanceOf(
              IOException.class, causeOf(service.submit(() -> fail(new IOException()))));

          Throwable standIn = causeOf(pool.submit(() -> fail(new HoldsAThread())));
          assertEquals(new HoldsAThread().toString(), standIn.toString());
          assertEquals("fail", standIn.getStackTrace()[0].getMethodName());
          assertEquals("java.lang.ArithmeticException: inner", standIn.getCause().toString());

          Exception first =
              assertThrows(
                  CompletionException.class,
                  () -> pool.map(range(0, 300), i -> 1 / (i % 100 - 70)));
          assertContains("input 70: the task failed on rank", first.getMessage());
          assertInstanceOf(ArithmeticException.class, first.getCause());
          assertEquals(range(0, 20), pool.map(range(0, 20), i -> i));
        });
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void whatCannotBeSerializedFailsOnlyItsOwnTask() throws Exception {
    run(
        pool -> {
          Object plain = new Object();
          Unreadable unreadable = new Unreadable();
          List<Future<Object>> futures = new ArrayList<>();
          // They queue up, and so share batches.
          try (Events events = new Events()) {
            range(0, 30).forEach(i -> pool.submit(() -> i));
            List<Future<Integer>> blocked = events.occupy(pool);
            for (int round = 0; round < 4; round++) {
              futures.add(pool.submit(() -> plain));
              futures.add(pool.submit(() -> unreadable));
              futures.add(pool.submit(() -> new Object()));
              futures.add(pool.submit(() -> new Unreadable()));
              futures.add(pool.submit(() -> "fine"));
            }
            events.note("go");
            for (Future<Integer> task : blocked) {
              task.get();
            }
          }
          for (int at = 0; at < futures.size(); at += 5) {
            assertFails(
                "task cannot be serialized", NotSerializableException.class, futures.get(at));
            assertFails(
                "task cannot be deserialized", InvalidObjectException.class, futures.get(at + 1));
            assertFails(
                "result cannot be serialized", NotSerializableException.class, futures.get(at + 2));
            assertFails(
                "result cannot be deserialized", InvalidObjectException.class, futures.get(at + 3));
            assertEquals("fine", futures.get(at + 4).get());
          }

          assertContains(
              "input 1: the task cannot be serialized on rank 0",
              assertThrows(CompletionException.class, () -> pool.map(List.of(1, plain), x -> 0)));
          assertInstanceOf(
              NotSerializableException.class,
              assertThrows(CompletionException.class, () -> pool.map(List.of(1), x -> plain))
                  .getCause());
          assertThrows(RejectedExecutionException.class, () -> pool.execute(plain::notify));
          assertEquals(1, pool.submit(() -> 1).get());
        });
  }

  private static void assertFails(String text, Class<? extends Exception> cause, Future<?> future) {
    ExecutionException thrown = assertThrows(ExecutionException.class, future::get);
    assertContains(text, thrown.getMessage());
    assertInstanceOf(cause, thrown.getCause());
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void theLambdasExceptionReleasesTheWorkersAndIsRethrown() throws Exception {
    IOException own = new IOException("of the lambda");
    List<Future<?>> queued = new ArrayList<>();
    try (Events events = new Events()) {
      MpiExecutor.Body<Exception> body =
          pool -> {
            events.occupy(pool);
            queued.add(pool.submit(() -> events.note("queued")));
            throw own;
          };
      if (rank() == 0) {
        assertSame(own, assertThrows(IOException.class, () -> run(body)));
        assertEquals(workers().size(), events.count("interrupted"));
        assertTrue(queued.get(0).isCancelled());
        assertEquals(0, events.count("queued"));
      } else {
        run(body);
      }
    }
    assertFalse(Thread.interrupted());
    run(pool -> assertEquals(1, pool.submit(() -> 1).get()));
  }
}
