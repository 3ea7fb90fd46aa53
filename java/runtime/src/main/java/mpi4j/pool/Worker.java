package mpi4j.pool;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import mpi4j.internal.Diagnosis;
import mpi4j.internal.objects.Bundle;

/**
 * A rank that runs tasks. One of its free threads waits for the next order, and runs a batch that
 * it gets itself. While none is free, the watching thread looks for orders now and then.
 */
final class Worker {
  private final Team team;
  private final Link link;
  private final List<BatchRun> unfinished = new CopyOnWriteArrayList<>();

  /** Held by the thread that takes orders. It guards the fields below. */
  private final ReentrantLock listening = new ReentrantLock();

  private final Queue<BatchRun> ready = new ArrayDeque<>();
  private SharedFunction function;
  private boolean isReleased;

  Worker(Team team, Link link) {
    this.team = team;
    this.link = link;
    team.chores.add(this::watch);
  }

  /** Works until rank 0 releases it. A single thread is the caller's own. */
  void serve(int threads, MpiExecutor.SetUp setUp) {
    link.send(setUp(threads, setUp));
    if (threads > 1) {
      Team.join(start(threads));
      return;
    }
    boolean isInterrupted = Thread.interrupted();
    work();
    if (isInterrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns the message that tells rank 0 how that went. */
  Bundle setUp(int threads, MpiExecutor.SetUp setUp) {
    Bundle greeting = new Bundle(team.comm);
    try {
      setUp.run();
      return greeting.putInt(Protocol.RESULT).putValue(threads);
    } catch (Exception | Error e) {
      greeting.truncate(0);
      return Failure.write(Failure.Step.SETTING_UP, e, greeting);
    }
  }

  List<Thread> start(int threads) {
    List<Thread> started = new ArrayList<>();
    for (int i = 1; i <= threads; i++) {
      started.add(team.start("worker-" + i, this::work));
    }
    return started;
  }

  private void work() {
    for (BatchRun batch = next(); batch != null; batch = next()) {
      batch.run();
      unfinished.remove(batch);
    }
  }

  private BatchRun next() {
    listening.lock();
    try {
      while (ready.isEmpty() && !isReleased) {
        obey(link.receive(true));
      }
      return ready.poll();
    } finally {
      listening.unlock();
    }
  }

  private void watch() {
    boolean anyIsLate = false;
    for (BatchRun batch : unfinished) {
      anyIsLate |= batch.reportIfLate();
    }
    if (!anyIsLate || !listening.tryLock()) {
      return;
    }
    try {
      // No interrupt ends a wait in MPI, and a poll beside it would hide a deadlock.
      while (!isReleased && Diagnosis.hasComputingTask()) {
        Bundle order = link.receive(false);
        if (order == null) {
          break;
        }
        obey(order);
      }
    } finally {
      listening.unlock();
    }
  }

  private void obey(Bundle order) {
    int kind = order.getInt();
    if (kind == Protocol.BATCH) {
      int number = order.getInt();
      int tasks = order.getInt();
      byte[] encoded = order.getBytes();
      function = encoded.length == 0 ? function : new SharedFunction(team, encoded);
      BatchRun batch = new BatchRun(team, link, number, tasks, function, order);
      unfinished.add(batch);
      ready.add(batch);
      return;
    }
    try (order) {
      if (kind == Protocol.RELEASE) {
        isReleased = true;
      } else {
        int number = order.getInt();
        int index = order.getInt();
        unfinished.forEach(batch -> batch.interrupt(number, index));
      }
    }
  }
}
