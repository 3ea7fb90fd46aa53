package mpi4j.junit;

/** What ranks are told, besides a {@link Batch}. */
enum Order {
  /** All ranks have reached the step. */
  GO_ON,
  /** Some rank has found leftovers, so all must look again. */
  TIDY_AGAIN,
  /** Run only the clean-up methods of this batch. */
  STOP,
  SHOW_STACKS,
  FINALIZE
}
