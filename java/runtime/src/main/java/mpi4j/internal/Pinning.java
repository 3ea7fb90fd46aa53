package mpi4j.internal;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * The pinning rule: never hold a pin across a wait for another rank, unless the collector pins
 * regions or nothing else can run the program's code meanwhile. Under any other collector a thread
 * that needs a collection waits for the pin, and may be the one that the other rank waits for, or
 * one that saves a checkpoint when the job is told to end.
 */
public final class Pinning {
  private static final Set<Thread> BYSTANDERS =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private static volatile boolean enabled =
      Settings.pin() && ModuleLayer.boot().findModule("java.management").isPresent();

  /** The threads that every JVM has, and that start the program's code only as checked below. */
  private static final Set<String> STANDING_THREADS =
      Set.of(
          "Reference Handler",
          "Finalizer",
          "Signal Dispatcher",
          "Notification Thread",
          "Attach Listener",
          "Common-Cleaner",
          "DestroyJavaVM");

  private static volatile Census census;

  /**
   * The only application thread, or null, when the JVM's thread counters had these values.
   *
   * @param finalizer the thread that runs {@code finalize} methods, or null
   */
  private record Census(long started, int alive, Thread sole, Thread finalizer) {}

  /** What the JVM would start on a signal. These are its live tables, or null if it hides them. */
  private static final class Signals {
    static final Map<?, ?> HOOKS = table("java.lang.ApplicationShutdownHooks", "hooks");
    static final Map<?, ?> HANDLERS = table("jdk.internal.misc.Signal", "handlers");

    private static Map<?, ?> table(String owner, String name) {
      try {
        return (Map<?, ?>) Jdk.field(owner, name).get(null);
      } catch (ReflectiveOperationException | LinkageError hiddenOrShuttingDown) {
        return null;
      }
    }

    /** Call on the only application thread, since any other could change the tables. */
    static boolean mayRunProgram() {
      return HOOKS == null || hasHandler() || !HOOKS.isEmpty() && anyIsTheProgram(HOOKS.keySet());
    }

    static boolean hasHandler() {
      if (HANDLERS == null) {
        return true;
      }
      for (Object handler : HANDLERS.values()) {
        // Those of the program are wrapped by the module of sun.misc.Signal.
        if (handler.getClass().getModule() != Object.class.getModule()) {
          return true;
        }
      }
      return false;
    }

    private static boolean anyIsTheProgram(Set<?> hooks) {
      for (Object hook : hooks) {
        boolean onlyClosesLogs = "java.logging".equals(hook.getClass().getModule().getName());
        if (!onlyClosesLogs && !BYSTANDERS.contains(hook)) {
          return true;
        }
      }
      return false;
    }
  }

  /** Loading the management classes takes milliseconds, so the first large message does it. */
  private static final class Jvm {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static final boolean PINS_REGIONS = pinsRegions();

    private static boolean pinsRegions() {
      for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
        String name = collector.getName();
        if (name.startsWith("Shenandoah")
            || name.startsWith("G1") && Runtime.version().feature() >= 22) {
          Diagnosis.notePinsRegions();
          return true;
        }
      }
      return false;
    }
  }

  private Pinning() {}

  /** Returns whether a blocking call on this thread would now pin a large array. */
  public static boolean isSafe() {
    if (!enabled) {
      return false;
    }
    if (Jvm.PINS_REGIONS) {
      return true;
    }
    // Thread.start counts its thread before it returns, so the counters are never behind.
    long started = Jvm.THREADS.getTotalStartedThreadCount();
    Census last = census;
    if (last == null
        || last.started != started
        || last.sole == null && last.alive != Jvm.THREADS.getThreadCount()) {
      last = takeCensus(started);
      census = last;
    }
    return last.sole == Thread.currentThread()
        && (last.finalizer == null || last.finalizer.getState() == Thread.State.WAITING)
        && !Signals.mayRunProgram();
  }

  /** Turns pinning off, or back on where it is safe. */
  public static void setEnabled(boolean pins) {
    enabled = pins;
  }

  /** For a test harness: declares that no rank ever waits for this thread. */
  public static void disregard(Thread thread) {
    BYSTANDERS.add(thread);
    census = null;
  }

  /** Undoes {@link #disregard}. While the thread is busy, no job counts as deadlocked. */
  public static void regard(Thread thread) {
    BYSTANDERS.remove(thread);
    census = null;
  }

  /** Returns the ids of the threads that {@link #disregard} has named. */
  static Set<Long> bystanders() {
    return Set.copyOf(List.copyOf(BYSTANDERS).stream().map(Thread::getId).toList());
  }

  /** Returns whether a signal may run the program's code, other than its shutdown hooks. */
  static boolean hasSignalHandler() {
    return Signals.hasHandler();
  }

  /** Returns whether a thread of this name is one that every JVM or every rank may have. */
  static boolean isStanding(String name) {
    return STANDING_THREADS.contains(name) || name.equals(Tracked.CLEANER_THREAD);
  }

  private static Census takeCensus(long started) {
    int alive = Jvm.THREADS.getThreadCount();
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] threads = new Thread[root.activeCount() + 1];
    int count = root.enumerate(threads);
    Thread sole = null;
    Thread finalizer = null;
    int others = 0;
    for (int i = 0; i < count; i++) {
      Thread thread = threads[i];
      if (isApplication(thread)) {
        sole = thread;
        others++;
      } else if (thread.getName().equals("Finalizer")) {
        finalizer = thread;
      }
    }
    boolean isWhole = count < threads.length && started == Jvm.THREADS.getTotalStartedThreadCount();
    return new Census(started, alive, isWhole && others == 1 ? sole : null, finalizer);
  }

  /**
   * Any thread that the JDK starts later may run the program's code: as a callback of a process or
   * a channel, as a cleaning action, or by waking a virtual thread.
   */
  private static boolean isApplication(Thread thread) {
    return !isStanding(thread.getName()) && !BYSTANDERS.contains(thread);
  }
}
