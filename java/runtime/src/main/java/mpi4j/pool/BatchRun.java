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
    if (reply != null && reply.length() >= Protocol.FULL_BYTES) {
      report(Protocol.UNFINISHED);
    }
    begun++;
    runner = Thread.currentThread();
    return true;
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
  synchronized boolean reportIfLate() {
    if (runner == null || !isLate()) {
      return false;
    }
    kept = begun;
    if (reply != null || kept != reported) {
      report(Protocol.UNFINISHED);
    }
    return true;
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

  private synchronized void report(int micros) {
    Bundle message = reply().setInts(number, kept, micros);
    reply = null;
    reported = kept;
    link.send(message);
  }
}
