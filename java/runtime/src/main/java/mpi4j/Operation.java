package mpi4j;

import java.util.Arrays;

/**
 * A request as the program sees it: active from its start until its completion has been reported. A
 * persistent one starts a new transfer each time. In arrays, null stands for an inactive one.
 */
public final class Operation {
  private final Type type;
  private final int count;
  private Transfer transfer;
  private Persistence persistence;

  /** Starts the transfer of a persistent request. */
  interface Starter {
    Transfer start(long comm, Type type);
  }

  /** Holds handles of its own, since the program may free its communicator and datatype. */
  private record Persistence(Tracked comm, Type type, Starter starter) {}

  /** Makes a request that was never active. */
  public Operation() {
    this(null);
  }

  Operation(Transfer transfer) {
    this(transfer, null, 0);
  }

  Operation(Transfer transfer, Type type, int count) {
    this.transfer = transfer;
    this.type = type;
    this.count = count;
  }

  Operation(long comm, Type type, int count, Starter starter) {
    this(null, type, count);
    boolean lasts = comm == Handles.WORLD || comm == Handles.SELF;
    Tracked ownComm = new Tracked(lasts ? comm : Environment.share(comm), lasts);
    persistence =
        new Persistence(
            ownComm,
            type.isPredefined() ? type : new Type(Environment.share(type.handle)),
            starter);
  }

  /** Returns whether this has been started and its completion not yet reported. */
  public boolean isActive() {
    return transfer != null;
  }

  /** Returns whether this is persistent and has not been freed. */
  public boolean isPersistent() {
    return persistence != null;
  }

  /** {@code MPI_Start}. */
  public void start() {
    Persistence own = persistence;
    if (own == null) {
      throw Errors.raise(ErrorClass.REQUEST, "the request has been freed");
    } else if (transfer != null && !transfer.test()) {
      throw Errors.raise(own.comm.handle, ErrorClass.REQUEST, "the request is still active", null);
    } else if (transfer != null) {
      take(Numbering.UNDEFINED, StatusFactory.NONE);
    }
    transfer = own.starter.start(own.comm.handle, own.type);
  }

  /** {@code MPI_Cancel}. It does nothing to an inactive request. */
  public void cancel() {
    Transfer active = transfer;
    if (active != null) {
      active.cancel();
    }
  }

  /** {@code MPI_Request_free}. An active transfer goes on. */
  public void free() {
    Transfer active = transfer;
    Persistence own = persistence;
    transfer = null;
    persistence = null;
    if (active != null && Lifecycle.isRunning()) {
      // The engine may stage a receive of a derived type, even into a direct buffer.
      active.release(count > 0 && !type.isPredefined());
    }
    if (own != null) {
      own.comm.free();
      own.type.free();
    }
  }

  /** {@code MPI_Wait}. */
  public <S> S await(StatusFactory<S> factory) {
    settle(new Transfer[] {transfer}, Transfer.Until.ALL);
    return take(Numbering.UNDEFINED, factory);
  }

  /** Returns whether {@link #await} would return at once. */
  public boolean isReady() {
    Transfer active = transfer;
    settle(new Transfer[] {active}, Transfer.Until.TESTED);
    return active == null || active.isDone();
  }

  /** {@code MPI_Request_get_status}: returns null if unfinished, and leaves the request active. */
  public <S> S peek(StatusFactory<S> factory) {
    Transfer active = transfer;
    return !isReady()
        ? null
        : active == null
            ? factory.empty()
            : active.status(Numbering.UNDEFINED, type, count, factory);
  }

  /**
   * {@code MPI_Waitall} and {@code MPI_Testall}. Returns null, with no request changed, if some are
   * unfinished and it must not wait. The status of an inactive request is null.
   */
  public static <S> S[] all(Operation[] operations, boolean blocks, StatusFactory<S> factory) {
    Transfer[] transfers = transfers(operations);
    settle(transfers, blocks ? Transfer.Until.ALL : Transfer.Until.TESTED);
    for (Transfer transfer : transfers) {
      if (transfer != null && !transfer.isDone()) {
        return null;
      }
    }
    return takeAll(operations, null, factory);
  }

  /**
   * Returns the indices of up to {@code most} finished requests, which stay active until {@link
   * #takeAll}. If it blocks there is at least one. Returns null if no request is active.
   */
  public static int[] finished(Operation[] operations, boolean blocks, int most) {
    Transfer[] transfers = transfers(operations);
    settle(transfers, blocks ? Transfer.Until.ANY : Transfer.Until.TESTED);
    int[] indices = new int[Math.min(most, transfers.length)];
    int found = 0;
    boolean anyActive = false;
    for (int i = 0; i < transfers.length && found < most; i++) {
      anyActive |= transfers[i] != null;
      if (transfers[i] != null && transfers[i].isDone()) {
        indices[found++] = i;
      }
    }
    return anyActive ? Arrays.copyOf(indices, found) : null;
  }

  /**
   * Reports the completion of the finished requests at some indices, or of all for null. If any
   * failed it throws the first failure, with the others suppressed, and all are inactive even so.
   */
  public static <S> S[] takeAll(Operation[] operations, int[] indices, StatusFactory<S> factory) {
    S[] statuses = factory.newArray(indices == null ? operations.length : indices.length);
    RuntimeException failure = null;
    for (int i = 0; i < statuses.length; i++) {
      Operation operation = operations[indices == null ? i : indices[i]];
      try {
        if (operation != null && operation.isActive()) {
          statuses[i] = operation.take(indices == null ? Numbering.UNDEFINED : indices[i], factory);
        }
      } catch (RuntimeException e) {
        if (failure == null) {
          failure = e;
        } else if (failure != e) {
          failure.addSuppressed(e);
        }
      }
    }
    if (failure != null) {
      throw failure;
    }
    return statuses;
  }

  private <S> S take(int index, StatusFactory<S> factory) {
    Transfer finished = transfer;
    transfer = null;
    return finished == null ? factory.empty() : finished.status(index, type, count, factory);
  }

  private static void settle(Transfer[] transfers, Transfer.Until until) {
    Lifecycle.ensureRunning();
    Transfer.complete(transfers, until);
    Outstanding.deliverReleased();
  }

  private static Transfer[] transfers(Operation[] operations) {
    Transfer[] transfers = new Transfer[operations.length];
    for (int i = 0; i < transfers.length; i++) {
      transfers[i] = operations[i] == null ? null : operations[i].transfer;
    }
    return transfers;
  }
}
