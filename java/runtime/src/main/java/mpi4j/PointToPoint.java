package mpi4j;

import java.nio.Buffer;

/**
 * Sends, receives and probes. A receive is {@code from} a communicator, or from the handle of a
 * message that {@link #probe} took.
 */
public final class PointToPoint {
  static {
    Bridge.bind(PointToPoint.class);
  }

  /** Where the bridge puts what a receive could not foresee: source and tag. */
  private static final ThreadLocal<int[]> MATCHED =
      new ThreadLocal<>() {
        @Override
        protected int[] initialValue() {
          return new int[2];
        }
      };

  /**
   * A message that waits to be received.
   *
   * @param source its sender
   * @param tag its tag
   * @param bytes its length
   * @param message its handle, if the probe took it and it is not from {@code PROC_NULL}
   */
  public record Found(int source, int tag, long bytes, long message) {
    /** Returns it as an API's status. */
    public <S> S status(StatusFactory<S> factory) {
      return factory.create(source, tag, bytes, false, Numbering.UNDEFINED, null, 0);
    }
  }

  private PointToPoint() {}

  /** {@code MPI_Send} and its kin. */
  public static void send(
      long comm, Object buf, int offset, int count, Type type, int dest, int tag, SendMode mode) {
    if (Type.isObject(type)) {
      ObjectTransfers.send(comm, buf, offset, count, type, dest, tag, mode);
    } else if (Blocking.isVirtual()) {
      boolean toSelf =
          mode == SendMode.STANDARD
              && dest == Communicators.rank(comm)
              && !Communicators.isInter(comm);
      beginSend(comm, buf, offset, count, type, dest, tag, toSelf ? SendMode.BUFFERED : mode)
          .await();
    } else if (!RunMessages.send(comm, buf, offset, count, type, dest, tag, mode)) {
      long copy =
          send0(
              comm,
              Storage.memory(buf),
              Storage.blockingShape(buf, count),
              Storage.place(buf, offset),
              count,
              type,
              dest,
              tag,
              mode.ordinal());
      if (copy != Handles.NULL) {
        Transfer.beginBuffered(comm, copy, mode);
        Outstanding.weigh(count * type.size());
      }
    }
  }

  /** {@code MPI_Isend} and its kin. */
  public static Operation startSend(
      long comm, Object buf, int offset, int count, Type type, int dest, int tag, SendMode mode) {
    return new Operation(beginSend(comm, buf, offset, count, type, dest, tag, mode));
  }

  /** {@code MPI_Send_init} and its kin. */
  public static Operation prepareSend(
      long comm, Object buf, int offset, int count, Type type, int dest, int tag, SendMode mode) {
    check(comm, buf, offset, count, type, dest, tag, true);
    return new Operation(
        comm,
        type,
        0,
        (ownComm, ownType) -> beginSend(ownComm, buf, offset, count, ownType, dest, tag, mode));
  }

  /** {@code MPI_Recv} and {@code MPI_Mrecv}. */
  public static <S> S receive(
      long from,
      Object buf,
      int offset,
      int count,
      Type type,
      int source,
      int tag,
      StatusFactory<S> factory) {
    if (Type.isObject(type)) {
      return ObjectTransfers.receive(from, buf, offset, count, type, source, tag, factory);
    } else if (Blocking.isVirtual()) {
      return startReceive(from, buf, offset, count, type, source, tag).await(factory);
    }
    int[] matched = (source | tag) < 0 ? MATCHED.get() : null;
    long bytes = RunMessages.receive(from, buf, offset, count, type, source, tag, matched);
    if (bytes == Runs.DECLINED) {
      bytes =
          receive0(
              from,
              Storage.memory(buf),
              Storage.blockingShape(buf, count),
              Storage.place(buf, offset),
              count,
              type,
              source,
              tag,
              matched);
    }
    return status(matched, source, tag, bytes, type, count, factory);
  }

