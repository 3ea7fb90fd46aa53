package mpi;

/** The edges of a distributed graph that touch this rank. Without weights, each weighs 0. */
public final class DistGraphNeighbors {
  private final int[] sources;
  private final int[] destinations;
  private final int[] sourceWeights;
  private final int[] destinationWeights;
  private final boolean weighted;

  /** Takes sources and destinations, then their weights if any. */
  DistGraphNeighbors(int[][] edges) {
    weighted = edges.length > 2;
    sources = edges[0];
    destinations = edges[1];
    sourceWeights = weighted ? edges[2] : new int[sources.length];
    destinationWeights = weighted ? edges[3] : new int[destinations.length];
  }

  /** Returns the number of incoming edges. */
  public int getInDegree() {
    return sources.length;
  }

  /** Returns the number of outgoing edges. */
  public int getOutDegree() {
    return destinations.length;
  }

  /** Returns whether the graph was made with weights. */
  public boolean isWeighted() {
    return weighted;
  }

  /** Returns the rank at which an incoming edge starts. */
  public int getSource(int i) {
    return sources[i];
  }

  /** Returns the weight of an incoming edge. */
  public int getSourceWeight(int i) {
    return sourceWeights[i];
  }

  /** Returns the rank at which an outgoing edge ends. */
  public int getDestination(int i) {
    return destinations[i];
  }

  /** Returns the weight of an outgoing edge. */
  public int getDestinationWeight(int i) {
    return destinationWeights[i];
  }
}
