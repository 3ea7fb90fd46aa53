package mpi4j.grid;

/** Where a grid keeps its cells. Every mode gives the same values. */
public enum StorageMode {
  /** Each node holds the whole grid once, in memory that its ranks load together and share. */
  FULL,
  /** Blocks are dealt over the nodes, and those of other nodes are fetched into a cache. */
  DISTRIBUTED,
  /** Each process reads blocks from the file into a cache. Look-ups never communicate. */
  CACHE,
  /** Each look-up reads its cell from the file. */
  PASS_THROUGH
}
