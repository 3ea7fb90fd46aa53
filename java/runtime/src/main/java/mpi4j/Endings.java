package mpi4j;

import java.io.PrintWriter;
import java.io.StringWriter;

/** Ends the job when a thread dies of an exception, so that no rank is left waiting. */
final class Endings implements Thread.UncaughtExceptionHandler {
  /** How the engine's gate ends the wait of a thread that Finalize found blocked. */
  private static final String INTERRUPTED = "MPI was finalized while this thread waited";

  /** The program's own handler, if any. Null in the default handler. */
  private final Thread.UncaughtExceptionHandler own;

  private Endings(Thread.UncaughtExceptionHandler own) {
    this.own = own;
  }

  /**
   * Call on the thread that called Init. Its death ends the job, whatever handler the program has.
   */
  static void install() {
    if (Thread.getDefaultUncaughtExceptionHandler() == null) {
      Thread.setDefaultUncaughtExceptionHandler(new Endings(null));
    }
    // Without a handler of its own a thread answers with its group, which asks the default handler.
    Thread main = Thread.currentThread();
    main.setUncaughtExceptionHandler(new Endings(main.getUncaughtExceptionHandler()));
  }

  @Override
  public void uncaughtException(Thread thread, Throwable failure) {
    String reason = "uncaught exception in thread \"" + thread.getName() + "\"";
    try {
      if (own != null) {
        own.uncaughtException(thread, failure);
      }
    } finally {
      if (String.valueOf(failure.getMessage()).endsWith(INTERRUPTED)) {
        // A listener that was blocked at Finalize has simply come to its end.
      } else if (Lifecycle.isRunning()) {
        abort(reason, failure, 1);
      } else if (own == null) {
        print(reason, failure);
      }
    }
  }

  static void abort(String reason, Throwable failure, int status) {
    try {
      print(reason + ", ending the job", failure);
    } finally {
      Lifecycle.abort(status);
    }
  }

  /** Prints in one piece, so that the traces of several ranks do not mingle. */
  private static void print(String reason, Throwable failure) {
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    System.err.print("mpi4j: rank " + Lifecycle.worldRank() + ": " + reason + "\n" + trace);
  }
}
