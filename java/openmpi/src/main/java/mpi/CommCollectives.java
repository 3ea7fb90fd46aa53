package mpi;

import static mpi.Datatype.type;
import static mpi4j.internal.Operation.ALLGATHER;
import static mpi4j.internal.Operation.ALLGATHERV;
import static mpi4j.internal.Operation.ALLTOALL;
import static mpi4j.internal.Operation.ALLTOALLV;
import static mpi4j.internal.Operation.ALLTOALLW;
import static mpi4j.internal.Operation.BCAST;
import static mpi4j.internal.Operation.GATHER;
import static mpi4j.internal.Operation.GATHERV;
import static mpi4j.internal.Operation.NEIGHBOR_ALLGATHER;
import static mpi4j.internal.Operation.NEIGHBOR_ALLGATHERV;
import static mpi4j.internal.Operation.NEIGHBOR_ALLTOALL;
import static mpi4j.internal.Operation.NEIGHBOR_ALLTOALLV;
import static mpi4j.internal.Operation.SCATTER;
import static mpi4j.internal.Operation.SCATTERV;

import mpi4j.internal.Call;
import mpi4j.internal.Operation;

/**
 * A {@link Comm}'s collectives that move data.
 *
 * <p>A collective with one buffer where its full form has two works in place. The counts and the
 * displacements of blocks are each an {@code int[]} or a {@code long[]}. They are declared as
 * objects so that a call that passes null for them is not ambiguous. Displacements are in extents
 * of the datatype, unless said otherwise.
 *
 * <p>Preparing a collective for repeated use is itself collective. Ranks may then start their
 * requests in any order.
 */
public abstract class CommCollectives extends CommMessages {
  CommCollectives(long handle) {
    super(handle);
  }

  /** Copies the root's buffer to all ranks ({@code MPI_Bcast}). */
  public final void bcast(Object buf, long count, Datatype type, int root) throws MPIException {
    Call.of(BCAST, handle).receive(buf, 0, count, type(type)).root(root).run();
  }

  /** Starts {@link #bcast} ({@code MPI_Ibcast}). */
  public final Request iBcast(Object buf, long count, Datatype type, int root) throws MPIException {
    return Call.of(BCAST, handle)
        .receive(buf, 0, count, type(type))
        .root(root)
        .start(new Request());
  }

  /** Prepares {@link #bcast} for repeated use ({@code MPI_Bcast_init}). */
  public final Prequest bcastInit(Object buf, long count, Datatype type, int root)
      throws MPIException {
    return Call.of(BCAST, handle)
        .receive(buf, 0, count, type(type))
        .root(root)
        .init(new Prequest());
  }

  /** Collects {@code recvcount} items from each rank at the root ({@code MPI_Gather}). */
  public final void gather(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    describe(GATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype).root(root).run();
  }

  /** Starts the like form of {@code gather} ({@code MPI_Igather}). */
  public final Request iGather(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return describe(GATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype)
        .root(root)
        .start(new Request());
  }

  /** Prepares the like form of {@code gather} for repeated use ({@code MPI_Gather_init}). */
  public final Prequest gatherInit(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return describe(GATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype)
        .root(root)
        .init(new Prequest());
  }

  /**
   * Gathers in place: the root's buffer has its block in its slot, and the others' at index 0
   * ({@code MPI_Gather}).
   */
  public final void gather(Object buf, long count, Datatype type, int root) throws MPIException {
    inPlace(GATHER, buf, count, type).root(root).run();
  }

  /** Starts the like form of {@code gather} ({@code MPI_Igather}). */
  public final Request iGather(Object buf, long count, Datatype type, int root)
      throws MPIException {
    return inPlace(GATHER, buf, count, type).root(root).start(new Request());
  }

  /** Prepares the like form of {@code gather} for repeated use ({@code MPI_Gather_init}). */
  public final Prequest gatherInit(Object buf, long count, Datatype type, int root)
      throws MPIException {
    return inPlace(GATHER, buf, count, type).root(root).init(new Prequest());
  }

  /** Collects blocks of differing size at the root ({@code MPI_Gatherv}). */
  public final void gatherv(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      Object recvcount,
      Object displs,
      Datatype recvtype,
      int root)
      throws MPIException {
    describe(GATHERV, sendbuf, sendcount, sendtype, recvbuf, recvcount, displs, recvtype)
        .root(root)
        .run();
  }

