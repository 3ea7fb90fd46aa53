package mpi4j.internal;

/** Cartesian, graph and distributed-graph topologies. Null weights mean an unweighted graph. */
public final class Topology {
  static {
    Bridge.bind(Topology.class);
  }

  private Topology() {}

  /** {@code MPI_Topo_test}. */
  public static native int kind(long comm);

  /** {@code MPI_Dims_create}, in place. */
  public static void createDims(int nodes, int[] dims) {
    System.arraycopy(createDims0(nodes, dims), 0, dims, 0, dims.length);
  }

  /** {@code MPI_Cart_create}. */
  public static long createCart(long comm, int[] dims, boolean[] periods, boolean reorder) {
    return Blocking.call(() -> createCart0(comm, dims, periods, reorder));
  }

  /** {@code MPI_Cart_map}. */
  public static native int cartMap(long comm, int[] dims, boolean[] periods);

  /** Returns extents, periods as 0 or 1, and this rank's coordinates ({@code MPI_Cart_get}). */
  public static native int[][] cartGet(long comm);

  /** Returns the periods of {@link #cartGet} as booleans. */
  public static boolean[] flags(int[] periods) {
    boolean[] flags = new boolean[periods.length];
    for (int i = 0; i < flags.length; i++) {
      flags[i] = periods[i] != 0;
    }
    return flags;
  }

  /** {@code MPI_Cart_rank}. */
  public static native int cartRank(long comm, int[] coords);

  /** {@code MPI_Cart_coords}. */
  public static native int[] cartCoords(long comm, int rank);

  /**
   * Returns the source in the upper half and the destination in the lower ({@code MPI_Cart_shift}).
   */
  public static native long cartShift(long comm, int direction, int steps);

  /** {@code MPI_Cart_sub}. */
  public static long cartSub(long comm, boolean[] remain) {
    return Blocking.call(() -> cartSub0(comm, remain));
  }

  /** {@code MPI_Graph_create}. */
  public static long createGraph(long comm, int[] index, int[] edges, boolean reorder) {
    return Blocking.call(() -> createGraph0(comm, index, edges, reorder));
  }

  /** {@code MPI_Graph_map}. */
  public static native int graphMap(long comm, int[] index, int[] edges);

  /** Returns index and edges ({@code MPI_Graph_get}). */
  public static native int[][] graphGet(long comm);

  /** {@code MPI_Graph_neighbors}. */
  public static native int[] graphNeighbors(long comm, int rank);

  /** {@code MPI_Dist_graph_create}. */
  public static long createDistGraph(
      long comm,
      int[] sources,
      int[] degrees,
      int[] destinations,
      int[] weights,
      String[] info,
      boolean reorder) {
    return Blocking.call(
        () -> createDistGraph0(comm, sources, degrees, destinations, weights, info, reorder));
  }

  /** {@code MPI_Dist_graph_create_adjacent}. */
  public static long createDistGraphAdjacent(
      long comm,
      int[] sources,
      int[] inWeights,
      int[] destinations,
      int[] outWeights,
      String[] info,
      boolean reorder) {
    return Blocking.call(
        () ->
            createDistGraphAdjacent0(
                comm, sources, inWeights, destinations, outWeights, info, reorder));
  }

  /**
   * Returns sources and destinations, then their weights if any ({@code MPI_Dist_graph_neighbors}).
   */
  public static native int[][] distGraphNeighbors(long comm);

  private static native int[] createDims0(int nodes, int[] dims);

  private static native long createCart0(long comm, int[] dims, boolean[] periods, boolean reorder);

  private static native long cartSub0(long comm, boolean[] remain);

  private static native long createGraph0(long comm, int[] index, int[] edges, boolean reorder);

  private static native long createDistGraph0(
      long comm,
      int[] sources,
      int[] degrees,
      int[] destinations,
      int[] weights,
      String[] info,
      boolean reorder);

  private static native long createDistGraphAdjacent0(
      long comm,
      int[] sources,
      int[] inWeights,
      int[] destinations,
      int[] outWeights,
      String[] info,
      boolean reorder);
}
