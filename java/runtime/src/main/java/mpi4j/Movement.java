package mpi4j;

/** The collectives that move data without combining them. */
public enum Movement {
  BARRIER,
  /** Its buffer is the receiving side, on the root too. */
  BCAST,
  GATHER,
  SCATTER,
  ALL_GATHER,
  ALL_TO_ALL,
  NEIGHBOR_ALL_GATHER,
  NEIGHBOR_ALL_TO_ALL
}
