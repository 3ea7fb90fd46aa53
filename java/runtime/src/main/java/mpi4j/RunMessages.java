package mpi4j;

/** Blocking sends and receives of {@link Runs}, which may decline a call as that class says. */
final class RunMessages {
  private RunMessages() {}

  static boolean send(
      long comm, Object buf, int offset, int count, Type type, int dest, int tag, SendMode mode) {
    int bytes = Runs.bytes(buf, offset, count, type);
    Staging staging =
        bytes < 0 || mode == SendMode.BUFFERED ? null : Staging.take(Runs.onHeap(buf, bytes), 0);
    if (staging == null) {
      return false;
    }
    try {
      staging.load(0, buf, offset, bytes);
      long place = Runs.place(buf, offset, staging, 0);
      return Runs.send(comm, buf, place, count, type.element, dest, tag, mode.ordinal());
    } finally {
      staging.release();
    }
  }

  static int receive(
      long from, Object buf, int offset, int count, Type type, int source, int tag, int[] matched) {
    int room = Runs.bytes(buf, offset, count, type);
    boolean suits = room >= 0 && Handles.kind(from) == Handles.COMMUNICATOR;
    Staging staging = suits ? Staging.take(0, Runs.onHeap(buf, room)) : null;
    if (staging == null) {
      return Runs.DECLINED;
    }
    try {
      int bytes =
          Runs.receive(from, buf, Runs.place(buf, offset, staging, 0), room, source, tag, matched);
      staging.deliver(0, buf, offset, type, bytes);
      return bytes;
    } finally {
      staging.release();
    }
  }

  static int sendReceive(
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
      int[] matched) {
    int sent = Runs.bytes(sendbuf, sendOffset, sendCount, sendType);
    int room = Runs.bytes(recvbuf, recvOffset, recvCount, recvType);
    Staging staging = Staging.take(sendbuf, sent, recvbuf, room);
    if (staging == null) {
      return Runs.DECLINED;
    }
    try {
      int at = Staging.after(Runs.onHeap(sendbuf, sent));
      staging.load(0, sendbuf, sendOffset, sent);
      long from = Runs.place(sendbuf, sendOffset, staging, 0);
      long to = Runs.place(recvbuf, recvOffset, staging, at);
      int bytes =
          Runs.sendReceive(
              comm,
              sendbuf,
              from,
              sendCount,
              sendType.element,
              dest,
              sendTag,
              recvbuf,
              to,
              room,
              source,
              recvTag,
              matched);
      staging.deliver(at, recvbuf, recvOffset, recvType, bytes);
      return bytes;
    } finally {
      staging.release();
    }
  }
}