  /** {@code MPI_Irecv} and {@code MPI_Imrecv}. */
  public static Operation startReceive(
      long from, Object buf, int offset, int count, Type type, int source, int tag) {
    return new Operation(beginReceive(from, buf, offset, count, type, source, tag), type, count);
  }

  /** {@code MPI_Recv_init}. */
  public static Operation prepareReceive(
      long comm, Object buf, int offset, int count, Type type, int source, int tag) {
    check(comm, buf, offset, count, type, source, tag, false);
    return new Operation(
        comm,
        type,
        count,
        (ownComm, ownType) -> beginReceive(ownComm, buf, offset, count, ownType, source, tag));
  }

  /** {@code MPI_Sendrecv}. With one buffer on both sides it is {@code MPI_Sendrecv_replace}. */
  public static <S> S sendReceive(
      long comm,
      Object sendbuf,
      int sendOffset,
      int sendCount,
      Type sendType,
      int dest,
      int sendTag,
      Object recvbuf,
      int recvOffset,
      int recvCount,
      Type recvType,
      int source,
      int recvTag,
      StatusFactory<S> factory) {
    if (Type.isObject(sendType) || Type.isObject(recvType) || Blocking.isVirtual()) {
      check(comm, recvbuf, recvOffset, recvCount, recvType, source, recvTag, false);
      // Direct buffers may overlap, so the send must work from a copy.
      SendMode mode = sendbuf instanceof Buffer ? SendMode.BUFFERED : SendMode.STANDARD;
      Transfer send =
          beginSend(comm, sendbuf, sendOffset, sendCount, sendType, dest, sendTag, mode);
      try {
        return receive(comm, recvbuf, recvOffset, recvCount, recvType, source, recvTag, factory);
      } finally {
        send.await();
      }
    }
    int[] matched = (source | recvTag) < 0 ? MATCHED.get() : null;
    long bytes =
        RunMessages.sendReceive(
            comm,
            sendbuf,
            sendOffset,
            sendCount,
            sendType,
            dest,
            sendTag,
            recvbuf,
            recvOffset,
            recvCount,
            recvType,
            source,
            recvTag,
            matched);
    if (bytes == Runs.DECLINED) {
      bytes =
          sendReceive0(
              comm,
              Storage.memory(sendbuf),
              Storage.blockingShape(sendbuf, sendCount),
              Storage.place(sendbuf, sendOffset),
              sendCount,
              sendType,
              dest,
              sendTag,
              Storage.memory(recvbuf),
              Storage.blockingShape(recvbuf, recvCount),
              Storage.place(recvbuf, recvOffset),
              recvCount,
              recvType,
              source,
              recvTag,
              matched);
    }
    return status(matched, source, recvTag, bytes, recvType, recvCount, factory);
  }

  /**
   * Looks for a message, and returns null if there is none and it must not wait. A message that it
   * takes can be received only by its handle ({@code MPI_Probe}, {@code MPI_Mprobe} and their kin).
   */
  public static Found probe(long comm, int source, int tag, boolean blocks, boolean takes) {
    long[] found = probe0(comm, source, tag, blocks && !Blocking.isVirtual(), takes);
    while (found == null && blocks) {
      Thread.yield();
      found = probe0(comm, source, tag, false, takes);
    }
    Outstanding.deliverReleased();
    return found == null ? null : new Found((int) found[0], (int) found[1], found[2], found[3]);
  }

  /** Waits until every buffered send has been delivered, as {@code MPI_Buffer_detach} does. */
  public static void flushBufferedSends() {
    Lifecycle.ensureRunning();
    Outstanding.awaitBuffered();
  }

  private static <S> S status(
      int[] matched,
      int source,
      int tag,
      long bytes,
      Type type,
      int count,
      StatusFactory<S> factory) {
    S status =
        factory.create(
            matched == null ? source : matched[0],
            matched == null ? tag : matched[1],
            bytes,
            false,
            Numbering.UNDEFINED,
            type,
            count);
    Outstanding.deliverReleased();
    return status;
  }

