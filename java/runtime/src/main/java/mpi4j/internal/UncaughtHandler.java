package mpi4j.internal;

import java.io.PrintWriter;
import java.io.StringWriter;

/** Ends the job when a thread dies of an exception, so that no rank is left waiting. */
final class UncaughtHandler implements Thread.UncaughtExceptionHandler {
  private static final long LAST_WORDS_MILLIS = 1500;

  /** The program's own handler, if any. Null in the default handler. */
  private final Thread.UncaughtExceptionHandler own;

  private UncaughtHandler(Thread.UncaughtExceptionHandler own) {
    this.own = own;
  }

  /**
   * Call on the thread that called Init. Its death ends the job, whatever handler the program has.
   */
  static void install() {
    if (Thread.getDefaultUncaughtExceptionHandler() == null) {
      Thread.setDefaultUncaughtExceptionHandler(new UncaughtHandler(null));
    }
    // Without a handler of its own a thread answers with its group, which asks the default handler.
    Thread main = Thread.currentThread();
    main.setUncaughtExceptionHandler(new UncaughtHandler(main.getUncaughtExceptionHandler()));
  }

  @Override
  public void uncaughtException(Thread thread, Throwable failure) {
    try {
      if (own != null) {
        own.uncaughtException(thread, failure);
      }
    } finally {
      if (isInterruptedWait(failure)) {
        // A listener that was blocked at Finalize has simply come to its end.
      } else if (Lifecycle.isRunning()) {
        try {
          abort(reason(thread), failure, 1);
        } finally {
          // Reached only if there was no memory left for the reason.
          Environment.abort(1);
        }
      } else if (own == null) {
        WholeLines.flushBoth();
        System.err.print(describe(reason(thread), failure));
      }
    }
  }

  /** Asks no exception of the program's for its cause, since that could throw in turn. */
  private static boolean isInterruptedWait(Throwable failure) {
    return failure.getClass().getName().equals("mpi.MPIException")
        && failure.getCause() instanceof Errors.Interruption;
  }

  private static String reason(Thread thread) {
    return "uncaught exception in thread \"" + thread.getName() + "\"";
  }

  static void abort(String reason, Throwable failure, int status) {
    abort(describe(reason + ", ending the job", failure), status);
  }

  /** Another thread may hold the lock of a stream for good, so the last words get a time limit. */
  static void abort(String lastWords, int status) {
    try {
      if (Thread.holdsLock(System.err) || Thread.holdsLock(System.out)) {
        say(lastWords);
        return;
      }
      Thread speaker = new Thread(() -> say(lastWords), "mpi4j-last-words");
      speaker.setUncaughtExceptionHandler((thread, speechless) -> {});
      speaker.start();
      Thread.interrupted();
      speaker.join(LAST_WORDS_MILLIS);
    } catch (InterruptedException | OutOfMemoryError noThread) {
      say(lastWords);
    } finally {
      Environment.abort(status);
    }
  }

  private static void say(String lastWords) {
    WholeLines.flushBoth();
    System.err.print(lastWords);
    System.err.flush();
    System.out.flush();
  }

  /** Returns one piece, so that the traces of several ranks do not mingle. */
  private static String describe(String reason, Throwable failure) {
    StringWriter trace = new StringWriter();
    try {
      failure.printStackTrace(new PrintWriter(trace));
    } catch (RuntimeException unprintable) {
      trace.append(failure.getClass().getName()).append('\n');
    }
    return "mpi4j: rank " + Lifecycle.worldRank() + ": " + reason + "\n" + trace;
  }
}
