package mpi;

/** A graph topology. */
public class GraphParms {
  /** For each node, the number of edges of it and of all nodes before it. */
  public int[] index;

  /** The neighbours of each node in turn. */
  public int[] edges;

  /** Makes one with null fields. */
  public GraphParms() {}
}
