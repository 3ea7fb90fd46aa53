package mpi4j.internal.objects;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import mpi4j.internal.Bridge;

/**
 * Native memory for encoded objects. Its buffers never leave the runtime, which releases each at
 * most once, when MPI is done with it.
 */
final class Scratch {
  static {
    Bridge.bind(Scratch.class);
  }

  private Scratch() {}

  static ByteBuffer allocate(int bytes) {
    return allocate0(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Returns room for the longest message. It costs memory only where one is written. */
  static ByteBuffer reserve() {
    return reserve0(ObjectMessage.LONGEST);
  }

  static void release(ByteBuffer memory) {
    release(memory, memory.capacity());
  }

  static void release(ByteBuffer memory, long used) {
    release0(memory, used);
  }

  private static native ByteBuffer allocate0(int bytes);

  private static native ByteBuffer reserve0(int bytes);

  private static native void release0(Object memory, long used);
}
