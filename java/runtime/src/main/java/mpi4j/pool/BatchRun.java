package mpi4j.pool;

import java.util.concurrent.TimeUnit;
import mpi4j.internal.Diagnosis;
import mpi4j.internal.objects.Bundle;
import mpi4j.pool.Failure.Step;

/**
 * A batch on its worker. Its size was a guess. If it lasts longer than a tick, the worker sends the
 * outcomes that it has, and hands back the tasks that have not begun, for whichever rank is free.
 */
final class BatchRun {
  private final Team team;
  private final Link link;
  private final int number;
  private final SharedFunction function;
  private final Bundle inputs;

  /**
   * Keeps the replies in order. A send may wait for rank 0, and that for the thread which obeys an
   * interrupt, so no send is made under this object's own lock.
   */
  private final Object sending = new Object();

  private long began;
  private int begun;
  private int kept;

  /** What rank 0 takes {@link #kept} to be. */
  private int reported;

  /** The thread that is in the last task begun, or null. */
  private Thread runner;

  /** The next reply, if it has outcomes. */
  private Bundle reply;

  BatchRun(Team team, Link link, int number, int tasks, SharedFunction function, Bundle inputs) {
    this.team = team;
    this.link = link;
    this.number = number;
    this.function = function;
    this.inputs = inputs;
    kept = tasks;
    reported = tasks;
  }

  void run() {
    Diagnosis.noteTasks(true);
    try (inputs) {
      began = System.nanoTime();
      while (beginTask()) {
        runTask();
        if (isFullWithMoreToCome()) {
          report(Protocol.UNFINISHED);
        }
      }
      long micros = TimeUnit.NANOSECONDS.toMicros(System.nanoTime() - began);
      report((int) Math.min(micros, Integer.MAX_VALUE));
    } finally {
      Diagnosis.noteTasks(false);
    }
  }

  private synchronized boolean beginTask() {
    if (begun > 0 && isLate()) {
      kept = begun;
    }
    if (begun == kept) {
      return false;
    }
    begun++;
    runner = Thread.currentThread();
    return true;
  }

  private synchronized boolean isFullWithMoreToCome() {
    return begun < kept && reply != null && reply.length() >= Protocol.FULL_BYTES;
  }

  private void runTask() {
    Step step = Step.READING_TASK;
    try {
      Object input = team.bind(inputs.getValue(team.loader));
      MpiExecutor.Mapper<Object, ?> mapper = function.get();
      step = Step.RUNNING;
      Object result = mapper.map(input);
      step = Step.WRITING_RESULT;
      endTask(result);
    } catch (Throwable failure) {
      endTask(step, failure);
    }
  }

  private synchronized void endTask(Object result) {
    int length = leaveTask().length();
    try {
      reply.putInt(Protocol.RESULT).putValue(result);
    } catch (RuntimeException | Error e) {
      reply.truncate(length);
      throw e;
    }
  }

  private synchronized void endTask(Step step, Throwable failure) {
    Failure.write(step, failure, leaveTask());
  }

  /** Keeps an interrupt from reaching the next task, and returns the reply. */
  private Bundle leaveTask() {
    runner = null;
    Thread.interrupted();
    return reply();
  }

  /** For the watching thread. Returns whether a task is running in a batch that is late. */
  boolean reportIfLate() {
    if (!runsLate()) {
      return false;
    }
    synchronized (sending) {
      if (handBack()) {
        report(Protocol.UNFINISHED);
      }
    }
    return true;
  }

  private synchronized boolean runsLate() {
    return runner != null && isLate();
  }

  /** Gives up the tasks that have not begun, and returns whether there is anything to report. */
  private synchronized boolean handBack() {
    kept = begun;
    return runner != null && (reply != null || kept != reported);
  }

  /** Obeys {@link Protocol#INTERRUPT}. Rank 0 drops the cancelled among the tasks handed back. */
  synchronized void interrupt(int batch, int index) {
    if (batch != number && batch != Protocol.ALL) {
      return;
    }
    if (index >= begun || index == Protocol.ALL) {
      kept = begun;
    }
    if (runner != null && (index == begun - 1 || index == Protocol.ALL)) {
      runner.interrupt();
    }
  }

  private boolean isLate() {
    return System.nanoTime() - began > Team.TICK_NANOS;
  }

  private Bundle reply() {
    if (reply == null) {
      reply = new Bundle(team.comm).putInt(0).putInt(0).putInt(0);
    }
    return reply;
  }

  private void report(int micros) {
    synchronized (sending) {
      link.send(takeReply(micros));
    }
  }

  private synchronized Bundle takeReply(int micros) {
    Bundle message = reply().setInts(number, kept, micros);
    reply = null;
    reported = kept;
    return message;
  }
}
