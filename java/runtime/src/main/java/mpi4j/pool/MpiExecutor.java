package mpi4j.pool;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import mpi4j.Communicator;
import mpi4j.internal.Communicators;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.Errors;

/**
 * An {@code ExecutorService} whose tasks run on the ranks of a communicator.
 *
 * <pre>{@code
 * MpiExecutor.run(MPI.COMM_WORLD, pool -> {
 *   List<Double> scores = pool.map(settings, Model::score);
 * });
 * }</pre>
 *
 * <p>A task, with all that it captures, and its result are serialized, so each side has a copy. Any
 * thread of rank 0 may use the pool, at any thread level.
 */
public final class MpiExecutor extends AbstractExecutorService {
  /**
   * What rank 0 does with the pool.
   *
   * @param <E> what it throws
   */
  @FunctionalInterface
  public interface Body<E extends Exception> {
    /** Uses the pool. */
    void accept(MpiExecutor pool) throws E;
  }

  /**
   * A task with a result.
   *
   * @param <T> the result
   */
  @FunctionalInterface
  public interface Task<T> extends Callable<T>, Supplier<T>, Serializable {
    @Override
    default T get() {
      return Failure.unchecked(this);
    }
  }

  /** A task without a result. */
  @FunctionalInterface
  public interface Action extends Runnable, Serializable {}

  /**
   * A task for each input.
   *
   * @param <T> an input
   * @param <R> its result
   */
  @FunctionalInterface
  public interface Mapper<T, R> extends Function<T, R>, Serializable {
    /** Returns the result for an input. */
    R map(T input) throws Exception;

    @Override
    default R apply(T input) {
      return Failure.unchecked(() -> map(input));
    }
  }

  /** What a worker does before its first task. */
  @FunctionalInterface
  public interface SetUp {
    /** Sets this rank up. */
    void run() throws Exception;
  }

  /** The options of a pool. Each rank has its own, so they may differ. */
  public static final class Builder {
    private final long comm;
    private int threads = 1;
    private boolean rootWorks;
    private SetUp setUp = () -> {};
    private Boolean showsProgress;

    private Builder(long comm) {
      this.comm = comm;
    }

    /** Sets how many tasks this rank runs at once. The default is 1. */
    public Builder threads(int count) {
      if (count < 1) {
        throw Errors.raise(comm, ErrorClass.ARG, "a worker needs a thread, but has " + count, null);
      }
      threads = count;
      return this;
    }

    /** Sets whether rank 0 runs tasks too. By default it does only if it is alone. */
    public Builder rootWorks(boolean works) {
      rootWorks = works;
      return this;
    }

    /** Sets what each rank that runs tasks does once, before the pool starts. */
    public Builder setUp(SetUp action) {
      setUp = Errors.require(action, "the set-up");
      return this;
    }

    /** Sets whether a long {@code map} shows its progress. By default it does on a terminal. */
    public Builder progress(boolean shows) {
      showsProgress = shows;
      return this;
    }

    /** As {@link MpiExecutor#run}, with these options. */
    public <E extends Exception> void run(Body<E> body) throws E {
      Errors.require(body, "the lambda");
      boolean works = rootWorks || Communicators.rank(comm) != 0 || Communicators.size(comm) == 1;
      try (Team team = new Team(comm, body.getClass().getClassLoader())) {
        if (team.rank != 0) {
          new Worker(team, Link.toRank(team.comm, 0)).serve(threads, setUp);
          return;
        }
        try (Dispatcher dispatcher = new Dispatcher(team)) {
          try {
            dispatcher.open(works ? threads : 0, setUp);
            body.accept(new MpiExecutor(team, dispatcher, showsProgress));
          } catch (Throwable failure) {
            dispatcher.abandon(failure);
            throw failure;
          }
        }
      }
    }
  }

  private final Team team;
  private final Dispatcher dispatcher;
  private final Boolean showsProgress;
  private final Mapping calling;
  private final Mapping running;
  private final Mapping getting;

  private MpiExecutor(Team team, Dispatcher dispatcher, Boolean showsProgress) {
    this.team = team;
    this.dispatcher = dispatcher;
    this.showsProgress = showsProgress;
    calling = new Mapping(team.encode(Invocation.CALL));
    running = new Mapping(team.encode(Invocation.RUN));
    getting = new Mapping(team.encode(Invocation.GET));
  }

  /**
   * Runs a pool on an intracommunicator of either API. It is collective: the lambda runs on rank 0,
   * and the other ranks run its tasks. It returns when the lambda and all tasks have ended. If the
   * lambda throws, the tasks are cancelled, and rank 0 rethrows while the others return.
   */
  public static <E extends Exception> void run(Communicator comm, Body<E> body) throws E {
    on(comm).run(body);
  }

  /** Begins the options of a pool on an intracommunicator of either API. */
  public static Builder on(Communicator comm) {
    long handle = Errors.require(comm, "comm").engineHandle();
    if (Communicators.isInter(handle)) {
      throw Errors.raise(
          handle, ErrorClass.COMM, "a pool needs an intracommunicator: merge it first", null);
    }
    return new Builder(handle);
  }

  /**
   * Returns the rank, in the pool's communicator, on which an exception or its cause made a task
   * fail, or -1.
   */
  public static int rankOf(Throwable exception) {
    return Failure.rankOf(exception);
  }

  /** Returns how many tasks run at once, on all ranks together. */
  public int parallelism() {
    return dispatcher.schedule.threads();
  }

