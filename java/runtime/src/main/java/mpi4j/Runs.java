package mpi4j;

import java.nio.Buffer;

/**
 * The short way for blocking calls on the commonest buffer: a run of numbers that lies within an
 * array or a writable direct buffer. The engine's general check of a buffer costs as much as a
 * small message takes, and compiled Java tells a run in a few instructions. Whatever is no run,
 * every mistake included, takes the general way, and so does a call that the engine declines.
 *
 * <p>A run crosses JNI as its buffer and a place, which says how to find its address.
 */
final class Runs {
  static {
    Bridge.bind(Runs.class);
  }

  /** In place of a number of bytes: the call must take the general way. */
  static final int DECLINED = -1;

  /** The place of a side that the rank's part in a call does not use. */
  static final long NOWHERE = 0;

  // A place has one of these in its low bits, and above them an address or an offset in bytes.
  private static final int STAGED = 0;
  private static final int DIRECT = 1;
  private static final int PINNED = 2;
  private static final int WAY_BITS = 2;

  private Runs() {}

  /** Returns the bytes of a run of so many items, or {@link #DECLINED} if it is none. */
  static int bytes(Object buf, int offset, long items, Type type) {
    if (type == null || offset < 0 || items <= 0 || items > Integer.MAX_VALUE) {
      return DECLINED;
    }
    long bytes = items << Storage.shift(type.element);
    long room = Storage.room(Storage.shape(buf), offset, type.element);
    return bytes <= Math.min(room, Integer.MAX_VALUE) ? (int) bytes : DECLINED;
  }

  /** Returns the bytes of a run that would have to be staged or pinned. */
  static int onHeap(Object buf, int bytes) {
    return buf instanceof Buffer ? 0 : bytes;
  }

  /**
   * Returns the place of a run. An array is in the staging from a byte position on, or pinned if
   * the staging is {@link Staging#NONE}.
   */
  static long place(Object buf, int offset, Staging staging, int at) {
    if (staging.serves(buf)) {
      return staging.address() + at << WAY_BITS | STAGED;
    }
    long start = (long) offset << Storage.shift((int) Storage.shape(buf));
    return start << WAY_BITS | (buf instanceof Buffer ? DIRECT : PINNED);
  }

  // Each returns false or DECLINED, with nothing done, for a call that must take the general way.

  static native boolean send(
      long comm, Object buf, long place, int count, int element, int dest, int tag, int mode);

  static native int receive(
      long comm, Object buf, long place, int room, int source, int tag, int[] matched);

  static native int sendReceive(
      long comm,
      Object sendbuf,
      long sendPlace,
      int count,
      int element,
      int dest,
      int sendTag,
      Object recvbuf,
      long recvPlace,
      int room,
      int source,
      int recvTag,
      int[] matched);

  static native boolean moveBlocks(
      long comm,
      int movement,
      Object sendbuf,
      long sendPlace,
      int sent,
      Object recvbuf,
      long recvPlace,
      int room,
      int count,
      int element,
      int root);

  static native boolean reduce(
      long comm,
      int reduction,
      Object sendbuf,
      long sendPlace,
      int sent,
      Object recvbuf,
      long recvPlace,
      int room,
      int count,
      int element,
      int op,
      int root);
}
