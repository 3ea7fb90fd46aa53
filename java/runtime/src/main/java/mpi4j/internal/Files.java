package mpi4j.internal;

/** The engine's files. {@link File} is their only user. */
final class Files {
  static {
    Bridge.bind(Files.class);
  }

  private Files() {}

  static native long open(long noFile, long comm, String name, int mode, String[] info);

  static native void delete(long noFile, String name, String[] info);

  static native void close(long file);

  static native boolean isOpen(long file);

  static native void setFatal(long file, boolean fatal);

  static native int mode(long file);

  static native long size(long file);

  static native void setSize(long file, long bytes);

  static native void preallocate(long file, long bytes);

  static native long group(long file);

  static native String[] info(long file);

  static native void setInfo(long file, String[] info);

  static native boolean isAtomic(long file);

  static native void setAtomic(long file, boolean atomic);

  static native void sync(long file);

  static native void setView(
      long file,
      long displacement,
      Datatype etype,
      Datatype filetype,
      String representation,
      String[] info);

  static native long position(long file, boolean shared);

  static native void seek(long file, long offset, int whence, boolean shared);

  static native long byteOffset(long file, long offset);

  /** Returns the bytes that a finished request has moved, or throws why it has not. */
  static native long outcome(long file, long request, long reported);

  /** Makes the next collective transfer, sync or close fail on all ranks. */
  static native void failNext(long file, int errorClass, String message);
}
