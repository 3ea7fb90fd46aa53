package mpi4j.internal;

import java.lang.management.ManagementFactory;
import java.lang.management.PlatformManagedObject;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps virtual threads running while some of them wait in the MPI library.
 *
 * <p>A virtual thread holds its carrier during a native call, and a rank that is bound to a core
 * has only one. Another virtual thread may be the one that the call waits for. Handing the call to
 * a platform thread would cost tens of microseconds, so it is made in place, and a watching thread
 * gives the scheduler one more carrier for each call that lasts.
 */
final class Carriers {
  private static final Class<?> VIRTUAL_THREAD =
      Class.forName(Thread.class.getModule(), "java.lang.VirtualThread");

  private static final long TICK_NANOS = 2_000_000;

  /** After so many ticks without a call the carriers are taken back, and the watcher ends. */
  private static final int IDLE_TICKS = 250;

  private static final AtomicInteger INSIDE = new AtomicInteger();
  private static final AtomicInteger WATCHERS = new AtomicInteger();

  private Carriers() {}

  static boolean isVirtual() {
    return Thread.currentThread().getClass() == VIRTUAL_THREAD;
  }

  /** For a virtual thread, before a native call that may wait. {@link #leave} must follow. */
  static void enter() {
    INSIDE.incrementAndGet();
    if (WATCHERS.get() == 0 && WATCHERS.compareAndSet(0, 1)) {
      startWatching();
    }
  }

  static void leave() {
    INSIDE.decrementAndGet();
  }

  private static void startWatching() {
    try {
      Thread watcher = new Thread(null, Carriers::watch, "mpi4j-carriers", 0, false);
      watcher.setDaemon(true);
      watcher.start();
    } catch (OutOfMemoryError noThread) {
      WATCHERS.set(0);
      leave();
      throw noThread;
    }
  }

  private static void watch() {
    do {
      int added = 0;
      for (int idle = 0, before = 0; idle < IDLE_TICKS; ) {
        LockSupport.parkNanos(TICK_NANOS);
        int inside = INSIDE.get();
        int lasting = Math.min(before, inside);
        if (lasting > added) {
          addCarriers(lasting - added);
          added = lasting;
        }
        before = inside;
        idle = inside == 0 ? idle + 1 : 0;
      }
      addCarriers(-added);
      WATCHERS.set(0);
      // A call that began just now may have seen this thread still at work.
    } while (INSIDE.get() > 0 && WATCHERS.compareAndSet(0, 1));
  }

  /** The scheduler has a public interface only from JDK 24 on, in a module that may be left out. */
  private static void addCarriers(int more) {
    if (more == 0) {
      return;
    }
    try {
      Class<?> bean =
          ModuleLayer.boot()
              .findModule("jdk.management")
              .map(module -> Class.forName(module, "jdk.management.VirtualThreadSchedulerMXBean"))
              .orElse(null);
      Class<?> type = bean == null ? ForkJoinPool.class : bean;
      Object scheduler =
          bean == null
              ? Jdk.field(VIRTUAL_THREAD.getName(), "DEFAULT_SCHEDULER").get(null)
              : ManagementFactory.getPlatformMXBean(bean.asSubclass(PlatformManagedObject.class));
      int carriers = (int) type.getMethod("getParallelism").invoke(scheduler);
      type.getMethod("setParallelism", int.class).invoke(scheduler, Math.max(1, carriers + more));
      // The scheduler starts a carrier only when it is given work.
      Thread.class
          .getMethod("startVirtualThread", Runnable.class)
          .invoke(null, (Runnable) () -> {});
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          "cannot add a carrier for a virtual thread that waits in MPI", e);
    }
  }
}
