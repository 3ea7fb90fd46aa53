package mpi;

import mpi4j.Collectives;
import mpi4j.Communicators;
import mpi4j.Handles;
import mpi4j.Movement;
import mpi4j.Numbering;
import mpi4j.Reduction;
import mpi4j.Topology;

/**
 * A communicator within one group, on which collectives run. Arguments that matter only at the root
 * may be null elsewhere, and one array may be both send and receive buffer.
 */
public class Intracomm extends Comm {
  Intracomm(long handle) {
    super(handle);
  }

  static Intracomm of(long handle) {
    return handle == Handles.NULL ? null : new Intracomm(handle);
  }

  @Override
  public Object clone() throws MPIException {
    return new Intracomm(Communicators.duplicate(handle));
  }

  /**
   * Returns the ranks of this colour in order of key, or null for UNDEFINED ({@code
   * MPI_Comm_split}).
   */
  public Intracomm Split(int colour, int key) throws MPIException {
    return of(
        Communicators.split(
            handle, colour == Binding.UNDEFINED ? Numbering.UNDEFINED : colour, key));
  }

  /** Returns the communicator of a group, or null on other ranks ({@code MPI_Comm_create}). */
  public Intracomm Create(Group group) throws MPIException {
    return of(Communicators.create(handle, Group.members(group)));
  }

  /** mpiJava's name for {@link #Create}. */
  public Intracomm Creat(Group group) throws MPIException {
    return Create(group);
  }

  /** Returns a grid of ranks, or null on those left over ({@code MPI_Cart_create}). */
  public Cartcomm Create_cart(int[] dims, boolean[] periods, boolean reorder) throws MPIException {
    long grid = Topology.createCart(handle, dims, periods, reorder);
    return grid == Handles.NULL ? null : new Cartcomm(grid);
  }

  /**
   * Returns a graph of ranks, as {@link GraphParms} describes it, or null on those left over
   * ({@code MPI_Graph_create}).
   */
  public Graphcomm Create_graph(int[] index, int[] edges, boolean reorder) throws MPIException {
    long graph = Topology.createGraph(handle, index, edges, reorder);
    return graph == Handles.NULL ? null : new Graphcomm(graph);
  }

  /** Waits until all ranks have come here ({@code MPI_Barrier}). */
  public void Barrier() throws MPIException {
    Collectives.move(handle, Movement.BARRIER, null, 0, 0, null, null, 0, 0, null, 0);
  }

  /** Copies the root's buffer to all ranks ({@code MPI_Bcast}). */
  public void Bcast(Object buf, int offset, int count, Datatype datatype, int root)
      throws MPIException {
    Collectives.move(
        handle,
        Movement.BCAST,
        null,
        0,
        0,
        null,
        buf,
        offset,
        count,
        Datatype.type(datatype),
        root);
  }

  /** Collects {@code recvcount} items from each rank at the root ({@code MPI_Gather}). */
  public void Gather(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    Collectives.move(
        handle,
        Movement.GATHER,
        sendbuf,
        sendoffset,
        sendcount,
        Datatype.type(sendtype),
        recvbuf,
        recvoffset,
        recvcount,
        Datatype.type(recvtype),
        root);
  }

  /** Collects blocks of differing size at the root ({@code MPI_Gatherv}). */
  public void Gatherv(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int[] recvcount,
      int[] displs,
      Datatype recvtype,
      int root)
      throws MPIException {
    Collectives.moveUneven(
        handle,
        Movement.GATHER,
        sendbuf,
        sendoffset,
        sendcount,
        null,
        null,
        Datatype.type(sendtype),
        recvbuf,
        recvoffset,
        0,
        recvcount,
        displs,
        Datatype.type(recvtype),
        root);
  }

  /** Deals {@code sendcount} items from the root to each rank ({@code MPI_Scatter}). */
  public void Scatter(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    Collectives.move(
        handle,
        Movement.SCATTER,
        sendbuf,
        sendoffset,
        sendcount,
        Datatype.type(sendtype),
        recvbuf,
        recvoffset,
        recvcount,
        Datatype.type(recvtype),
        root);
  }

  /** Deals blocks of differing size from the root ({@code MPI_Scatterv}). */
  public void Scatterv(
      Object sendbuf,
      int sendoffset,
      int[] sendcount,
      int[] displs,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    Collectives.moveUneven(
        handle,
        Movement.SCATTER,
        sendbuf,
        sendoffset,
        0,
        sendcount,
        displs,
        Datatype.type(sendtype),
        recvbuf,
        recvoffset,
        recvcount,
        null,
        null,
        Datatype.type(recvtype),
        root);
  }

