package mpi4j.pool;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A task on rank 0. Cancelling it can interrupt it, as with a {@code FutureTask}. */
final class TaskFuture<T> extends CompletableFuture<T> implements RunnableFuture<T> {
  /** Where a task has been sent. */
  record Place(Peer peer, int batch, int index) {}

  final Mapping mapping;

  // Its input, as an object or encoded. A future that the program keeps does not keep them.
  Object input;
  byte[] encoded;

  /** The result of a task that has none of its own. */
  T fixedResult;

  /** Whether the program knows it as a {@code CompletableFuture}, and so may add actions. */
  boolean hasCallbacks;

  volatile Place place;
  volatile CompletionException failure;

  TaskFuture(Mapping mapping, Object input) {
    this.mapping = mapping;
    this.input = input;
  }

  @SuppressWarnings("unchecked") // The result of the task for which this was made.
  void succeed(Object result) {
    forgetInput();
    complete(fixedResult != null ? fixedResult : (T) result);
  }

  void fail(CompletionException reason) {
    forgetInput();
    failure = reason;
    completeExceptionally(reason);
  }

  private void forgetInput() {
    input = null;
    encoded = null;
    place = null;
    mapping.noteFinished();
  }

  /** A worker runs it. The JDK's wrappers call this only when it is done. */
  @Override
  public void run() {}

  @Override
  public boolean cancel(boolean interrupts) {
    boolean isCancelled = !isDone() && super.cancel(interrupts);
    Place sent = place;
    if (isCancelled && interrupts && sent != null) {
      sent.peer.interrupt(sent.batch, sent.index);
    }
    return isCancelled;
  }

  /** This is here so that a report of a deadlock can name it. */
  @Override
  public T join() {
    return super.join();
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    try {
      return super.get();
    } catch (ExecutionException e) {
      throw withRank(e);
    }
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    try {
      return super.get(timeout, unit);
    } catch (ExecutionException e) {
      throw withRank(e);
    }
  }

  /** The JDK's exception has the cause of ours, but not its message. */
  private ExecutionException withRank(ExecutionException plain) {
    CompletionException own = failure;
    return own != null && own.getCause() == plain.getCause()
        ? Failure.inPlaceOf(own, new ExecutionException(own.getMessage(), own.getCause()))
        : plain;
  }
}
