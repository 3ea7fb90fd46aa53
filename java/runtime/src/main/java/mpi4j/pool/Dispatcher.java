package mpi4j.pool;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;
import mpi4j.internal.Numbering;
import mpi4j.internal.objects.Bundle;

/**
 * Rank 0's part of a pool. Whichever thread adds a task or frees a worker sends the next batch. One
 * thread waits in MPI for the replies, and only while some are due.
 */
final class Dispatcher implements AutoCloseable {
  /** How long interrupted tasks get before the lambda's exception is printed. */
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

  private static final int MOST_CALLBACK_THREADS = 64;

  final Schedule schedule = new Schedule();

  private final Team team;
  private final List<Peer> peers = new ArrayList<>();

  /** Runs the actions that depend on futures, and adds a thread for each that waits for one. */
  private ForkJoinPool callbacks;

  Dispatcher(Team team) {
    this.team = team;
  }

  /** Waits until all workers have set up. Rank 0 is one of them if it has threads. */
  void open(int ownThreads, MpiExecutor.SetUp setUp) {
    List<Bundle> greetings = new ArrayList<>();
    Bundle own = null;
    Link.Local local = new Link.Local(this::accept);
    if (ownThreads > 0) {
      Worker worker = new Worker(team, local);
      own = worker.setUp(ownThreads, setUp).flip();
      worker.start(ownThreads);
    }
    for (int rank = 1; rank < team.size; rank++) {
      Link link = Link.toRank(team.comm, rank);
      peers.add(new Peer(team, rank, link::send));
      greetings.add(link.receive(true));
    }
    if (own != null) {
      peers.add(new Peer(team, 0, local::post));
      greetings.add(own);
    }
    try {
      addThreads(greetings);
    } finally {
      greetings.forEach(Bundle::close);
    }
    int most = Math.min(schedule.threads() + 1, MOST_CALLBACK_THREADS);
    ClassLoader context = Thread.currentThread().getContextClassLoader();
    callbacks = new ForkJoinPool(most, pool -> newCallbackThread(pool, context), null, true);
    if (team.size > 1) {
      team.start("collector", this::collect);
    }
  }

  /** Lists them so that each rank gets a task before any gets two. */
  private void addThreads(List<Bundle> greetings) {
    int[] threads = new int[peers.size()];
    int most = 0;
    for (int i = 0; i < threads.length; i++) {
      threads[i] = (Integer) read(greetings.get(i), peers.get(i).rank);
      most = Math.max(most, threads[i]);
    }
    for (int round = 0; round < most; round++) {
      for (int i = 0; i < threads.length; i++) {
        if (round < threads[i]) {
          schedule.addThread(peers.get(i));
        }
      }
    }
  }

  private static ForkJoinWorkerThread newCallbackThread(ForkJoinPool pool, ClassLoader context) {
    ForkJoinWorkerThread thread = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
    thread.setName("mpi4j-pool-callbacks");
    thread.setContextClassLoader(context);
    return thread;
  }

  void add(Collection<? extends TaskFuture<?>> tasks) {
    schedule.add(tasks);
    dispatch();
  }

  private void dispatch() {
    for (Batch batch = schedule.take(); batch != null; batch = schedule.take()) {
      List<TaskFuture<?>> left = new ArrayList<>();
      try {
        batch.peer.send(
            batch,
            left,
            (task, cause) -> fail(task, Failure.of(Failure.Step.WRITING_TASK, 0, cause)));
        putBack(left);
      } catch (RuntimeException | Error e) {
        team.fail(e);
        throw e;
      } finally {
        schedule.release();
      }
    }
  }

  private void putBack(List<TaskFuture<?>> tasks) {
    tasks.forEach(task -> task.place = null);
    if (!tasks.isEmpty() && !schedule.putBack(tasks)) {
      tasks.forEach(task -> complete(task, () -> task.cancel(false)));
    }
  }

  private void collect() {
    while (schedule.awaitAway()) {
      accept(Bundle.receive(team.comm, Numbering.ANY_SOURCE, true));
    }
  }

  /** Deals with a reply. The worker gets its next batch first, and so works meanwhile. */
  private void accept(Bundle reply) {
    Batch batch = schedule.find(reply.getInt());
    try (reply) {
      List<TaskFuture<?>> tasks = batch.tasks;
      int kept = reply.getInt();
      int micros = reply.getInt();
      batch.tasks = tasks.subList(0, kept);
      putBack(tasks.subList(kept, tasks.size()));
      if (micros != Protocol.UNFINISHED) {
        batch.mapping.learn(kept, micros);
        schedule.finish(batch);
      }
      dispatch();
      while (reply.hasMore()) {
        TaskFuture<?> task = tasks.get(batch.answered++);
        try {
          Object result = read(reply, batch.peer.rank);
          complete(task, () -> task.succeed(result));
        } catch (CompletionException failure) {
          fail(task, failure);
        }
      }
    } finally {
      schedule.release();
    }
  }

  /** Returns the value of the next outcome, or throws its failure. */
  private Object read(Bundle outcomes, int rank) {
    int kind = outcomes.getInt();
    if (kind != Protocol.RESULT) {
      throw Failure.read(kind, outcomes, rank, team.loader);
    }
    try {
      return outcomes.getValue(team.loader);
    } catch (RuntimeException | Error e) {
      throw Failure.of(Failure.Step.READING_RESULT, 0, e);
    }
  }

  private void fail(TaskFuture<?> task, CompletionException failure) {
    complete(task, () -> task.fail(failure));
  }

  /** The program's actions may take long or wait for other tasks, so they get other threads. */
  private void complete(TaskFuture<?> task, Runnable completion) {
    if (!task.hasCallbacks) {
      completion.run();
      return;
    }
    schedule.hold();
    callbacks.execute(
        () -> {
          try {
            completion.run();
          } finally {
            schedule.release();
          }
        });
  }

  /** Interrupts the tasks that run, and cancels and returns those that wait. */
  List<Runnable> stop() {
    List<TaskFuture<?>> waiting = schedule.stop();
    peers.forEach(Peer::stop);
    waiting.forEach(task -> task.cancel(false));
    return new ArrayList<>(waiting);
  }

  /** Stops the pool for the lambda's exception, which no task must keep from being seen. */
  void abandon(Throwable failure) {
    stop();
    try {
      if (!schedule.awaitTermination(PATIENCE_NANOS)) {
        Failure.print("the pool waits for tasks that ignore their interrupt, after ", failure);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Waits for all tasks, and releases the workers. An interrupt stops the tasks, as in the JDK. */
  @Override
  public void close() {
    boolean isInterrupted = false;
    while (true) {
      try {
        schedule.close();
        break;
      } catch (InterruptedException e) {
        isInterrupted = true;
        stop();
      }
    }
    peers.forEach(Peer::release);
    if (callbacks != null) {
      callbacks.shutdown();
    }
    if (isInterrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
