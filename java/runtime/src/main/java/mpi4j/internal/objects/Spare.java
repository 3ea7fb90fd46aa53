package mpi4j.internal.objects;

import java.lang.reflect.Array;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Keeps one array of primitives from call to call. Where an array is written and read once, getting
 * fresh memory takes about as long as using it.
 */
final class Spare {
  private static final int SHORTEST = 1 << 8;
  private static final int LONGEST = 1 << 20;

  private final AtomicReference<Object> idle = new AtomicReference<>();

  /** Returns an array of at least a length, with any contents. */
  <A> A take(Class<A> type, int length) {
    Object kept = isWorthKeeping(length) ? idle.getAndSet(null) : null;
    boolean suits = type.isInstance(kept) && Array.getLength(kept) >= length;
    return type.cast(suits ? kept : Array.newInstance(type.getComponentType(), length));
  }

  /** Takes back an array that nobody uses any more. */
  void keep(Object array) {
    if (isWorthKeeping(Array.getLength(array))) {
      idle.set(array);
    }
  }

  private static boolean isWorthKeeping(int length) {
    return SHORTEST <= length && length <= LONGEST;
  }
}
