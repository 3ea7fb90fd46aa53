package mpi4j.internal;

import java.nio.ByteBuffer;

/** The engine's windows. {@link Window} keeps their memory alive, and is their only user. */
final class Windows {
  static {
    Bridge.bind(Windows.class);
  }

  private Windows() {}

  static native long create(long comm, long base, long shape, long bytes, long unit, String[] info);

  static native long allocate(long comm, long bytes, long unit, boolean shared, String[] info);

  static native long createDynamic(long comm, String[] info);

  static native void free(long window);

  /** Returns the address of a direct buffer. */
  static native long address(Object buffer);

  static native void attach(long window, long base, long shape, long bytes);

  static native void detach(long window, long address);

  /** Returns the size and unit of a rank's memory, and the address of this rank's. */
  static native long[] describe(long window, int rank);

  /** Returns memory that is valid until {@link #endLease} is given what this puts in {@code id}. */
  static native ByteBuffer lease(
      long window, int rank, long offset, long bytes, boolean toEnd, long[] id);

  static native void endLease(long id);

  static native long group(long window);

  static native String[] info(long window);

  static native void setInfo(long window, String[] info);

  static native void rename(long window, String name);

  static native void setFatal(long window, boolean fatal);

  static native void fence(long window, int assertion);

  static native void lock(long window, int lockType, int rank, int assertion);

  static native void unlock(long window, int rank);

  static native void lockAll(long window, int assertion);

  static native void unlockAll(long window);

  static native void flush(long window, int rank, boolean local);

  static native void flushAll(long window, boolean local);

  static native void sync(long window);

  static native void start(long window, Group group, int assertion);

  static native void complete(long window);

  static native void post(long window, Group group, int assertion);

  static native boolean test(long window);

  static native void waitFor(long window);
}
