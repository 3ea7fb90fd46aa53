package mpi4j.topology;

import java.nio.file.Path;
import java.util.Arrays;
import mpi4j.Communicator;
import mpi4j.internal.Api;
import mpi4j.internal.Communicators;
import mpi4j.internal.Environment;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.Errors;
import mpi4j.internal.Handles;
import mpi4j.internal.Numbering;
import mpi4j.internal.Span;
import mpi4j.typed.TypedComm;

/**
 * The machine under a communicator, and this rank's place in it. It has two dimensions: the nodes,
 * in the order of their lowest ranks, and the ranks of a node.
 *
 * <p>A topology never changes. What it says of CPUs is a snapshot of the thread that discovered it,
 * and is -1 where Linux does not tell.
 */
@SuppressWarnings("try") // A span is only closed.
public final class CommTopology implements AutoCloseable {
  private final Placement placement = Placement.read(Path.of("/"));
  private final String hostName = Environment.processorName();
  private final int rank;
  private final int rankInNode;
  private final int[] nodeOfRank;
  private final int[] ranksPerNode;
  private final long node;
  private final long leaders;
  private final Communicator nodeComm;
  private final Communicator leaderComm;
  private boolean closed;

  private CommTopology(long comm) {
    try (Span span = Span.ofCaller()) {
      rank = Communicators.rank(comm);
      node = Communicators.splitShared(comm, true, rank, null);
      rankInNode = Communicators.rank(node);
      leaders = Communicators.split(comm, rankInNode == 0 ? 0 : Numbering.UNDEFINED, rank);
      nodeComm = Api.current().intracommunicator(node);
      leaderComm = Api.current().intracommunicator(leaders);
      int index = TypedComm.of(nodeComm).max(rankInNode == 0 ? Communicators.rank(leaders) : 0);
      nodeOfRank = TypedComm.of(() -> comm).concat(new int[] {index});
      ranksPerNode = new int[max(nodeOfRank) + 1];
      for (int each : nodeOfRank) {
        ranksPerNode[each]++;
      }
    }
  }

  /** Discovers the topology of {@code MPI.COMM_WORLD}. It is collective. */
  public static CommTopology discover() {
    return new CommTopology(Handles.WORLD);
  }

  /**
   * Discovers the topology of an intracommunicator of either API ({@code MPI_Comm_split_type}). It
   * is collective.
   */
  public static CommTopology discover(Communicator comm) {
    long handle = Errors.require(comm, "comm").engineHandle();
    if (Communicators.isInter(handle)) {
      throw Errors.raise(
          handle, ErrorClass.COMM, "an intercommunicator has no topology: merge it first", null);
    }
    return new CommTopology(handle);
  }

  /** Returns this process's rank in the communicator. */
  public int getRank() {
    return rank;
  }

  /** Returns the number of ranks in the communicator. */
  public int getNP() {
    return nodeOfRank.length;
  }

  /** Returns 2, the length of {@link #getDimensions} and {@link #getCoordinates}. */
  public int getNumDimensions() {
    return 2;
  }

  /** Returns the number of nodes, and the most ranks on any of them. */
  public int[] getDimensions() {
    return new int[] {ranksPerNode.length, max(ranksPerNode)};
  }

  /** Returns the index of this rank's node, and its rank within that node. */
  public int[] getCoordinates() {
    return new int[] {nodeOfRank[rank], rankInNode};
  }

  /** Returns the number of ranks on each node. */
  public int[] getRanksPerNode() {
    return ranksPerNode.clone();
  }

  /** Returns the index of each rank's node. */
  public int[] getNodeOfRanks() {
    return nodeOfRank.clone();
  }

  /** Returns the physical core, numbered without gaps over the node's sockets. */
  public int getCoreID() {
    return placement.core();
  }

  /** Returns the hardware thread, which is Linux's logical CPU. */
  public int getHardwareID() {
    return placement.cpu();
  }

  /** Returns the socket. */
  public int getSocketID() {
    return placement.socket();
  }

  /** Returns the NUMA node. */
  public int getNumaNodeID() {
    return placement.numaNode();
  }

  /** Returns whether the thread's affinity confines it to its core, so that it stays there. */
  public boolean isBoundToCore() {
    return placement.confined();
  }

  /** Returns the name of this host ({@code MPI_Get_processor_name}). */
  public String getHostName() {
    return hostName;
  }

  /**
   * Returns the ranks of this node, in their order: {@code Intracomm node =
   * topology.getNodeComm()}.
   *
   * @param <C> the API's {@code Intracomm}, or {@code Comm}
   */
  @SuppressWarnings("unchecked")
  public <C extends Communicator> C getNodeComm() {
    return (C) nodeComm;
  }

  /**
   * Returns the first rank of every node, where a rank is its node's index. The other ranks get
   * what their API's split gives to those left out.
   *
   * @param <C> the API's {@code Intracomm}, or {@code Comm}
   */
  @SuppressWarnings("unchecked")
  public <C extends Communicator> C getLeaderComm() {
    return (C) leaderComm;
  }

  /** Returns whether this is the first rank of its node. */
  public boolean isLeader() {
    return rankInNode == 0;
  }

  /** Frees the two communicators. It is collective, and the other values stay valid. */
  @Override
  public void close() {
    if (!closed) {
      closed = true;
      Communicators.free(node);
      if (isLeader()) {
        Communicators.free(leaders);
      }
    }
  }

  @Override
  public String toString() {
    return "rank %d of %d at %s of %s on %s, socket %d, NUMA node %d, core %d, CPU %d (%s)"
        .formatted(
            rank,
            getNP(),
            Arrays.toString(getCoordinates()),
            Arrays.toString(getDimensions()),
            hostName,
            getSocketID(),
            getNumaNodeID(),
            getCoreID(),
            getHardwareID(),
            isBoundToCore() ? "bound" : "not bound");
  }

  private static int max(int[] numbers) {
    return Arrays.stream(numbers).max().orElseThrow();
  }
}