  /** Starts the like form of {@code gatherv} ({@code MPI_Igatherv}). */
  public final Request iGatherv(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      Object recvcount,
      Object displs,
      Datatype recvtype,
      int root)
      throws MPIException {
    return describe(GATHERV, sendbuf, sendcount, sendtype, recvbuf, recvcount, displs, recvtype)
        .root(root)
        .start(new Request());
  }

  /** Prepares the like form of {@code gatherv} for repeated use ({@code MPI_Gatherv_init}). */
  public final Prequest gathervInit(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      Object recvcount,
      Object displs,
      Datatype recvtype,
      int root)
      throws MPIException {
    return describe(GATHERV, sendbuf, sendcount, sendtype, recvbuf, recvcount, displs, recvtype)
        .root(root)
        .init(new Prequest());
  }

  /** Gathers in place, for the root, whose block is in its slot ({@code MPI_Gatherv}). */
  public final void gatherv(
      Object recvbuf, Object recvcount, Object displs, Datatype recvtype, int root)
      throws MPIException {
    inPlace(GATHERV, recvbuf, recvcount, displs, recvtype).root(root).run();
  }

  /** Starts the like form of {@code gatherv} ({@code MPI_Igatherv}). */
  public final Request iGatherv(
      Object recvbuf, Object recvcount, Object displs, Datatype recvtype, int root)
      throws MPIException {
    return inPlace(GATHERV, recvbuf, recvcount, displs, recvtype).root(root).start(new Request());
  }

  /** Prepares the like form of {@code gatherv} for repeated use ({@code MPI_Gatherv_init}). */
  public final Prequest gathervInit(
      Object recvbuf, Object recvcount, Object displs, Datatype recvtype, int root)
      throws MPIException {
    return inPlace(GATHERV, recvbuf, recvcount, displs, recvtype).root(root).init(new Prequest());
  }

  /** Gives a block, for the ranks other than the root ({@code MPI_Gatherv}). */
  public final void gatherv(Object sendbuf, long sendcount, Datatype sendtype, int root)
      throws MPIException {
    Call.of(GATHERV, handle).send(sendbuf, 0, sendcount, type(sendtype)).root(root).run();
  }

