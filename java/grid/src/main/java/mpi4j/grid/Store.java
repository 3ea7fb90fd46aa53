package mpi4j.grid;

import java.nio.ByteBuffer;

/**
 * Holds or fetches a level's cells, for any thread. A look-up has three steps, so that it allocates
 * nothing: a cell's address, the page that holds it, and its place there.
 */
abstract class Store {
  abstract long address(int x, int y, int z, int t);

  /** Returns bytes that never change, in the machine's order. */
  abstract ByteBuffer page(long address);

  /** Returns the number of cells before the addressed one in its page. */
  abstract int cell(long address);

  /** Returns whether the high half of an address is a block, which it pays to visit only once. */
  boolean isCached() {
    return false;
  }

  /** Returns the number of blocks or cells that came from outside this node's memory. */
  long misses() {
    return 0;
  }
}
