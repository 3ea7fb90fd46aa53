package mpi4j.pool;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import mpi4j.internal.Jdk;

/**
 * The JDK's classes hand an executor a task inside a wrapper that completes a future. The task can
 * go to a worker, but the rest must stay on rank 0.
 */
final class JdkWrappers {
  private static final String QUEUEING =
      "java.util.concurrent.ExecutorCompletionService$QueueingFuture";
  private static final String SUPPLY = "java.util.concurrent.CompletableFuture$AsyncSupply";
  private static final String RUN = "java.util.concurrent.CompletableFuture$AsyncRun";

  private JdkWrappers() {}

  /** Submits the task inside a wrapper, and returns false if this is none. */
  @SuppressWarnings("unchecked") // The future is that of the task's result.
  static boolean submit(
      Runnable wrapper,
      Executor pool,
      Function<Object, CompletableFuture<Object>> supply,
      Function<Object, CompletableFuture<Object>> run) {
    String type = wrapper.getClass().getName();
    if (type.equals(QUEUEING) && field(wrapper, "task") instanceof TaskFuture<?> task) {
      pool.execute(task);
      task.whenComplete((result, failure) -> wrapper.run());
      return true;
    } else if (type.equals(SUPPLY) || type.equals(RUN)) {
      CompletableFuture<Object> future = (CompletableFuture<Object>) field(wrapper, "dep");
      CompletableFuture<Object> task =
          (type.equals(RUN) ? run : supply).apply(field(wrapper, "fn"));
      task.whenComplete(
          (result, failure) -> {
            if (failure == null) {
              future.complete(result);
            } else {
              future.completeExceptionally(failure);
            }
          });
      // As in the JDK, a task does not begin once its future is done.
      future.whenComplete((result, failure) -> task.cancel(false));
      return true;
    }
    return false;
  }

  private static Object field(Object wrapper, String name) {
    try {
      return Jdk.field(wrapper.getClass().getName(), name).get(wrapper);
    } catch (ReflectiveOperationException e) {
      throw new RejectedExecutionException("this JDK's tasks are not built as mpi4j expects", e);
    }
  }
}
