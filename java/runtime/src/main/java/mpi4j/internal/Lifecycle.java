package mpi4j.internal;

import java.io.IOException;
import mpi4j.internal.launch.Relaunch;
import mpi4j.internal.loader.Boot;
import mpi4j.internal.loader.Launcher;
import mpi4j.internal.loader.LoadException;
import mpi4j.internal.loader.MpiLibrary;

/** Init, Finalize and Abort. */
public final class Lifecycle {
  private static volatile Thread mainThread;
  private static volatile Thread finalizingThread;
  private static volatile boolean finalized;
  private static volatile boolean held;
  private static int threadLevel;
  private static int worldRank = Numbering.UNDEFINED;
  private static int worldSize;

  private Lifecycle() {}

  /** Starts MPI, and returns the thread level provided. */
  public static synchronized int init(int required) {
    if (held) {
      return threadLevel;
    } else if (isRunning()) {
      // This throws whatever the error handler is, as calls before Init and after Finalize do.
      throw Api.current().exception(ErrorClass.STATE, null, "MPI is already initialized.", null);
    }
    relaunchIfAsked();
    MpiLibrary library = Library.load();
    if (Span.PROFILES) {
      Profile.prepare();
    }
    try {
      threadLevel = Environment.init(required, Check.IS_ON, program());
    } finally {
      Boot.restoreSignalHandlers();
    }
    worldRank = Communicators.rank(Handles.WORLD);
    worldSize = Communicators.size(Handles.WORLD);
    mainThread = Thread.currentThread();
    UncaughtHandler.install();
    WholeLines.install();
    if (worldSize == 1 && Launcher.announcedRanks() > 1) {
      throw Library.failure(
          "the launcher started "
              + Launcher.announcedRanks()
              + " ranks, but "
              + library.path()
              + " sees a job of one: use that library's own mpiexec, or set MPI4J_LIBRARY to the"
              + " launcher's libmpi",
          null);
    }
    return threadLevel;
  }

  /** With {@code -Dmpi4j.ranks}, this JVM gives way to a job that runs the program anew. */
  private static void relaunchIfAsked() {
    String objection = Settings.objection(System.getProperties());
    if (objection != null) {
      throw Library.failure(objection, null);
    }
    int ranks = Settings.ranks(System.getProperties());
    if (ranks > 0 && Relaunch.isDue()) {
      try {
        Relaunch.run(ranks, Settings.launcher());
      } catch (IOException | LoadException | IllegalArgumentException e) {
        throw Library.failure(e.getMessage(), e.getCause());
      }
    }
  }

  /** Returns the main class, the jar or the source file. */
  private static String program() {
    String[] words = System.getProperty("sun.java.command", "java").split(" ");
    return words[words[0].startsWith("jdk.compiler/") && words.length > 1 ? 1 : 0];
  }

  /** Ends MPI. */
  public static void finish() {
    if (!held) {
      ensureRunning();
      finalizingThread = Thread.currentThread();
      WholeLines.flushBoth();
      Outstanding.testAll();
      Environment.awaitAllRanks();
      // The program may read what its freed and forgotten receives have got by now.
      Outstanding.testAll();
      String[] faults;
      try {
        faults = Environment.finish();
      } finally {
        Communicators.forgetAll();
      }
      finalized = true;
      ArenaHold.releaseAll();
      if (Check.IS_ON) {
        Check.ensureNoFault(faults);
      }
    }
  }

  /** For a test harness: while MPI is held, the program's Init and Finalize do nothing. */
  public static void hold(boolean holds) {
    held = holds;
  }

  /** Ends every rank of the job with a status. */
  public static void abort(int status) {
    UncaughtHandler.abort("", status);
  }

  /** Returns whether Init has been called, also after Finalize. */
  public static boolean isInitialized() {
    return mainThread != null;
  }

  /** Returns whether Finalize has ended MPI. */
  public static boolean isFinalized() {
    return finalized;
  }

  /** Returns whether another thread is in Finalize, or has been. */
  static boolean isFinalizedByAnother() {
    Thread thread = finalizingThread;
    return thread != null && thread != Thread.currentThread();
  }

  /** Returns whether MPI may be called. */
  public static boolean isRunning() {
    return isInitialized() && !finalized;
  }

  /** Throws before Init and after Finalize. */
  public static void ensureRunning() {
    if (!isRunning()) {
      throw Errors.raise(
          ErrorClass.STATE, finalized ? "MPI is finalized." : "MPI is not initialized.");
    }
  }

  /** Returns the thread level that Init provided. */
  public static int threadLevel() {
    ensureRunning();
    return threadLevel;
  }

  /** Returns whether this is the thread that called Init. */
  public static boolean isMainThread() {
    ensureRunning();
    return isInitThread();
  }

  /** As {@link #isMainThread}, at any time. */
  static boolean isInitThread() {
    return Thread.currentThread() == mainThread;
  }

  /** Returns the id of the thread that called Init, or -1. */
  static long initThreadId() {
    return mainThread == null ? -1 : mainThread.getId();
  }

  /** Returns this process's rank in the world, also after Finalize. */
  public static int worldRank() {
    return worldRank;
  }

  /** Returns the size of the world, also after Finalize. */
  public static int worldSize() {
    return worldSize;
  }
}
