package mpi4j.pool;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import mpi4j.internal.Errors;
import mpi4j.internal.objects.Bundle;

/** How a task's exception travels, and what rank 0 makes of it. */
final class Failure {
  /** What has failed. */
  enum Step {
    SETTING_UP("the set-up failed"),
    WRITING_TASK("the task cannot be serialized"),
    READING_TASK("the task cannot be deserialized"),
    RUNNING("the task failed"),
    WRITING_RESULT("the task's result cannot be serialized"),
    READING_RESULT("the task's result cannot be deserialized");

    private final String text;

    Step(String text) {
      this.text = text;
    }

    /** The codec wraps what has gone wrong in the API's exception. */
    private Throwable reason(Throwable thrown) {
      boolean isOfCodec =
          this != SETTING_UP
              && this != RUNNING
              && thrown.getClass().getName().equals("mpi.MPIException");
      return isOfCodec && thrown.getCause() != null ? thrown.getCause() : thrown;
    }
  }

  /** Added to an exception as a suppressed one, so that each print of its trace tells the rank. */
  private static final class Origin extends Exception {
    private static final long serialVersionUID = 1L;

    private final int rank;

    Origin(int rank) {
      super("thrown on rank " + rank, null, false, false);
      this.rank = rank;
    }

    @Override
    public String toString() {
      return getMessage();
    }
  }

  /** Has the text, stack and causes of an exception that cannot travel itself. */
  private static final class StandIn extends RuntimeException {
    private static final long serialVersionUID = 1L;

    StandIn(Throwable original, int causes) {
      super(
          Errors.textOf(original),
          causes == 0 || original.getCause() == null
              ? null
              : new StandIn(original.getCause(), causes - 1));
      setStackTrace(original.getStackTrace());
    }

    @Override
    public String toString() {
      return getMessage();
    }
  }

  /** Causes may form a circle. */
  private static final int MOST_CAUSES = 32;

  private Failure() {}

  /** Returns the exception with which a task's future fails. */
  static CompletionException of(Step step, int rank, Throwable thrown) {
    return withReason(step, rank, step.reason(thrown));
  }

  private static CompletionException withReason(Step step, int rank, Throwable reason) {
    reason.addSuppressed(new Origin(rank));
    CompletionException failure =
        new CompletionException(
            step.text + " on rank " + rank + ": " + Errors.textOf(reason), reason);
    if (reason.getSuppressed().length == 0) {
      // It takes none, as those that the JVM makes without a constructor.
      failure.addSuppressed(new Origin(rank));
    }
    return failure;
  }

  /** Returns an exception that replaces another around a cause, with the rank that that has. */
  static <E extends Exception> E inPlaceOf(Exception wrapper, E other) {
    for (Throwable origin : wrapper.getSuppressed()) {
      other.addSuppressed(origin);
    }
    return other;
  }

  /** Puts an outcome: the step, the exception, and a stand-in in case that cannot be read. */
  static Bundle write(Step step, Throwable thrown, Bundle outcomes) {
    Throwable reason = step.reason(thrown);
    outcomes.putInt(step.ordinal());
    putIfPossible(() -> reason, outcomes);
    putIfPossible(() -> new StandIn(reason, MOST_CAUSES), outcomes);
    return outcomes;
  }

  /** Reads the rest of an outcome that {@link #write} has put. */
  static CompletionException read(int step, Bundle outcomes, int rank, ClassLoader loader) {
    Throwable original = getIfPossible(outcomes, loader);
    Throwable standIn = getIfPossible(outcomes, loader);
    Throwable reason = original != null ? original : standIn;
    return withReason(
        Step.values()[step],
        rank,
        reason != null ? reason : new IllegalStateException("the exception cannot be sent"));
  }

  private static void putIfPossible(Callable<Throwable> exception, Bundle outcomes) {
    try {
      outcomes.putValue(exception.call());
    } catch (Exception | Error e) {
      outcomes.putBytes(new byte[0]);
    }
  }

  private static Throwable getIfPossible(Bundle outcomes, ClassLoader loader) {
    try {
      return (Throwable) outcomes.getValue(loader);
    } catch (RuntimeException | Error e) {
      return null;
    }
  }

  static int rankOf(Throwable exception) {
    Throwable level = exception;
    for (int i = 0; level != null && i < MOST_CAUSES; i++, level = level.getCause()) {
      Throwable[] suppressed = level.getSuppressed();
      for (int at = suppressed.length - 1; at >= 0; at--) {
        if (suppressed[at] instanceof Origin origin) {
          return origin.rank;
        }
      }
    }
    return -1;
  }

  /** Prints an exception in one piece, after some words. */
  static void print(String words, Throwable exception) {
    StringWriter trace = new StringWriter();
    exception.printStackTrace(new PrintWriter(trace));
    System.err.print("mpi4j: " + words + trace);
  }

  /** Calls a task for an interface of the JDK that has no checked exceptions. */
  static <T> T unchecked(Callable<T> task) {
    try {
      return task.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new CompletionException(e);
    }
  }
}
