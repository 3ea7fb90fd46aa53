package mpi4j.grid;

import java.nio.ByteBuffer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** The processes that open a grid together. A method that may throw does so on all of them. */
interface Team {
  /** The pages of the other nodes. */
  interface Remote {
    /**
     * Returns a copy of some bytes of a node's page, in the machine's order. It is not collective.
     */
    ByteBuffer fetch(int node, int page, int offset, int bytes);
  }

  /**
   * How much a node can hold.
   *
   * @param limit what sets that limit, for a message
   */
  record Room(long bytes, String limit) {}

  int nodes();

  /** Returns the index of this process's node. */
  int node();

  Room room();

  /** Runs a step on every process, and returns once all have succeeded. */
  <T> T agree(Supplier<T> step);

  /** Returns whether every process passes the same number. */
  boolean isSameEverywhere(int number);

  /** Returns pages of these sizes, in the machine's order, which a node's processes share. */
  ByteBuffer[] allocate(int[] sizes, Source source);

  /** Has a node's processes load pieces into its pages between them, each piece once. */
  void load(long pieces, LongConsumer loader);

  /** Lets the other nodes read this one's loaded pages, and returns the way to read theirs. */
  Remote expose(ByteBuffer[] pages, Source source);

  /** Frees what only opening needs, whether it has succeeded or not. */
  void endOpening();

  /** Withdraws the exposed pages, once every process has finished with them. */
  void close();
}
