package mpi4j.internal;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * The pinning rule: never hold a pin across a wait for another rank, unless the collector pins
 * regions or no other application thread exists. Under any other collector a thread that needs a
 * collection waits for the pin, and may be the one that the other rank waits for.
 */
public final class Pinning {
  private static final Set<Thread> BYSTANDERS =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private static volatile boolean enabled =
      Settings.pin() && ModuleLayer.boot().findModule("java.management").isPresent();

  private static volatile Census census;

  /** The only application thread, or null, when the JVM's thread counters had these values. */
  private record Census(long started, int alive, Thread sole) {}

  /** Loading the management classes takes milliseconds, so the first large message does it. */
  private static final class Jvm {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static final boolean PINS_REGIONS = pinsRegions();

    private static boolean pinsRegions() {
      for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
        String name = collector.getName();
        if (name.startsWith("Shenandoah")
            || name.startsWith("G1") && Runtime.version().feature() >= 22) {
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
      int alive = Jvm.THREADS.getThreadCount();
      Thread sole = soleThread();
      last =
          new Census(
              started, alive, started == Jvm.THREADS.getTotalStartedThreadCount() ? sole : null);
      census = last;
    }
    return last.sole == Thread.currentThread();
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

  private static Thread soleThread() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] threads = new Thread[root.activeCount() + 1];
    int count = root.enumerate(threads);
    Thread sole = null;
    for (int i = 0; i < count; i++) {
      if (isApplication(threads[i]) && !BYSTANDERS.contains(threads[i])) {
        if (sole != null) {
          return null;
        }
        sole = threads[i];
      }
    }
    return count < threads.length ? sole : null;
  }

  /**
   * The JVM's own threads live in the root group, or are its innocuous ones. Those that wake
   * virtual threads stand for them, since the carriers of parked ones may have ended.
   */
  private static boolean isApplication(Thread thread) {
    ThreadGroup group = thread.getThreadGroup();
    if (thread.getName().startsWith("VirtualThread-") || thread.getName().endsWith("Poller")) {
      return true;
    }
    return group != null
        && group.getParent() != null
        && !group.getName().equals("InnocuousThreadGroup")
        && !thread.getName().equals("DestroyJavaVM");
  }
}
