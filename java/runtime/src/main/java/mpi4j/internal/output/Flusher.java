package mpi4j.internal.output;

import java.io.PrintStream;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

/**
 * The thread that writes unfinished lines, such as prompts, after a short time. It starts with the
 * first such line.
 *
 * <p>While any line is held, the thread holds the monitor that the JVM takes before it exits. So no
 * text is lost at {@code System.exit}, a signal or the end of {@code main}, and no shutdown hook is
 * needed. The thread allocates nothing, since a pinned array may be blocking the collector.
 */
final class Flusher implements Runnable {
  static final int TICK_MILLIS = 10;

  /** After so many ticks the thread lets the JVM exit, even if unfinished lines keep coming. */
  private static final int TICKS_PER_WATCH = 1000 / TICK_MILLIS;

  private static final long HANDOVER_NANOS = 1_000_000;

  private LineBuffer[] buffers = {};
  private Class<?> exitLock;
  private Thread thread;

  /** Whether a buffer waits for the thread to take the exit lock. */
  private boolean wanted;

  /** While this is positive, the thread has the exit lock and buffers may start to hold a line. */
  private int ticksLeft;

  synchronized LineBuffer newBuffer(PrintStream target, boolean sharesFile) {
    LineBuffer buffer = new LineBuffer(this, target, sharesFile);
    buffers = Arrays.copyOf(buffers, buffers.length + 1);
    buffers[buffers.length - 1] = buffer;
    return buffer;
  }

  synchronized void drainAll() {
    for (LineBuffer buffer : buffers) {
      buffer.drain();
    }
  }

  /** Returns true once the thread watches the buffers, or false if it cannot. */
  synchronized boolean watch() {
    boolean interrupted = false;
    while (ticksLeft <= 0 && start() && !isExiting()) {
      if (!wanted) {
        // The thread ends its last watch only when nothing is held.
        drainAll();
        wanted = true;
        notifyAll();
      }
      interrupted |= pause(TICK_MILLIS);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return ticksLeft > 0;
  }

  /** Starts the thread unless it runs, and returns whether it does. */
  private boolean start() {
    if (thread == null) {
      // In the root group it is not among the program's threads, and so does not prevent pinning.
      ThreadGroup root = Thread.currentThread().getThreadGroup();
      while (root.getParent() != null) {
        root = root.getParent();
      }
      try {
        exitLock = Class.forName("java.lang.Shutdown");
        thread = new Thread(root, this, "mpi4j-output", 0, false);
        thread.setDaemon(true);
        thread.start();
      } catch (ClassNotFoundException | OutOfMemoryError | SecurityException unavailable) {
        return false;
      }
    }
    return thread.isAlive();
  }

  /** The thread is no hook, so this changes nothing. It throws once the JVM has begun to exit. */
  private boolean isExiting() {
    try {
      Runtime.getRuntime().removeShutdownHook(thread);
      return false;
    } catch (IllegalStateException | SecurityException exiting) {
      return true;
    }
  }

  @Override
  public void run() {
    while (true) {
      awaitWanted();
      synchronized (exitLock) {
        tickUntilEmpty();
      }
      // A thread that waits to exit needs a moment to take the lock.
      LockSupport.parkNanos(HANDOVER_NANOS);
    }
  }

  private synchronized void awaitWanted() {
    while (!wanted) {
      pause(0);
    }
  }

  /** Ticks stand for the clock, so that a pause of the whole JVM does not cut a line. */
  private synchronized void tickUntilEmpty() {
    wanted = false;
    ticksLeft = TICKS_PER_WATCH;
    notifyAll();
    for (boolean holds = true; holds; ticksLeft--) {
      pause(TICK_MILLIS);
      holds = false;
      for (LineBuffer buffer : buffers) {
        holds |= buffer.tick();
      }
    }
    ticksLeft = 0;
  }

  /** Waits for a notification or the time, 0 being for ever. Returns whether it was interrupted. */
  private boolean pause(int millis) {
    try {
      wait(millis);
      return false;
    } catch (InterruptedException e) {
      return true;
    }
  }
}
