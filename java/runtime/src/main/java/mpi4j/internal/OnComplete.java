package mpi4j.internal;

/** Work that follows a request, also one that failed, was cancelled or finished at once. */
public interface OnComplete {
  /** {@code bytes} is negative if no message arrived. What this throws is the request's failure. */
  void run(long bytes);

  /** Returns work in two steps. If the first throws, the second is told that nothing arrived. */
  static OnComplete both(OnComplete first, OnComplete second) {
    return bytes -> {
      long arrived = -1;
      try {
        first.run(bytes);
        arrived = bytes;
      } finally {
        second.run(arrived);
      }
    };
  }
}
