package mpi4j.junit;

/** A rank's line to the other ranks of its test. */
interface Peers {
  /** Waits until all ranks have taken a step. Returns false if this one is to run no more tests. */
  boolean reach(Event step);

  /** Tells of something that needs no answer. */
  void tell(Event event);
}
