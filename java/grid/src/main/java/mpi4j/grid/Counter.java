package mpi4j.grid;

/**
 * What a rank counts for each level, from zero at open. {@link #ACCESSES} and the hits need {@link
 * GridBuilder#countAccesses}.
 */
public enum Counter {
  /** Cells looked up. */
  ACCESSES,
  /** Blocks fetched from another node. */
  MPI_TRANSFERS,
  /** Blocks read from the file after open, or in pass-through storage, cells. */
  FILE_LOADS,
  /** Transfers plus loads. */
  LOCAL_MISSES,
  /** Accesses less misses. */
  LOCAL_HITS,
  /**
   * Accesses served from the node's memory. A node's ranks share it, so these are the local hits.
   */
  NODE_HITS,
  /** Positions outside the grid that were answered from its edge. */
  CLAMPED
}
