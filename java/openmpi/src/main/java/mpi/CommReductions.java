package mpi;

import static mpi.Datatype.type;
import static mpi4j.internal.Operation.ALLREDUCE;
import static mpi4j.internal.Operation.REDUCE;
import static mpi4j.internal.Operation.REDUCE_LOCAL;
import static mpi4j.internal.Operation.REDUCE_SCATTER;
import static mpi4j.internal.Operation.REDUCE_SCATTER_BLOCK;

import mpi4j.internal.Call;
import mpi4j.internal.Handles;

/**
 * A {@link Comm}'s reductions. What {@link CommCollectives} says holds here too. In the blocking
 * ones a null send buffer also means in place.
 */
public abstract class CommReductions extends CommCollectives {
  CommReductions(long handle) {
    super(handle);
  }

  /** Combines all ranks' items at the root ({@code MPI_Reduce}). */
  public final void reduce(
      Object sendbuf, Object recvbuf, long count, Datatype type, Op op, int root)
      throws MPIException {
    Reductions.orInPlace(REDUCE, handle, sendbuf, recvbuf, count, type, op, root).run();
  }

  /** Starts the like form of {@code reduce} ({@code MPI_Ireduce}). */
  public final Request iReduce(
      Object sendbuf, Object recvbuf, long count, Datatype type, Op op, int root)
      throws MPIException {
    return Reductions.of(REDUCE, handle, sendbuf, recvbuf, count, type, op, root)
        .start(new Request());
  }

  /** Prepares the like form of {@code reduce} for repeated use ({@code MPI_Reduce_init}). */
  public final Prequest reduceInit(
      Object sendbuf, Object recvbuf, long count, Datatype type, Op op, int root)
      throws MPIException {
    return Reductions.of(REDUCE, handle, sendbuf, recvbuf, count, type, op, root)
        .init(new Prequest());
  }

  /**
   * Reduces in place: all give their buffer, and the root's gets the result ({@code MPI_Reduce}).
   */
  public final void reduce(Object buf, long count, Datatype type, Op op, int root)
      throws MPIException {
    Reductions.inPlace(REDUCE, handle, buf, count, type, op).root(root).run();
  }

  /** Starts the like form of {@code reduce} ({@code MPI_Ireduce}). */
  public final Request iReduce(Object buf, long count, Datatype type, Op op, int root)
      throws MPIException {
    return Reductions.inPlace(REDUCE, handle, buf, count, type, op).root(root).start(new Request());
  }

  /** Prepares the like form of {@code reduce} for repeated use ({@code MPI_Reduce_init}). */
  public final Prequest reduceInit(Object buf, long count, Datatype type, Op op, int root)
      throws MPIException {
    return Reductions.inPlace(REDUCE, handle, buf, count, type, op).root(root).init(new Prequest());
  }

  /** Combines all ranks' items on all ranks ({@code MPI_Allreduce}). */
  public final void allReduce(Object sendbuf, Object recvbuf, long count, Datatype type, Op op)
      throws MPIException {
    Reductions.orInPlace(ALLREDUCE, handle, sendbuf, recvbuf, count, type, op, 0).run();
  }

  /** Starts the like form of {@code allReduce} ({@code MPI_Iallreduce}). */
  public final Request iAllReduce(Object sendbuf, Object recvbuf, long count, Datatype type, Op op)
      throws MPIException {
    return Reductions.of(ALLREDUCE, handle, sendbuf, recvbuf, count, type, op, 0)
        .start(new Request());
  }

  /** Prepares the like form of {@code allReduce} for repeated use ({@code MPI_Allreduce_init}). */
  public final Prequest allReduceInit(
      Object sendbuf, Object recvbuf, long count, Datatype type, Op op) throws MPIException {
    return Reductions.of(ALLREDUCE, handle, sendbuf, recvbuf, count, type, op, 0)
        .init(new Prequest());
  }

  /** Reduces on all ranks, and replaces the input ({@code MPI_Allreduce}). */
  public final void allReduce(Object buf, long count, Datatype type, Op op) throws MPIException {
    Reductions.inPlace(ALLREDUCE, handle, buf, count, type, op).run();
  }

  /** Starts the like form of {@code allReduce} ({@code MPI_Iallreduce}). */
  public final Request iAllReduce(Object buf, long count, Datatype type, Op op)
      throws MPIException {
    return Reductions.inPlace(ALLREDUCE, handle, buf, count, type, op).start(new Request());
  }

  /** Prepares the like form of {@code allReduce} for repeated use ({@code MPI_Allreduce_init}). */
  public final Prequest allReduceInit(Object buf, long count, Datatype type, Op op)
      throws MPIException {
    return Reductions.inPlace(ALLREDUCE, handle, buf, count, type, op).init(new Prequest());
  }

  /** Reduces, and deals each rank its count of the result ({@code MPI_Reduce_scatter}). */
  public final void reduceScatter(
      Object sendbuf, Object recvbuf, Object recvcounts, Datatype type, Op op) throws MPIException {
    Reductions.orInPlace(REDUCE_SCATTER, handle, sendbuf, recvbuf, 0, type, op, 0)
        .receive(recvbuf, 0, recvcounts, null, type(type))
        .run();
  }

