package mpi4j;

/** The engine's requests. {@link Transfer} is their only user. */
final class Requests {
  static {
    Bridge.bind(Requests.class);
  }

  private Requests() {}

  /**
   * Completes requests, and delivers staged data into their arrays. Of each request's two slots the
   * first comes with its handle, and both go back with its outcome. Returns the error messages, if
   * any request failed.
   */
  static native String[] complete(long[] slots, Object[] arrays, int until);

  static native void cancel(long request);

  static native void release(long request);
}
