package mpi4j.internal;

import java.nio.ByteBuffer;

/** Memory that the engine lends. Each buffer is released once, when MPI is done with it. */
public final class NativeMemory {
  static {
    Bridge.bind(NativeMemory.class);
  }

  private NativeMemory() {}

  /** Returns uninitialized memory from the engine's pool. */
  public static native ByteBuffer allocate(int bytes);

  /** Returns address space, which costs memory only where it is written. */
  public static native ByteBuffer reserve(int bytes);

  /** Gives back a buffer of which at most so many bytes were written. */
  public static native void release(Object memory, long used);
}
