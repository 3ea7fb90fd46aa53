package mpi4j.junit;

/** A rank's line to the other ranks of its test. */
interface Peers {
  /** Waits until all ranks have taken a step, and returns how to go on. */
  Order reach(Event step);

  /** Tells of something that needs no answer. */
  void tell(Event event);
}
