package mpi4j.junit;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import mpi4j.internal.Lifecycle;
import mpi4j.internal.Pinning;

/** Ends a job whose tests run in place, when a step takes too long. */
final class Watchdog {
  /** The other ranks reach the same deadline at nearly the same time, and get to speak too. */
  private static final long LAST_WORDS_MILLIS = 1000;

  /** Past any stream that JUnit or the test has put in place, or holds the lock of. */
  private final PrintStream err = new PrintStream(new FileOutputStream(FileDescriptor.err));

  private final Thread thread;
  private long deadline;
  private Supplier<String> complaint;
  private boolean closed;

  Watchdog() {
    thread = Stacks.startBystander(this::watch);
  }

  /** Replaces the deadline, and what to print when it passes. */
  synchronized void set(int seconds, Supplier<String> words) {
    deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
    complaint = words;
    Pinning.disregard(thread);
    notifyAll();
  }

  /** As {@link #set}, for words that must not be lost to a deadlock's end of the job. */
  synchronized void insist(int seconds, Supplier<String> words) {
    set(seconds, words);
    Pinning.regard(thread);
  }

  synchronized void rest() {
    complaint = null;
  }

  synchronized void close() {
    closed = true;
    notifyAll();
  }

  /** Prints the reason and ends the job. */
  void abort(String reason) {
    try {
      // One write, so that the texts of several ranks do not mingle.
      err.writeBytes(("mpi4j: rank " + Lifecycle.worldRank() + ": " + reason + "\n").getBytes());
      Thread.sleep(LAST_WORDS_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      Lifecycle.abort(1);
    }
  }

  private synchronized void watch() {
    while (!closed) {
      long left = complaint == null ? Long.MAX_VALUE : deadline - System.nanoTime();
      if (left <= 0) {
        abort(complaint.get());
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException byTheTest) {
        // Only close ends the watch.
      }
    }
  }
}
