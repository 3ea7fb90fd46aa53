package mpi4j.internal;

/** The collectives of {@code TypedComm}, by which the engine's reports name them. */
public enum TypedCall {
  BARRIER,
  SUM,
  MIN,
  MAX,
  ANY,
  ALL,
  PREFIX_SUM,
  BROADCAST,
  SCATTER,
  GATHER,
  ALL_GATHER,
  ALL_TO_ALL,
  REDUCE,
  ALL_REDUCE,
  SCAN,
  CONCAT,
  /** That of {@code MpiExecutor}. */
  RUN,
  EXCHANGE;

  private final int code = Constants.small("routine.TYPED_" + name());

  int code() {
    return code;
  }

  /** Returns whether the program names a root. */
  public boolean hasRoot() {
    return this == BROADCAST || this == SCATTER || this == GATHER || this == REDUCE;
  }

  /** Begins this as a single collective without a root, which other ranks may make by any name. */
  public Call as(Operation operation, long comm) {
    if (Communicators.isInter(comm)) {
      throw Errors.raise(comm, ErrorClass.COMM, "this collective needs an intracommunicator", null);
    }
    return Call.of(operation, comm).to(0, code);
  }
}
