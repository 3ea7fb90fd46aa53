package mpi4j;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/**
 * Waiting on virtual threads. One that blocks in a native call holds its carrier, and a rank bound
 * to a core has only one.
 */
public final class Blocking {
  private static final Class<?> VIRTUAL_THREAD =
      Class.forName(Thread.class.getModule(), "java.lang.VirtualThread");

  private static final class Helpers {
    static final ExecutorService POOL =
        Executors.newCachedThreadPool(
            work -> {
              Thread thread = new Thread(work, "mpi4j-blocking-call");
              thread.setDaemon(true);
              return thread;
            });
  }

  private Blocking() {}

  /** Returns whether the calling thread must not wait in native code. */
  public static boolean isVirtual() {
    return Thread.currentThread().getClass() == VIRTUAL_THREAD;
  }

  /**
   * Makes a call that cannot be polled. A blocking collective does not match a non-blocking one, so
   * a virtual thread hands it to a platform thread.
   */
  public static <T> T call(Supplier<T> call) {
    if (!isVirtual()) {
      return call.get();
    }
    String name = Errors.call();
    Supplier<T> named =
        () -> {
          Errors.DELEGATED_CALL.set(name);
          return call.get();
        };
    try {
      return CompletableFuture.supplyAsync(named, Helpers.POOL).join();
    } catch (CompletionException e) {
      throw Errors.rethrow(e.getCause());
    }
  }

  /** As {@link #call}, for a call without a result. */
  public static void run(Runnable call) {
    call(
        () -> {
          call.run();
          return null;
        });
  }
}
