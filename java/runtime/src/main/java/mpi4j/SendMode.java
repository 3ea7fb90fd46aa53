package mpi4j;

/** How a send completes. Ready sends are standard ones, since programs issue them too early. */
public enum SendMode {
  /** As the library sees fit. */
  STANDARD,
  /** At once, from a copy. */
  BUFFERED,
  /** When the receive has started. */
  SYNCHRONOUS
}
