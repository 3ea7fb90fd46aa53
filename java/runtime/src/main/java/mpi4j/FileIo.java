package mpi4j;

/** The engine's files. {@link OpenFile} is their only user. */
final class FileIo {
  static {
    Bridge.bind(FileIo.class);
  }

  private FileIo() {}

  static native long open(long noFile, long comm, String name, int mode, String[] hints);

  static native void delete(long noFile, String name, String[] hints);

  static native void close(long file);

  static native void setFatal(long file, boolean fatal);

  static native int mode(long file);

  static native long size(long file);

  static native void resize(long file, long bytes, boolean onlyGrows);

  static native Members group(long file);

  static native String[] info(long file);

  static native void setInfo(long file, String[] hints);

  static native boolean isAtomic(long file);

  static native void setAtomic(long file, boolean atomic);

  static native void sync(long file);

  static native void setView(
      long file,
      long displacement,
      Type etype,
      Type filetype,
      String representation,
      String[] hints);

  static native long position(long file, boolean shared);

  static native void seek(long file, long offset, int whence, boolean shared);

  static native long byteOffset(long file, long offset);

  /** Returns the bytes moved if it blocks, and else the handle of a request. */
  static native long transfer(
      long file,
      boolean writes,
      int pointer,
      long offset,
      boolean collective,
      Object memory,
      long shape,
      long place,
      int count,
      Type type,
      boolean blocks);
}