  /** Starts the like form of {@code gatherv} ({@code MPI_Igatherv}). */
  public final Request iGatherv(Object sendbuf, long sendcount, Datatype sendtype, int root)
      throws MPIException {
    return Call.of(GATHERV, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .root(root)
        .start(new Request());
  }

  /** Prepares the like form of {@code gatherv} for repeated use ({@code MPI_Gatherv_init}). */
  public final Prequest gathervInit(Object sendbuf, long sendcount, Datatype sendtype, int root)
      throws MPIException {
    return Call.of(GATHERV, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .root(root)
        .init(new Prequest());
  }

  /** Deals {@code sendcount} items from the root to each rank ({@code MPI_Scatter}). */
  public final void scatter(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    describe(SCATTER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype).root(root).run();
  }

  /** Starts the like form of {@code scatter} ({@code MPI_Iscatter}). */
  public final Request iScatter(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return describe(SCATTER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype)
        .root(root)
        .start(new Request());
  }

  /** Prepares the like form of {@code scatter} for repeated use ({@code MPI_Scatter_init}). */
  public final Prequest scatterInit(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return describe(SCATTER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype)
        .root(root)
        .init(new Prequest());
  }

  /**
   * Scatters in place: the root's block stays in its slot, and the others' go to index 0 ({@code
   * MPI_Scatter}).
   */
  public final void scatter(Object buf, long count, Datatype type, int root) throws MPIException {
    inPlace(SCATTER, buf, count, type).root(root).run();
  }

  /** Starts the like form of {@code scatter} ({@code MPI_Iscatter}). */
  public final Request iScatter(Object buf, long count, Datatype type, int root)
      throws MPIException {
    return inPlace(SCATTER, buf, count, type).root(root).start(new Request());
  }

  /** Prepares the like form of {@code scatter} for repeated use ({@code MPI_Scatter_init}). */
  public final Prequest scatterInit(Object buf, long count, Datatype type, int root)
      throws MPIException {
    return inPlace(SCATTER, buf, count, type).root(root).init(new Prequest());
  }

  /** Deals blocks of differing size from the root ({@code MPI_Scatterv}). */
  public final void scatterv(
      Object sendbuf,
      Object sendcount,
      Object displs,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    describe(SCATTERV, sendbuf, sendcount, displs, sendtype, recvbuf, recvcount, recvtype)
        .root(root)
        .run();
  }

  /** Starts the like form of {@code scatterv} ({@code MPI_Iscatterv}). */
  public final Request iScatterv(
      Object sendbuf,
      Object sendcount,
      Object displs,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return describe(SCATTERV, sendbuf, sendcount, displs, sendtype, recvbuf, recvcount, recvtype)
        .root(root)
        .start(new Request());
  }

  /** Prepares the like form of {@code scatterv} for repeated use ({@code MPI_Scatterv_init}). */
  public final Prequest scattervInit(
      Object sendbuf,
      Object sendcount,
      Object displs,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return describe(SCATTERV, sendbuf, sendcount, displs, sendtype, recvbuf, recvcount, recvtype)
        .root(root)
        .init(new Prequest());
  }

  /** Scatters in place, for the root, whose block stays in its slot ({@code MPI_Scatterv}). */
  public final void scatterv(
      Object sendbuf, Object sendcount, Object displs, Datatype sendtype, int root)
      throws MPIException {
    inPlace(SCATTERV, sendbuf, sendcount, displs, sendtype).root(root).run();
  }

  /** Starts the like form of {@code scatterv} ({@code MPI_Iscatterv}). */
  public final Request iScatterv(
      Object sendbuf, Object sendcount, Object displs, Datatype sendtype, int root)
      throws MPIException {
    return inPlace(SCATTERV, sendbuf, sendcount, displs, sendtype).root(root).start(new Request());
  }

  /** Prepares the like form of {@code scatterv} for repeated use ({@code MPI_Scatterv_init}). */
  public final Prequest scattervInit(
      Object sendbuf, Object sendcount, Object displs, Datatype sendtype, int root)
      throws MPIException {
    return inPlace(SCATTERV, sendbuf, sendcount, displs, sendtype).root(root).init(new Prequest());
  }

  /** Takes a block, for the ranks other than the root ({@code MPI_Scatterv}). */
  public final void scatterv(Object recvbuf, long recvcount, Datatype recvtype, int root)
      throws MPIException {
    Call.of(SCATTERV, handle).receive(recvbuf, 0, recvcount, type(recvtype)).root(root).run();
  }

  /** Starts the like form of {@code scatterv} ({@code MPI_Iscatterv}). */
  public final Request iScatterv(Object recvbuf, long recvcount, Datatype recvtype, int root)
      throws MPIException {
    return Call.of(SCATTERV, handle)
        .receive(recvbuf, 0, recvcount, type(recvtype))
        .root(root)
        .start(new Request());
  }

  /** Prepares the like form of {@code scatterv} for repeated use ({@code MPI_Scatterv_init}). */
  public final Prequest scattervInit(Object recvbuf, long recvcount, Datatype recvtype, int root)
      throws MPIException {
    return Call.of(SCATTERV, handle)
        .receive(recvbuf, 0, recvcount, type(recvtype))
        .root(root)
        .init(new Prequest());
  }

  /** Collects a block from each rank on all ranks ({@code MPI_Allgather}). */
  public final void allGather(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype)
      throws MPIException {
    describe(ALLGATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype).run();
  }

  /** Starts the like form of {@code allGather} ({@code MPI_Iallgather}). */
  public final Request iAllGather(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype)
      throws MPIException {
    return describe(ALLGATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype)
        .start(new Request());
  }

  /** Prepares the like form of {@code allGather} for repeated use ({@code MPI_Allgather_init}). */
  public final Prequest allGatherInit(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype)
      throws MPIException {
    return describe(ALLGATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype)
        .init(new Prequest());
  }

  /** Gathers on all ranks in place: each rank's block is in its slot ({@code MPI_Allgather}). */
  public final void allGather(Object buf, long count, Datatype type) throws MPIException {
    inPlace(ALLGATHER, buf, count, type).run();
  }

  /** Starts the like form of {@code allGather} ({@code MPI_Iallgather}). */
  public final Request iAllGather(Object buf, long count, Datatype type) throws MPIException {
    return inPlace(ALLGATHER, buf, count, type).start(new Request());
  }

  /** Prepares the like form of {@code allGather} for repeated use ({@code MPI_Allgather_init}). */
  public final Prequest allGatherInit(Object buf, long count, Datatype type) throws MPIException {
    return inPlace(ALLGATHER, buf, count, type).init(new Prequest());
  }

  /** Collects blocks of differing size on all ranks ({@code MPI_Allgatherv}). */
  public final void allGatherv(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      Object recvcount,
      Object displs,
      Datatype recvtype)
      throws MPIException {
    describe(ALLGATHERV, sendbuf, sendcount, sendtype, recvbuf, recvcount, displs, recvtype).run();
  }

  /** Starts the like form of {@code allGatherv} ({@code MPI_Iallgatherv}). */
  public final Request iAllGatherv(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      Object recvcount,
      Object displs,
      Datatype recvtype)
      throws MPIException {
    return describe(ALLGATHERV, sendbuf, sendcount, sendtype, recvbuf, recvcount, displs, recvtype)
        .start(new Request());
  }

  /**
   * Prepares the like form of {@code allGatherv} for repeated use ({@code MPI_Allgatherv_init}).
   */
  public final Prequest allGathervInit(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      Object recvcount,
      Object displs,
      Datatype recvtype)
      throws MPIException {
    return describe(ALLGATHERV, sendbuf, sendcount, sendtype, recvbuf, recvcount, displs, recvtype)
        .init(new Prequest());
  }

  /** Gathers such blocks in place: each rank's is in its slot ({@code MPI_Allgatherv}). */
  public final void allGatherv(Object recvbuf, Object recvcount, Object displs, Datatype recvtype)
      throws MPIException {
    inPlace(ALLGATHERV, recvbuf, recvcount, displs, recvtype).run();
  }

  /** Starts the like form of {@code allGatherv} ({@code MPI_Iallgatherv}). */
  public final Request iAllGatherv(
      Object recvbuf, Object recvcount, Object displs, Datatype recvtype) throws MPIException {
    return inPlace(ALLGATHERV, recvbuf, recvcount, displs, recvtype).start(new Request());
  }

  /**
   * Prepares the like form of {@code allGatherv} for repeated use ({@code MPI_Allgatherv_init}).
   */
  public final Prequest allGathervInit(
      Object recvbuf, Object recvcount, Object displs, Datatype recvtype) throws MPIException {
    return inPlace(ALLGATHERV, recvbuf, recvcount, displs, recvtype).init(new Prequest());
  }

  /** Sends a block from each rank to each rank ({@code MPI_Alltoall}). */
  public final void allToAll(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype)
      throws MPIException {
    describe(ALLTOALL, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype).run();
  }

  /** Starts {@link #allToAll} ({@code MPI_Ialltoall}). */
  public final Request iAllToAll(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype)
      throws MPIException {
    return describe(ALLTOALL, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype)
        .start(new Request());
  }

  /** Prepares {@link #allToAll} for repeated use ({@code MPI_Alltoall_init}). */
  public final Prequest allToAllInit(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype)
      throws MPIException {
    return describe(ALLTOALL, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype)
        .init(new Prequest());
  }

  /** Exchanges blocks of differing size among all ranks ({@code MPI_Alltoallv}). */
  public final void allToAllv(
      Object sendbuf,
      Object sendcount,
      Object sdispls,
      Datatype sendtype,
      Object recvbuf,
      Object recvcount,
      Object rdispls,
      Datatype recvtype)
      throws MPIException {
    describe(
            ALLTOALLV, sendbuf, sendcount, sdispls, sendtype, recvbuf, recvcount, rdispls, recvtype)
        .run();
  }

  /** Starts {@link #allToAllv} ({@code MPI_Ialltoallv}). */
  public final Request iAllToAllv(
      Object sendbuf,
      Object sendcount,
      Object sdispls,
      Datatype sendtype,
      Object recvbuf,
      Object recvcount,
      Object rdispls,
      Datatype recvtype)
      throws MPIException {
    return describe(
            ALLTOALLV, sendbuf, sendcount, sdispls, sendtype, recvbuf, recvcount, rdispls, recvtype)
        .start(new Request());
  }

  /** Prepares {@link #allToAllv} for repeated use ({@code MPI_Alltoallv_init}). */
  public final Prequest allToAllvInit(
      Object sendbuf,
      Object sendcount,
      Object sdispls,
      Datatype sendtype,
      Object recvbuf,
      Object recvcount,
      Object rdispls,
      Datatype recvtype)
      throws MPIException {
    return describe(
            ALLTOALLV, sendbuf, sendcount, sdispls, sendtype, recvbuf, recvcount, rdispls, recvtype)
        .init(new Prequest());
  }

  /** Exchanges blocks of differing type, at displacements in bytes ({@code MPI_Alltoallw}). */
  public final void allToAllw(
      Object sendBuf,
      Object sendCount,
      Object sDispls,
      Datatype[] sendTypes,
      Object recvBuf,
      Object recvCount,
      Object rDispls,
      Datatype[] recvTypes)
      throws MPIException {
    describe(sendBuf, sendCount, sDispls, sendTypes, recvBuf, recvCount, rDispls, recvTypes).run();
  }

  /** Starts {@link #allToAllw} ({@code MPI_Ialltoallw}). */
  public final Request iAllToAllw(
      Object sendBuf,
      Object sendCount,
      Object sDispls,
      Datatype[] sendTypes,
      Object recvBuf,
      Object recvCount,
      Object rDispls,
      Datatype[] recvTypes)
      throws MPIException {
    return describe(sendBuf, sendCount, sDispls, sendTypes, recvBuf, recvCount, rDispls, recvTypes)
        .start(new Request());
  }

  /** Prepares {@link #allToAllw} for repeated use ({@code MPI_Alltoallw_init}). */
  public final Prequest allToAllwInit(
      Object sendBuf,
      Object sendCount,
      Object sDispls,
      Datatype[] sendTypes,
      Object recvBuf,
      Object recvCount,
      Object rDispls,
      Datatype[] recvTypes)
      throws MPIException {
    return describe(sendBuf, sendCount, sDispls, sendTypes, recvBuf, recvCount, rDispls, recvTypes)
        .init(new Prequest());
  }

  // Collectives among the neighbours in a topology

  /** Sends one block to all neighbours, and collects theirs ({@code MPI_Neighbor_allgather}). */
  public final void neighborAllGather(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype)
      throws MPIException {
    describe(NEIGHBOR_ALLGATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype).run();
  }

  /** Starts {@link #neighborAllGather} ({@code MPI_Ineighbor_allgather}). */
  public final Request iNeighborAllGather(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype)
      throws MPIException {
    return describe(NEIGHBOR_ALLGATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype)
        .start(new Request());
  }

  /** Prepares {@link #neighborAllGather} for repeated use ({@code MPI_Neighbor_allgather_init}). */
  public final Prequest neighborAllGatherInit(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype)
      throws MPIException {
    return describe(NEIGHBOR_ALLGATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype)
        .init(new Prequest());
  }

  /** Collects blocks of differing size from the neighbours ({@code MPI_Neighbor_allgatherv}). */
  public final void neighborAllGatherv(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      Object recvcount,
      Object displs,
      Datatype recvtype)
      throws MPIException {
    describe(
            NEIGHBOR_ALLGATHERV, sendbuf, sendcount, sendtype, recvbuf, recvcount, displs, recvtype)
        .run();
  }

  /** Starts {@link #neighborAllGatherv} ({@code MPI_Ineighbor_allgatherv}). */
  public final Request iNeighborAllGatherv(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      Object recvcount,
      Object displs,
      Datatype recvtype)
      throws MPIException {
    return describe(
            NEIGHBOR_ALLGATHERV, sendbuf, sendcount, sendtype, recvbuf, recvcount, displs, recvtype)
        .start(new Request());
  }

  /**
   * Prepares {@link #neighborAllGatherv} for repeated use ({@code MPI_Neighbor_allgatherv_init}).
   */
  public final Prequest neighborAllGathervInit(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      Object recvcount,
      Object displs,
      Datatype recvtype)
      throws MPIException {
    return describe(
            NEIGHBOR_ALLGATHERV, sendbuf, sendcount, sendtype, recvbuf, recvcount, displs, recvtype)
        .init(new Prequest());
  }

  /** Exchanges a block with each neighbour ({@code MPI_Neighbor_alltoall}). */
  public final void neighborAllToAll(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype)
      throws MPIException {
    describe(NEIGHBOR_ALLTOALL, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype).run();
  }

  /** Starts {@link #neighborAllToAll} ({@code MPI_Ineighbor_alltoall}). */
  public final Request iNeighborAllToAll(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype)
      throws MPIException {
    return describe(NEIGHBOR_ALLTOALL, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype)
        .start(new Request());
  }

  /** Prepares {@link #neighborAllToAll} for repeated use ({@code MPI_Neighbor_alltoall_init}). */
  public final Prequest neighborAllToAllInit(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype)
      throws MPIException {
    return describe(NEIGHBOR_ALLTOALL, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype)
        .init(new Prequest());
  }

  /** Exchanges blocks of differing size with the neighbours ({@code MPI_Neighbor_alltoallv}). */
  public final void neighborAllToAllv(
      Object sendbuf,
      Object sendcount,
      Object sdispls,
      Datatype sendtype,
      Object recvbuf,
      Object recvcount,
      Object rdispls,
      Datatype recvtype)
      throws MPIException {
    describe(
            NEIGHBOR_ALLTOALLV,
            sendbuf,
            sendcount,
            sdispls,
            sendtype,
            recvbuf,
            recvcount,
            rdispls,
            recvtype)
        .run();
  }

  /** Starts {@link #neighborAllToAllv} ({@code MPI_Ineighbor_alltoallv}). */
  public final Request iNeighborAllToAllv(
      Object sendbuf,
      Object sendcount,
      Object sdispls,
      Datatype sendtype,
      Object recvbuf,
      Object recvcount,
      Object rdispls,
      Datatype recvtype)
      throws MPIException {
    return describe(
            NEIGHBOR_ALLTOALLV,
            sendbuf,
            sendcount,
            sdispls,
            sendtype,
            recvbuf,
            recvcount,
            rdispls,
            recvtype)
        .start(new Request());
  }

  /** Prepares {@link #neighborAllToAllv} for repeated use ({@code MPI_Neighbor_alltoallv_init}). */
  public final Prequest neighborAllToAllvInit(
      Object sendbuf,
      Object sendcount,
      Object sdispls,
      Datatype sendtype,
      Object recvbuf,
      Object recvcount,
      Object rdispls,
      Datatype recvtype)
      throws MPIException {
    return describe(
            NEIGHBOR_ALLTOALLV,
            sendbuf,
            sendcount,
            sdispls,
            sendtype,
            recvbuf,
            recvcount,
            rdispls,
            recvtype)
        .init(new Prequest());
  }

  private Call describe(
      Operation operation,
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype) {
    return Call.of(operation, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .receive(recvbuf, 0, recvcount, type(recvtype));
  }

  private Call describe(
      Operation operation,
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      Object recvbuf,
      Object recvcounts,
      Object rdispls,
      Datatype recvtype) {
    return Call.of(operation, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .receive(recvbuf, 0, recvcounts, rdispls, type(recvtype));
  }

  private Call describe(
      Operation operation,
      Object sendbuf,
      Object sendcounts,
      Object sdispls,
      Datatype sendtype,
      Object recvbuf,
      long recvcount,
      Datatype recvtype) {
    return Call.of(operation, handle)
        .send(sendbuf, 0, sendcounts, sdispls, type(sendtype))
        .receive(recvbuf, 0, recvcount, type(recvtype));
  }

  private Call describe(
      Operation operation,
      Object sendbuf,
      Object sendcounts,
      Object sdispls,
      Datatype sendtype,
      Object recvbuf,
      Object recvcounts,
      Object rdispls,
      Datatype recvtype) {
    return Call.of(operation, handle)
        .send(sendbuf, 0, sendcounts, sdispls, type(sendtype))
        .receive(recvbuf, 0, recvcounts, rdispls, type(recvtype));
  }

  private Call describe(
      Object sendBuf,
      Object sendCount,
      Object sDispls,
      Datatype[] sendTypes,
      Object recvBuf,
      Object recvCount,
      Object rDispls,
      Datatype[] recvTypes) {
    return Call.of(ALLTOALLW, handle)
        .send(sendBuf, sendCount, sDispls, Datatype.types(sendTypes, "sendTypes"))
        .receive(recvBuf, recvCount, rDispls, Datatype.types(recvTypes, "recvTypes"));
  }

  private Call inPlace(Operation operation, Object buf, long count, Datatype type) {
    return Call.of(operation, handle).inPlace().receive(buf, 0, count, type(type));
  }

  private Call inPlace(
      Operation operation, Object buf, Object counts, Object displs, Datatype type) {
    return Call.of(operation, handle).inPlace().receive(buf, 0, counts, displs, type(type));
  }
}
