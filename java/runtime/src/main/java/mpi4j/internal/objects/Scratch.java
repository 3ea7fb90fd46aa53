package mpi4j.internal.objects;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicReference;
import mpi4j.internal.NativeMemory;

/**
 * Native memory for encoded objects. Its buffers never leave the runtime, which releases each at
 * most once, when MPI is done with it.
 */
final class Scratch {
  /** All shorter buffers have this capacity. */
  static final int SMALL = 1024;

  /** Making and releasing a buffer through JNI would take as long as a short message does. */
  private static final AtomicReference<ByteBuffer> IDLE_SMALL = new AtomicReference<>();

  private Scratch() {}

  /** Returns a buffer with this limit. */
  static ByteBuffer allocate(int bytes) {
    ByteBuffer idle = bytes <= SMALL ? IDLE_SMALL.getAndSet(null) : null;
    ByteBuffer memory = idle != null ? idle.clear() : NativeMemory.allocate(Math.max(bytes, SMALL));
    return memory.limit(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Returns room for the longest message. It costs memory only where one is written. */
  static ByteBuffer reserve() {
    return NativeMemory.reserve(ObjectMessage.LONGEST);
  }

  static void release(ByteBuffer memory) {
    release(memory, memory.capacity());
  }

  static void release(ByteBuffer memory, long used) {
    if (memory.capacity() != SMALL || !IDLE_SMALL.compareAndSet(null, memory)) {
      NativeMemory.release(memory, used);
    }
  }
}
