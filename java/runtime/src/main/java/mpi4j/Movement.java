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
  NEIGHBOR_ALL_TO_ALL;

  boolean isAmongNeighbors() {
    return this == NEIGHBOR_ALL_GATHER || this == NEIGHBOR_ALL_TO_ALL;
  }

  /** Returns the blocks in a rank's sending side, unless this is among neighbours. */
  int blocksGiven(boolean isRoot, int ranks) {
    if (this == GATHER || this == ALL_GATHER) {
      return 1;
    }
    return this == ALL_TO_ALL || this == SCATTER && isRoot ? ranks : 0;
  }

  /** As {@link #blocksGiven}, for the receiving side. */
  int blocksGot(boolean isRoot, int ranks) {
    if (this == BCAST || this == SCATTER) {
      return 1;
    }
    return this == ALL_TO_ALL || this == ALL_GATHER || this == GATHER && isRoot ? ranks : 0;
  }
}
