package mpi4j.pool;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/** Which tasks wait, which threads are free, and whether the pool has ended. It calls no MPI. */
final class Schedule {
  private final Deque<TaskFuture<?>> queue = new ArrayDeque<>();

  /** A worker is here once for each of its free threads. */
  private final Deque<Peer> free = new ArrayDeque<>();

  private final Map<Integer, Batch> batches = new HashMap<>();
  private int threads;
  private int lastNumber;

  /** The batches on other ranks. */
  private int away;

  /** The pieces of work on rank 0 that may still complete or add tasks. */
  private int holds;

  private boolean isShutDown;
  private boolean isStopped;
  private boolean isClosed;

  synchronized void addThread(Peer worker) {
    free.add(worker);
    threads++;
  }

  synchronized int threads() {
    return threads;
  }

  synchronized void add(Collection<? extends TaskFuture<?>> tasks) {
    if (isShutDown) {
      throw new RejectedExecutionException("the pool has been shut down");
    }
    queue.addAll(tasks);
  }

  /** Puts tasks at the head of the queue again. Returns false if the pool takes none any more. */
  synchronized boolean putBack(List<TaskFuture<?>> tasks) {
    for (int i = tasks.size() - 1; i >= 0 && !isStopped; i--) {
      queue.addFirst(tasks.get(i));
    }
    return !isStopped;
  }

  /** Returns a batch for a free thread, with a hold for sending it, or null. */
  synchronized Batch take() {
    while (!queue.isEmpty() && queue.peek().isDone()) {
      queue.remove();
    }
    if (queue.isEmpty() || free.isEmpty()) {
      notifyIfIdle();
      return null;
    }
    Mapping mapping = queue.peek().mapping;
    // Batches shrink towards the end, so that all threads finish together.
    int most = Math.min(mapping.batchSize(), 1 + queue.size() / (2 * threads));
    List<TaskFuture<?>> tasks = new ArrayList<>(most);
    while (tasks.size() < most && !queue.isEmpty() && queue.peek().mapping == mapping) {
      tasks.add(queue.remove());
    }
    lastNumber = lastNumber + 1 & Integer.MAX_VALUE;
    Batch batch = new Batch(lastNumber, free.remove(), tasks);
    batches.put(batch.number, batch);
    holds++;
    if (batch.peer.rank != 0 && away++ == 0) {
      notifyAll();
    }
    return batch;
  }

  /** Returns the batch that a reply is for, with a hold for dealing with that. */
  synchronized Batch find(int number) {
    holds++;
    return batches.get(number);
  }

  /** Frees the thread of a batch that has sent its last reply. */
  synchronized void finish(Batch batch) {
    batches.remove(batch.number);
    free.add(batch.peer);
    away -= batch.peer.rank != 0 ? 1 : 0;
  }

  synchronized void hold() {
    holds++;
  }

  synchronized void release() {
    holds--;
    notifyIfIdle();
  }

  synchronized void shutDown() {
    isShutDown = true;
    notifyAll();
  }

  /** Shuts down, and returns the tasks that wait, which will not run. */
  synchronized List<TaskFuture<?>> stop() {
    List<TaskFuture<?>> waiting = queue.stream().filter(task -> !task.isDone()).toList();
    queue.clear();
    isStopped = true;
    shutDown();
    return waiting;
  }

  synchronized boolean isShutDown() {
    return isShutDown;
  }

  synchronized boolean isTerminated() {
    return isShutDown && isIdle();
  }

  synchronized boolean awaitTermination(long nanos) throws InterruptedException {
    long start = System.nanoTime();
    for (long left = nanos;
        !isTerminated() && left > 0;
        left = nanos - (System.nanoTime() - start)) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    return isTerminated();
  }

  /** Waits for all tasks, also those that their callbacks add, and then takes no more. */
  synchronized void close() throws InterruptedException {
    while (!isIdle()) {
      wait();
    }
    isClosed = true;
    shutDown();
  }

  /** Waits until another rank owes a reply, and returns false if none ever will. */
  synchronized boolean awaitAway() {
    while (away == 0 && !isClosed) {
      try {
        wait();
      } catch (InterruptedException e) {
        // The pool's own thread ends only with the pool.
      }
    }
    return away > 0;
  }

  private boolean isIdle() {
    return queue.isEmpty() && batches.isEmpty() && holds == 0;
  }

  private void notifyIfIdle() {
    if (isIdle()) {
      notifyAll();
    }
  }
}