  /**
   * Applies a function to each input, and returns the results in the order of the inputs.
   *
   * @throws CompletionException with the cause of the first input that fails, or if the thread is
   *     interrupted. The tasks that are left are cancelled
   */
  @SuppressWarnings("overloads") // The compiler prefers this one, which takes any lambda.
  public <T, R> List<R> map(Iterable<? extends T> inputs, Mapper<? super T, ? extends R> function) {
    return map(inputs, (Function<? super T, ? extends R>) function);
  }

  /** As {@link #map(Iterable, Mapper)}, for a function that has the JDK's type already. */
  @SuppressWarnings("overloads")
  public <T, R> List<R> map(
      Iterable<? extends T> inputs, Function<? super T, ? extends R> function) {
    Objects.requireNonNull(function, "the function is null");
    Mapping mapping;
    try {
      mapping = new Mapping(team.encode(Closure.of(function)));
    } catch (RuntimeException e) {
      throw Failure.of(Failure.Step.WRITING_TASK, team.rank, e);
    }
    List<TaskFuture<R>> tasks = new ArrayList<>();
    for (T input : inputs) {
      tasks.add(new TaskFuture<>(mapping, input));
    }
    dispatcher.add(tasks);
    List<R> results = new ArrayList<>(tasks.size());
    Progress progress = new Progress(team, tasks.size(), mapping::finished, showsProgress);
    try (progress) {
      for (TaskFuture<R> task : tasks) {
        results.add(task.get());
      }
      return results;
    } catch (ExecutionException e) {
      String message = "input " + results.size() + ": " + e.getMessage();
      throw Failure.inPlaceOf(e, new CompletionException(message, e.getCause()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CompletionException(e);
    } finally {
      // From the end, so that a thread that is interrupted does not get the next of them.
      for (int i = tasks.size() - 1; i >= results.size(); i--) {
        tasks.get(i).cancel(true);
      }
    }
  }

  /**
   * Submits a task. The actions that depend on its future run on rank 0, and may submit other tasks
   * and wait for them.
   */
  public <T> CompletableFuture<T> supply(Task<T> task) {
    return supply(calling, task);
  }

  /** As {@link #supply(Task)}, for a task that has the JDK's type already. */
  public <T> CompletableFuture<T> supply(Supplier<T> task) {
    return supply(getting, task);
  }

  private <T> CompletableFuture<T> supply(Mapping form, Object task) {
    TaskFuture<T> future = newFuture(form, task);
    future.hasCallbacks = true;
    execute(future);
    return future;
  }

  /** As {@link #submit(Callable)}. */
  public <T> Future<T> submit(Task<T> task) {
    return submit((Callable<T>) task);
  }

  /** As {@link #submit(Runnable)}. */
  public Future<?> submit(Action task) {
    return submit((Runnable) task);
  }

  /** As {@link #submit(Runnable, Object)}. The result stays on rank 0. */
  public <T> Future<T> submit(Action task, T result) {
    return submit((Runnable) task, result);
  }

  /** As {@link #execute(Runnable)}. */
  public void execute(Action task) {
    execute((Runnable) task);
  }

  /**
   * Submits a task without a future. If it fails, rank 0 prints the exception.
   *
   * @throws RejectedExecutionException also if it cannot be serialized
   */
  @Override
  public void execute(Runnable task) {
    Objects.requireNonNull(task, "the task is null");
    if (task instanceof TaskFuture<?> future) {
      dispatcher.add(List.of(future));
    } else if (!JdkWrappers.submit(
        task, this, fn -> supply(getting, fn), fn -> supply(running, fn))) {
      TaskFuture<?> future = newFuture(running, task);
      if (future.isDone()) {
        CompletionException failure = future.failure;
        throw new RejectedExecutionException(failure.getMessage(), failure.getCause());
      }
      future.whenComplete(
          (nothing, failure) -> {
            if (!future.isCancelled() && failure != null) {
              Failure.print("", failure);
            }
          });
      execute(future);
    }
  }

  // These two are here so that a report of a deadlock can name them.

  @Override
  public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks)
      throws InterruptedException {
    return super.invokeAll(tasks);
  }

  @Override
  public <T> T invokeAny(Collection<? extends Callable<T>> tasks)
      throws InterruptedException, ExecutionException {
    return super.invokeAny(tasks);
  }

  @Override
  public void shutdown() {
    dispatcher.schedule.shutDown();
  }

  /** Interrupts the tasks that run, and returns the futures of those queued, all cancelled. */
  @Override
  public List<Runnable> shutdownNow() {
    return dispatcher.stop();
  }

  @Override
  public boolean isShutdown() {
    return dispatcher.schedule.isShutDown();
  }

  @Override
  public boolean isTerminated() {
    return dispatcher.schedule.isTerminated();
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    return dispatcher.schedule.awaitTermination(unit.toNanos(timeout));
  }

  @Override
  protected <T> RunnableFuture<T> newTaskFor(Callable<T> task) {
    return newFuture(calling, task);
  }

  @Override
  protected <T> RunnableFuture<T> newTaskFor(Runnable task, T result) {
    TaskFuture<T> future = newFuture(running, task);
    future.fixedResult = result;
    return future;
  }

  /** Serializes a task at once, since the program may go on to change what it has captured. */
  private <T> TaskFuture<T> newFuture(Mapping form, Object task) {
    Objects.requireNonNull(task, "the task is null");
    TaskFuture<T> future = new TaskFuture<>(form, null);
    try {
      future.encoded = team.encode(Closure.of(task));
    } catch (RuntimeException e) {
      future.fail(Failure.of(Failure.Step.WRITING_TASK, team.rank, e));
    }
    return future;
  }
}
