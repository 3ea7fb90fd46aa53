package mpi4j.internal;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.locks.LockSupport;

/**
 * The pinning rule: never hold a pin across a wait for another rank, unless the collector pins
 * regions or nothing else can run the program's code meanwhile. Under any other collector a thread
 * that needs a collection waits for the pin, and may be the one that the other rank waits for, or
 * one that saves a checkpoint when the job is told to end.
 *
 * <p>A pin that lasts only while data move waits for no thread. But a busy thread that meets such
 * pins again and again is refused memory, so they are for a rank whose other threads are at rest.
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
   * The application threads when the JVM had started so many threads.
   *
   * @param finalizer the thread that runs {@code finalize} methods, or null
   */
  private record Census(long started, Thread[] threads, Thread finalizer) {}

  /** The engine's numbers for how long a pin may last. */
  private static final class Scope {
    static final int NEVER = Constants.small("pinScope.NEVER");
    static final int WHILE_MOVING = Constants.small("pinScope.WHILE_MOVING");
    static final int WHILE_WAITING = Constants.small("pinScope.WHILE_WAITING");
  }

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

    static boolean mayRunProgram() {
      try {
        return HOOKS == null || hasHandler() || !HOOKS.isEmpty() && anyIsTheProgram(HOOKS.keySet());
      } catch (ConcurrentModificationException byAnotherThread) {
        return true;
      }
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
          Diagnosis.notePinsRegions(mostLastingPins());
          return true;
        }
      }
      return false;
    }

    /**
     * JNI does not promise that a pin may outlast its native call. From 22 to 26, HotSpot only
     * counts it in the array's region, for any thread. Such a region cannot be compacted, so the
     * number keeps them to a small part of the heap.
     */
    private static int mostLastingPins() {
      int release = Runtime.version().feature();
      long regions = Math.min(128, Runtime.getRuntime().maxMemory() >> 24);
      return release >= 22 && release <= 26 ? (int) regions : 0;
    }
  }

  private Pinning() {}

  /** Returns whether a blocking call on this thread would now pin a large array. */
  public static boolean isSafe() {
    return scope() == Scope.WHILE_WAITING;
  }

  /** Returns how long this thread may now hold a pin. */
  static int scope() {
    if (!enabled) {
      return Scope.NEVER;
    }
    if (Jvm.PINS_REGIONS) {
      return Scope.WHILE_WAITING;
    }
    // Thread.start counts its thread before it returns, so the counter is never behind. It is read
    // last, since a thread that has been seen at rest may have started another just before.
    Census last = census;
    int scope = last == null ? Scope.NEVER : scopeBeside(last);
    if (last == null || last.started != Jvm.THREADS.getTotalStartedThreadCount()) {
      last = takeCensus();
      census = last;
      scope = scopeBeside(last);
      return last.started == Jvm.THREADS.getTotalStartedThreadCount() ? scope : Scope.NEVER;
    }
    return scope;
  }

  private static int scopeBeside(Census known) {
    boolean isAlone = true;
    boolean hasOthers = false;
    for (Thread thread : known.threads) {
      Thread.State state = thread == Thread.currentThread() ? null : thread.getState();
      if (state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING) {
        isAlone &= isIdleWorker(thread);
        hasOthers = true;
      } else if (state != null && state != Thread.State.TERMINATED) {
        return Scope.NEVER;
      }
    }
    // A hook must be able to run also when a sender has died in the middle of a message.
    if (known.finalizer != null && known.finalizer.getState() != Thread.State.WAITING
        || Signals.mayRunProgram()) {
      return Scope.NEVER;
    }
    // A worker that has just been given a task still looks idle, but its pool does not.
    isAlone = isAlone && (!hasOthers || ForkJoinPool.commonPool().isQuiescent());
    return isAlone ? Scope.WHILE_WAITING : Scope.WHILE_MOVING;
  }

  /** Parallel streams leave such workers behind. Only a running thread can give them a task. */
  private static boolean isIdleWorker(Thread thread) {
    return thread instanceof ForkJoinWorkerThread
        && LockSupport.getBlocker(thread) == ForkJoinPool.commonPool();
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

  private static Census takeCensus() {
    long started = Jvm.THREADS.getTotalStartedThreadCount();
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] threads = new Thread[root.activeCount() + 1];
    int count = root.enumerate(threads);
    List<Thread> application = new ArrayList<>();
    Thread finalizer = null;
    for (int i = 0; i < count; i++) {
      Thread thread = threads[i];
      if (isApplication(thread)) {
        application.add(thread);
      } else if (thread.getName().equals("Finalizer")) {
        finalizer = thread;
      }
    }
    boolean isWhole = count < threads.length;
    return new Census(isWhole ? started : -1, application.toArray(new Thread[0]), finalizer);
  }

  /**
   * Any thread that the JDK starts later may run the program's code: as a callback of a process or
   * a channel, as a cleaning action, or by waking a virtual thread.
   */
  private static boolean isApplication(Thread thread) {
    return !isStanding(thread.getName()) && !BYSTANDERS.contains(thread);
  }
}
