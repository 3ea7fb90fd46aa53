package mpi;

import mpi4j.internal.Communicators;
import mpi4j.internal.Topology;

/** A communicator whose ranks are the nodes of a graph. */
public class Graphcomm extends Intracomm {
  Graphcomm(long handle) {
    super(handle);
  }

  @Override
  public Object clone() throws MPIException {
    return new Graphcomm(Communicators.duplicate(handle));
  }

  /** Returns the graph ({@code MPI_Graph_get}). */
  public GraphParms Get() throws MPIException {
    int[][] graph = Topology.graphGet(handle);
    GraphParms parms = new GraphParms();
    parms.index = graph[0];
    parms.edges = graph[1];
    return parms;
  }

  /** Returns the ranks that share an edge with {@code rank} ({@code MPI_Graph_neighbors}). */
  public int[] Neighbours(int rank) throws MPIException {
    return Topology.graphNeighbors(handle, rank);
  }

  /** Returns this process's best rank in such a graph, or UNDEFINED ({@code MPI_Graph_map}). */
  public int Map(int[] index, int[] edges) throws MPIException {
    return Binding.defined(Topology.graphMap(handle, index, edges));
  }
}
