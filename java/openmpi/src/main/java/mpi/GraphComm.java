package mpi;

import mpi4j.internal.Topology;

/** A communicator whose ranks are the nodes of a graph, which may be a distributed one. */
public final class GraphComm extends Intracomm {
  GraphComm(long handle) {
    super(handle);
  }

  @Override
  Comm wrap(long duplicate) {
    return new GraphComm(duplicate);
  }

  @Override
  public GraphComm dup() throws MPIException {
    return (GraphComm) super.dup();
  }

  @Override
  public GraphComm dupWithInfo(Info info) throws MPIException {
    return (GraphComm) super.dupWithInfo(info);
  }

  @Override
  public GraphComm iDup() throws MPIException {
    return (GraphComm) super.iDup();
  }

  @Override
  public GraphComm clone() {
    return dup();
  }

  /** Returns the graph ({@code MPI_Graph_get}). */
  public GraphParms getDims() throws MPIException {
    int[][] graph = Topology.graphGet(handle);
    return new GraphParms(graph[0], graph[1]);
  }

  /** Returns the ranks that share an edge with {@code rank} ({@code MPI_Graph_neighbors}). */
  public int[] getNeighbors(int rank) throws MPIException {
    return Topology.graphNeighbors(handle, rank);
  }

  /** Returns this rank's edges in a distributed graph ({@code MPI_Dist_graph_neighbors}). */
  public DistGraphNeighbors getDistGraphNeighbors() throws MPIException {
    return new DistGraphNeighbors(Topology.distGraphNeighbors(handle));
  }

  /** Returns this process's best rank in such a graph, or UNDEFINED ({@code MPI_Graph_map}). */
  public int map(int[] index, int[] edges) throws MPIException {
    return Topology.graphMap(handle, index, edges);
  }
}
