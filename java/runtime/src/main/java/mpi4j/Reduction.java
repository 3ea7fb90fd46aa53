package mpi4j;

/** The collectives that combine data. */
public enum Reduction {
  REDUCE,
  ALL_REDUCE,
  REDUCE_SCATTER,
  REDUCE_SCATTER_BLOCK,
  SCAN,
  EX_SCAN,
  /** Combines the sending side into the receiving side, on this rank alone. */
  LOCAL
}