  /** Starts the like form of {@code reduceScatter} ({@code MPI_Ireduce_scatter}). */
  public final Request iReduceScatter(
      Object sendbuf, Object recvbuf, Object recvcounts, Datatype type, Op op) throws MPIException {
    return Reductions.of(REDUCE_SCATTER, handle, sendbuf, recvbuf, 0, type, op, 0)
        .receive(recvbuf, 0, recvcounts, null, type(type))
        .start(new Request());
  }

  /**
   * Prepares the like form of {@code reduceScatter} for repeated use ({@code
   * MPI_Reduce_scatter_init}).
   */
  public final Prequest reduceScatterInit(
      Object sendbuf, Object recvbuf, Object recvcounts, Datatype type, Op op) throws MPIException {
    return Reductions.of(REDUCE_SCATTER, handle, sendbuf, recvbuf, 0, type, op, 0)
        .receive(recvbuf, 0, recvcounts, null, type(type))
        .init(new Prequest());
  }

  /**
   * Reduces the whole buffer, and leaves this rank's share at index 0 ({@code MPI_Reduce_scatter}).
   */
  public final void reduceScatter(Object buf, Object counts, Datatype type, Op op)
      throws MPIException {
    Call.of(REDUCE_SCATTER, handle)
        .inPlace()
        .receive(buf, 0, counts, null, type(type))
        .op(Op.core(op, type))
        .run();
  }

  /** Starts the like form of {@code reduceScatter} ({@code MPI_Ireduce_scatter}). */
  public final Request iReduceScatter(Object buf, Object counts, Datatype type, Op op)
      throws MPIException {
    return Call.of(REDUCE_SCATTER, handle)
        .inPlace()
        .receive(buf, 0, counts, null, type(type))
        .op(Op.core(op, type))
        .start(new Request());
  }

  /**
   * Prepares the like form of {@code reduceScatter} for repeated use ({@code
   * MPI_Reduce_scatter_init}).
   */
  public final Prequest reduceScatterInit(Object buf, Object counts, Datatype type, Op op)
      throws MPIException {
    return Call.of(REDUCE_SCATTER, handle)
        .inPlace()
        .receive(buf, 0, counts, null, type(type))
        .op(Op.core(op, type))
        .init(new Prequest());
  }

  /** Reduces, and deals each rank an equal share ({@code MPI_Reduce_scatter_block}). */
  public final void reduceScatterBlock(
      Object sendbuf, Object recvbuf, long recvcount, Datatype type, Op op) throws MPIException {
    Reductions.orInPlace(REDUCE_SCATTER_BLOCK, handle, sendbuf, recvbuf, recvcount, type, op, 0)
        .run();
  }

  /** Starts the like form of {@code reduceScatterBlock} ({@code MPI_Ireduce_scatter_block}). */
  public final Request iReduceScatterBlock(
      Object sendbuf, Object recvbuf, long recvcount, Datatype type, Op op) throws MPIException {
    return Reductions.of(REDUCE_SCATTER_BLOCK, handle, sendbuf, recvbuf, recvcount, type, op, 0)
        .start(new Request());
  }

  /**
   * Prepares the like form of {@code reduceScatterBlock} for repeated use ({@code
   * MPI_Reduce_scatter_block_init}).
   */
  public final Prequest reduceScatterBlockInit(
      Object sendbuf, Object recvbuf, long recvcount, Datatype type, Op op) throws MPIException {
    return Reductions.of(REDUCE_SCATTER_BLOCK, handle, sendbuf, recvbuf, recvcount, type, op, 0)
        .init(new Prequest());
  }

  /**
   * Reduces a block for each rank, and leaves this rank's at index 0 ({@code
   * MPI_Reduce_scatter_block}).
   */
  public final void reduceScatterBlock(Object buf, long count, Datatype type, Op op)
      throws MPIException {
    Reductions.inPlace(REDUCE_SCATTER_BLOCK, handle, buf, count, type, op).run();
  }

  /** Starts the like form of {@code reduceScatterBlock} ({@code MPI_Ireduce_scatter_block}). */
  public final Request iReduceScatterBlock(Object buf, long count, Datatype type, Op op)
      throws MPIException {
    return Reductions.inPlace(REDUCE_SCATTER_BLOCK, handle, buf, count, type, op)
        .start(new Request());
  }

  /**
   * Prepares the like form of {@code reduceScatterBlock} for repeated use ({@code
   * MPI_Reduce_scatter_block_init}).
   */
  public final Prequest reduceScatterBlockInit(Object buf, long count, Datatype type, Op op)
      throws MPIException {
    return Reductions.inPlace(REDUCE_SCATTER_BLOCK, handle, buf, count, type, op)
        .init(new Prequest());
  }

  /**
   * Leaves {@code in op inOut} in the second buffer, on this rank alone ({@code MPI_Reduce_local}).
   */
  public static void reduceLocal(Object inBuf, Object inOutBuf, long count, Datatype type, Op op)
      throws MPIException {
    Reductions.of(REDUCE_LOCAL, Handles.WORLD, inBuf, inOutBuf, count, type, op, 0).run();
  }
}