  /** Collects {@code recvcount} items from each rank on every rank ({@code MPI_Allgather}). */
  public void Allgather(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    Collectives.move(
        handle,
        Movement.ALL_GATHER,
        sendbuf,
        sendoffset,
        sendcount,
        Datatype.type(sendtype),
        recvbuf,
        recvoffset,
        recvcount,
        Datatype.type(recvtype),
        0);
  }

  /** Collects blocks of differing size on every rank ({@code MPI_Allgatherv}). */
  public void Allgatherv(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int[] recvcount,
      int[] displs,
      Datatype recvtype)
      throws MPIException {
    Collectives.moveUneven(
        handle,
        Movement.ALL_GATHER,
        sendbuf,
        sendoffset,
        sendcount,
        null,
        null,
        Datatype.type(sendtype),
        recvbuf,
        recvoffset,
        0,
        recvcount,
        displs,
        Datatype.type(recvtype),
        0);
  }

  /** Sends block r of each rank to rank r ({@code MPI_Alltoall}). */
  public void Alltoall(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    Collectives.move(
        handle,
        Movement.ALL_TO_ALL,
        sendbuf,
        sendoffset,
        sendcount,
        Datatype.type(sendtype),
        recvbuf,
        recvoffset,
        recvcount,
        Datatype.type(recvtype),
        0);
  }

  /** Does so with blocks of differing size ({@code MPI_Alltoallv}). */
  public void Alltoallv(
      Object sendbuf,
      int sendoffset,
      int[] sendcount,
      int[] sdispls,
      Datatype sendtype,
      Object recvbuf,
      int recvoffset,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    Collectives.moveUneven(
        handle,
        Movement.ALL_TO_ALL,
        sendbuf,
        sendoffset,
        0,
        sendcount,
        sdispls,
        Datatype.type(sendtype),
        recvbuf,
        recvoffset,
        0,
        recvcount,
        rdispls,
        Datatype.type(recvtype),
        0);
  }

  /** Combines the ranks' items at the root ({@code MPI_Reduce}). */
  public void Reduce(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op,
      int root)
      throws MPIException {
    Collectives.reduce(
        handle,
        Reduction.REDUCE,
        sendbuf,
        sendoffset,
        recvbuf,
        recvoffset,
        count,
        null,
        Datatype.type(datatype),
        Op.operator(op, datatype),
        root);
  }

  /** Combines the ranks' items on every rank ({@code MPI_Allreduce}). */
  public void Allreduce(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op)
      throws MPIException {
    Collectives.reduce(
        handle,
        Reduction.ALL_REDUCE,
        sendbuf,
        sendoffset,
        recvbuf,
        recvoffset,
        count,
        null,
        Datatype.type(datatype),
        Op.operator(op, datatype),
        0);
  }

  /** Combines the ranks' items, and deals the result out ({@code MPI_Reduce_scatter}). */
  public void Reduce_scatter(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      Datatype datatype,
      Op op)
      throws MPIException {
    Collectives.reduce(
        handle,
        Reduction.REDUCE_SCATTER,
        sendbuf,
        sendoffset,
        recvbuf,
        recvoffset,
        0,
        recvcounts,
        Datatype.type(datatype),
        Op.operator(op, datatype),
        0);
  }

  /** Combines the items of this rank and all lower ones ({@code MPI_Scan}). */
  public void Scan(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op)
      throws MPIException {
    Collectives.reduce(
        handle,
        Reduction.SCAN,
        sendbuf,
        sendoffset,
        recvbuf,
        recvoffset,
        count,
        null,
        Datatype.type(datatype),
        Op.operator(op, datatype),
        0);
  }

  /** Combines {@code inbuf} into {@code inoutbuf} on this rank alone ({@code MPI_Reduce_local}). */
  public void Reduce_local(Object inbuf, Object inoutbuf, int count, Datatype datatype, Op op)
      throws MPIException {
    Collectives.reduce(
        handle,
        Reduction.LOCAL,
        inbuf,
        0,
        inoutbuf,
        0,
        count,
        null,
        Datatype.type(datatype),
        Op.operator(op, datatype),
        0);
  }
}