  static Transfer beginSend(
      long comm, Object buf, int offset, int count, Type type, int dest, int tag, SendMode mode) {
    return Type.isObject(type)
        ? ObjectTransfers.beginSend(
            comm, ObjectSlots.of(comm, "buf", buf, offset, count, type).read(), dest, tag, mode)
        : postSend(comm, buf, offset, count, type, dest, tag, mode, null);
  }

  /** Starts a send of data as they travel. If it is complete at once, the sequel does not run. */
  static Transfer postSend(
      long comm,
      Object buf,
      int offset,
      int count,
      Type type,
      int dest,
      int tag,
      SendMode mode,
      Transfer.Sequel sequel) {
    long handle =
        startSend0(
            comm,
            Storage.memory(buf),
            Storage.shape(buf),
            Storage.place(buf, offset),
            count,
            type,
            dest,
            tag,
            mode.ordinal());
    if (handle == Handles.NULL) {
      return Transfer.SENT;
    }
    Transfer transfer = Transfer.SENT;
    if (mode == SendMode.BUFFERED) {
      Transfer.beginBuffered(comm, handle, mode);
    } else {
      transfer = Transfer.begin(comm, handle, buf instanceof Buffer ? buf : null, sequel);
    }
    Outstanding.weigh(count * type.size());
    return transfer;
  }

  static Transfer beginReceive(
      long from, Object buf, int offset, int count, Type type, int source, int tag) {
    return Type.isObject(type)
        ? ObjectTransfers.beginReceive(
            from, ObjectSlots.of(from, "buf", buf, offset, count, type), source, tag)
        : postReceive(from, buf, offset, count, type, source, tag, null);
  }

  /** Starts a receive of data as they travel. */
  static Transfer postReceive(
      long from,
      Object buf,
      int offset,
      int count,
      Type type,
      int source,
      int tag,
      Transfer.Sequel sequel) {
    Object memory = Storage.memory(buf);
    long handle =
        startReceive0(
            from, memory, Storage.shape(buf), Storage.place(buf, offset), count, type, source, tag);
    if (handle == Handles.NULL) {
      return Transfer.FROM_NOBODY;
    }
    Transfer transfer = Transfer.begin(from, handle, memory, sequel);
    Outstanding.weigh(sequel == null ? count * type.size() : 0);
    return transfer;
  }

  /** Checks the arguments of a send or receive without starting it. */
  static void check(
      long comm, Object buf, int offset, int count, Type type, int peer, int tag, boolean sends) {
    if (Type.isObject(type)) {
      ObjectSlots.of(comm, "buf", buf, offset, count, type);
      check(comm, null, 0, 0, Type.BYTE, peer, tag, sends);
    } else {
      check0(
          comm,
          Storage.memory(buf),
          Storage.shape(buf),
          Storage.place(buf, offset),
          count,
          type,
          peer,
          tag,
          sends);
    }
  }

  private static native long send0(
      long comm,
      Object memory,
      long shape,
      long place,
      int count,
      Type type,
      int dest,
      int tag,
      int mode);

  private static native long startSend0(
      long comm,
      Object memory,
      long shape,
      long place,
      int count,
      Type type,
      int dest,
      int tag,
      int mode);

  private static native long receive0(
      long from,
      Object memory,
      long shape,
      long place,
      int count,
      Type type,
      int source,
      int tag,
      int[] matched);

  private static native long startReceive0(
      long from, Object memory, long shape, long place, int count, Type type, int source, int tag);

  private static native long sendReceive0(
      long comm,
      Object send,
      long sendShape,
      long sendPlace,
      int sendCount,
      Type sendType,
      int dest,
      int sendTag,
      Object recv,
      long recvShape,
      long recvPlace,
      int recvCount,
      Type recvType,
      int source,
      int recvTag,
      int[] matched);

  private static native long[] probe0(
      long comm, int source, int tag, boolean blocks, boolean takes);

  private static native void check0(
      long comm,
      Object memory,
      long shape,
      long place,
      int count,
      Type type,
      int peer,
      int tag,
      boolean sends);
}
