package mpi4j.internal;

import java.nio.ByteBuffer;

/** The one native of all calls with buffers or requests, and those of the frames that it uses. */
final class Dispatch {
  static {
    Bridge.bind(Dispatch.class);
  }

  // The forms of a call.
  static final int BLOCKING = Constants.small("form.BLOCKING");
  static final int YIELDING = Constants.small("form.YIELDING");
  static final int NONBLOCKING = Constants.small("form.NONBLOCKING");
  static final int PERSISTENT = Constants.small("form.PERSISTENT");

  // The flags in its result, above which is a number.
  static final int WRITE_BACK = Constants.small("flag.WRITE_BACK");
  static final int HANDLE = Constants.small("flag.HANDLE");
  static final int BUFFERED = Constants.small("flag.BUFFERED");
  static final int PENDING = Constants.small("flag.PENDING");
  static final int HEAVY = Constants.small("flag.HEAVY");
  static final int BUSY = Constants.small("flag.BUSY");
  static final int AWAITED = Constants.small("flag.AWAITED");
  static final int FLAG_BITS = Constants.small("flag.BITS");

  private Dispatch() {}

  /** Makes the call that a frame describes, with the storage of its sides or a {@link Reducer}. */
  static native long call(long frame, Object send, Object receive, Object third);

  /** Returns the address of a new frame, which is never freed. */
  static native long allocate();

  static native ByteBuffer view(long frame);

  /** Returns the frame's new list. Views of the old one must not be used again. */
  static native ByteBuffer growList(long frame, int words);

  /** Stores what a completion left undelivered, and returns the number of its failure or -1. */
  static native int deliver(long frame, int number, Object array, long shape);

  static native int failureClass(long frame, int number);

  static native String failureText(long frame, int number);
}
