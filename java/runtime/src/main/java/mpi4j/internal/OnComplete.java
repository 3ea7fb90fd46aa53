package mpi4j.internal;

/** Work that follows a request, also one that failed, was cancelled or finished at once. */
public interface OnComplete {
  /** {@code bytes} is negative if no message arrived. What this throws is the request's failure. */
  void run(long bytes);
}
