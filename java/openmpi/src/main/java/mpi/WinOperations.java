package mpi;

import static mpi.Datatype.type;
import static mpi4j.internal.Operation.ACCUMULATE;
import static mpi4j.internal.Operation.COMPARE_AND_SWAP;
import static mpi4j.internal.Operation.GET;
import static mpi4j.internal.Operation.GET_ACCUMULATE;
import static mpi4j.internal.Operation.PUT;

import mpi4j.internal.Call;
import mpi4j.internal.Span;
import mpi4j.internal.Window;

/**
 * A {@link Win}'s one-sided calls.
 *
 * <p>A buffer is a direct one or a {@code MemorySegment}, and is kept alive for as long as MPI may
 * use it. A target displacement is in the target's units; in a dynamic window it is an {@link
 * Win#getAddress address}. An access outside the target's memory, or outside an epoch, throws
 * before anything is sent.
 */
@SuppressWarnings("try") // A span is only closed.
public abstract class WinOperations {
  final Window window;

  WinOperations(Window window) {
    this.window = window;
  }

  /** Writes to a rank's memory ({@code MPI_Put}). */
  public final void put(
      Object origin,
      long orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      long targetCount,
      Datatype targetType)
      throws MPIException {
    window.access(
        Call.of(PUT, window.handle())
            .send(origin, 0, orgCount, like(orgType, targetType))
            .target(targetRank, targetDisp, targetCount, type(targetType)));
  }

  /** As {@code put} under a lock, with a request that completes it locally ({@code MPI_Rput}). */
  public final Request rPut(
      Object origin,
      long orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      long targetCount,
      Datatype targetType)
      throws MPIException {
    return window.start(
        Call.of(PUT, window.handle())
            .send(origin, 0, orgCount, like(orgType, targetType))
            .target(targetRank, targetDisp, targetCount, type(targetType)),
        new Request());
  }

  /** Reads from a rank's memory ({@code MPI_Get}). */
  public final void get(
      Object origin,
      long orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      long targetCount,
      Datatype targetType)
      throws MPIException {
    window.access(
        Call.of(GET, window.handle())
            .receive(origin, 0, orgCount, like(orgType, targetType))
            .target(targetRank, targetDisp, targetCount, type(targetType)));
  }

  /** As {@code get} under a lock, with a request that completes it locally ({@code MPI_Rget}). */
  public final Request rGet(
      Object origin,
      long orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      long targetCount,
      Datatype targetType)
      throws MPIException {
    return window.start(
        Call.of(GET, window.handle())
            .receive(origin, 0, orgCount, like(orgType, targetType))
            .target(targetRank, targetDisp, targetCount, type(targetType)),
        new Request());
  }

  /** Combines items with a rank's, each atomically ({@code MPI_Accumulate}). */
  public final void accumulate(
      Object origin,
      long orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      long targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    window.access(
        Call.of(ACCUMULATE, window.handle())
            .send(origin, 0, orgCount, like(orgType, targetType))
            .target(targetRank, targetDisp, targetCount, type(targetType))
            .op(Op.core(op, targetType)));
  }

  /**
   * As {@code accumulate} under a lock, with a request that completes it locally ({@code
   * MPI_Raccumulate}).
   */
  public final Request rAccumulate(
      Object origin,
      long orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      long targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    return window.start(
        Call.of(ACCUMULATE, window.handle())
            .send(origin, 0, orgCount, like(orgType, targetType))
            .target(targetRank, targetDisp, targetCount, type(targetType))
            .op(Op.core(op, targetType)),
        new Request());
  }

  /** Accumulates, and fetches the items as they were ({@code MPI_Get_accumulate}). */
  public final void getAccumulate(
      Object origin,
      long orgCount,
      Datatype orgType,
      Object resultAddr,
      long resultCount,
      Datatype resultType,
      int targetRank,
      long targetDisp,
      long targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    window.access(
        Call.of(GET_ACCUMULATE, window.handle())
            .send(origin, 0, orgCount, like(orgType, targetType))
            .receive(resultAddr, 0, resultCount, like(resultType, targetType))
            .target(targetRank, targetDisp, targetCount, type(targetType))
            .op(Op.core(op, targetType)));
  }

  /**
   * As {@code getAccumulate} under a lock, with a request that completes it locally ({@code
   * MPI_Rget_accumulate}).
   */
  public final Request rGetAccumulate(
      Object origin,
      long orgCount,
      Datatype orgType,
      Object resultAddr,
      long resultCount,
      Datatype resultType,
      int targetRank,
      long targetDisp,
      long targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    return window.start(
        Call.of(GET_ACCUMULATE, window.handle())
            .send(origin, 0, orgCount, like(orgType, targetType))
            .receive(resultAddr, 0, resultCount, like(resultType, targetType))
            .target(targetRank, targetDisp, targetCount, type(targetType))
            .op(Op.core(op, targetType)),
        new Request());
  }

  /** Accumulates one item, and fetches it as it was ({@code MPI_Fetch_and_op}). */
  public final void fetchAndOp(
      Object origin, Object resultAddr, Datatype dataType, int targetRank, long targetDisp, Op op)
      throws MPIException {
    try (Span span = Span.of("fetchAndOp")) {
      getAccumulate(
          origin, 1, dataType, resultAddr, 1, dataType, targetRank, targetDisp, 1, dataType, op);
    }
  }

  /**
   * Fetches an integer, and atomically replaces it if it equals the one in {@code compareAddr}
   * ({@code MPI_Compare_and_swap}).
   */
  public final void compareAndSwap(
      Object origin,
      Object compareAddr,
      Object resultAddr,
      Datatype targetType,
      int targetRank,
      long targetDisp)
      throws MPIException {
    window.access(
        Call.of(COMPARE_AND_SWAP, window.handle())
            .send(origin, 0, 1, type(targetType))
            .receive(resultAddr, 0, 1, type(targetType))
            .target(targetRank, targetDisp, 1, type(targetType))
            .compare(compareAddr));
  }

  /** Returns the datatype of a buffer at this rank, whose elements must be the target's. */
  private static mpi4j.internal.Datatype like(Datatype datatype, Datatype targetType) {
    mpi4j.internal.Datatype type = type(datatype);
    mpi4j.internal.Datatype target = type(targetType);
    if (type != target && type != null && target != null && type.base() != target.base()) {
      throw new IllegalArgumentException(
          "the datatype here is of "
              + type.base()
              + "s, but the target's is of "
              + target.base()
              + "s");
    }
    return type;
  }
}
