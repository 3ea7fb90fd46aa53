package mpi;

import static mpi.Datatype.type;
import static mpi4j.internal.Operation.ALLGATHER;
import static mpi4j.internal.Operation.ALLGATHERV;
import static mpi4j.internal.Operation.ALLREDUCE;
import static mpi4j.internal.Operation.ALLTOALL;
import static mpi4j.internal.Operation.ALLTOALLV;
import static mpi4j.internal.Operation.BARRIER;
import static mpi4j.internal.Operation.BCAST;
import static mpi4j.internal.Operation.GATHER;
import static mpi4j.internal.Operation.GATHERV;
import static mpi4j.internal.Operation.REDUCE;
import static mpi4j.internal.Operation.REDUCE_LOCAL;
import static mpi4j.internal.Operation.REDUCE_SCATTER;
import static mpi4j.internal.Operation.SCAN;
import static mpi4j.internal.Operation.SCATTER;
import static mpi4j.internal.Operation.SCATTERV;

import mpi4j.internal.Call;
import mpi4j.internal.Communicators;
import mpi4j.internal.Handles;
import mpi4j.internal.Numbering;
import mpi4j.internal.Topology;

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
    return of(Communicators.create(handle, Group.core(group)));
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
    Call.of(BARRIER, handle).run();
  }

  /** Copies the root's buffer to all ranks ({@code MPI_Bcast}). */
  public void Bcast(Object buf, int offset, int count, Datatype datatype, int root)
      throws MPIException {
    Call.of(BCAST, handle).receive(buf, offset, count, type(datatype)).root(root).run();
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
    Call.of(GATHER, handle)
        .send(sendbuf, sendoffset, sendcount, type(sendtype))
        .receive(recvbuf, recvoffset, recvcount, type(recvtype))
        .root(root)
        .run();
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
    Call.of(GATHERV, handle)
        .send(sendbuf, sendoffset, sendcount, type(sendtype))
        .receive(recvbuf, recvoffset, recvcount, displs, type(recvtype))
        .root(root)
        .run();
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
    Call.of(SCATTER, handle)
        .send(sendbuf, sendoffset, sendcount, type(sendtype))
        .receive(recvbuf, recvoffset, recvcount, type(recvtype))
        .root(root)
        .run();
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
    Call.of(SCATTERV, handle)
        .send(sendbuf, sendoffset, sendcount, displs, type(sendtype))
        .receive(recvbuf, recvoffset, recvcount, type(recvtype))
        .root(root)
        .run();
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
    Call.of(ALLGATHER, handle)
        .send(sendbuf, sendoffset, sendcount, type(sendtype))
        .receive(recvbuf, recvoffset, recvcount, type(recvtype))
        .run();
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
    Call.of(ALLGATHERV, handle)
        .send(sendbuf, sendoffset, sendcount, type(sendtype))
        .receive(recvbuf, recvoffset, recvcount, displs, type(recvtype))
        .run();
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
    Call.of(ALLTOALL, handle)
        .send(sendbuf, sendoffset, sendcount, type(sendtype))
        .receive(recvbuf, recvoffset, recvcount, type(recvtype))
        .run();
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
    Call.of(ALLTOALLV, handle)
        .send(sendbuf, sendoffset, sendcount, sdispls, type(sendtype))
        .receive(recvbuf, recvoffset, recvcount, rdispls, type(recvtype))
        .run();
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
    Call.of(REDUCE, handle)
        .send(sendbuf, sendoffset, count, type(datatype))
        .receive(recvbuf, recvoffset, count, type(datatype))
        .op(Op.core(op, datatype))
        .root(root)
        .run();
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
    Call.of(ALLREDUCE, handle)
        .send(sendbuf, sendoffset, count, type(datatype))
        .receive(recvbuf, recvoffset, count, type(datatype))
        .op(Op.core(op, datatype))
        .run();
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
    Call.of(REDUCE_SCATTER, handle)
        .send(sendbuf, sendoffset, 0, type(datatype))
        .receive(recvbuf, recvoffset, recvcounts, null, type(datatype))
        .op(Op.core(op, datatype))
        .run();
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
    Call.of(SCAN, handle)
        .send(sendbuf, sendoffset, count, type(datatype))
        .receive(recvbuf, recvoffset, count, type(datatype))
        .op(Op.core(op, datatype))
        .run();
  }

  /** Combines {@code inbuf} into {@code inoutbuf} on this rank alone ({@code MPI_Reduce_local}). */
  public void Reduce_local(Object inbuf, Object inoutbuf, int count, Datatype datatype, Op op)
      throws MPIException {
    Call.of(REDUCE_LOCAL, handle)
        .send(inbuf, 0, count, type(datatype))
        .receive(inoutbuf, 0, count, type(datatype))
        .op(Op.core(op, datatype))
        .run();
  }
}
