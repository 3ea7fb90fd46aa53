package mpi4j.pool;

import java.lang.reflect.Executable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import mpi4j.internal.Communicators;
import mpi4j.internal.Diagnosis;
import mpi4j.internal.Environment;
import mpi4j.internal.Lifecycle;
import mpi4j.internal.Pinning;
import mpi4j.internal.TypedCall;
import mpi4j.internal.objects.Bundle;

/** What each rank of a pool has while that runs: the pool's own communicator, and its threads. */
final class Team implements AutoCloseable {
  static final long TICK_NANOS = 10_000_000;

  final long comm;
  final int rank;
  final int size;

  /** It knows the program's classes, also those of a program that runs from its source. */
  final ClassLoader loader;

  /** What the watching thread does at each tick. */
  final List<Runnable> chores = new CopyOnWriteArrayList<>();

  private final Thread caller = Thread.currentThread();
  private final List<Thread> threads = new ArrayList<>();
  private final Map<String, Executable> targets = new ConcurrentHashMap<>();
  private volatile boolean isClosed;

  /** Collective. */
  Team(long parent, ClassLoader loader) {
    this.loader = loader;
    // A rank that is in another collective then hears of run, and not of a duplicate.
    if (Communicators.beginObjects(parent, TypedCall.RUN, -1)) {
      Communicators.endObjects(parent);
    }
    comm = Communicators.duplicate(parent);
    rank = Communicators.rank(comm);
    size = Communicators.size(comm);
    Communicators.rename(comm, "the pool");
    // A value that cannot be serialized fails only its task.
    Communicators.setFatal(comm, false);
    Environment.takeTurns(true);
    // It does nothing unless a task runs, so it must not keep a deadlock from being proved.
    Pinning.disregard(start("watcher", this::watch));
  }

  byte[] encode(Object value) {
    return Bundle.encode(comm, value);
  }

  /** Returns a closure in the form that can be called, and any other value as it is. */
  Object bind(Object value) throws ReflectiveOperationException {
    if (!(value instanceof Closure closure)) {
      return value;
    }
    Executable target = targets.get(closure.target());
    if (target == null) {
      target = LambdaClass.find(closure.target(), loader);
      targets.put(closure.target(), target);
    }
    return new Closure.Bound(target, closure.captured());
  }

  /** Starts a thread, which must end by {@link #close}. */
  Thread start(String name, Runnable work) {
    Thread thread = new Thread(() -> Diagnosis.actFor(caller, work), "mpi4j-pool-" + name);
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler((failed, failure) -> fail(failure));
    thread.start();
    threads.add(thread);
    return thread;
  }

  /** Ends the job for a failure of the pool itself, after which ranks would wait for good. */
  void fail(Throwable failure) {
    Failure.print("rank " + Lifecycle.worldRank() + ": the pool cannot go on: ", failure);
    Lifecycle.abort(1);
  }

  private void watch() {
    while (!isClosed) {
      LockSupport.parkNanos(TICK_NANOS);
      chores.forEach(Runnable::run);
    }
  }

  /** Waits for threads to end, and keeps an interrupt for later. */
  static void join(List<Thread> threads) {
    boolean isInterrupted = false;
    for (Thread thread : threads) {
      while (thread.isAlive()) {
        try {
          thread.join();
        } catch (InterruptedException e) {
          isInterrupted = true;
        }
      }
    }
    if (isInterrupted) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    isClosed = true;
    threads.forEach(LockSupport::unpark);
    join(threads);
    Environment.takeTurns(false);
    Communicators.free(comm);
  }
}
