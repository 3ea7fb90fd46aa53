package mpi4j.internal;

import java.util.function.Supplier;

/**
 * Makes the natives without buffers that can wait for other ranks, as {@link Call} does its own.
 */
@SuppressWarnings("try") // A span is only closed.
final class Blocking {
  private Blocking() {}

  static <T> T call(Supplier<T> call) {
    try (Span span = Span.ofCaller()) {
      boolean isVirtual = Carriers.isVirtual();
      if (isVirtual) {
        Carriers.enter();
      }
      T result;
      try {
        result = call.get();
      } finally {
        if (isVirtual) {
          Carriers.leave();
        }
      }
      FreedReceives.deliver();
      return result;
    }
  }

  /** As {@link #call}, for a call without a result. */
  static void run(Runnable call) {
    call(
        () -> {
          call.run();
          return null;
        });
  }
}
