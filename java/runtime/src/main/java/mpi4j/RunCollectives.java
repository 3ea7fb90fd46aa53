package mpi4j;

/** Blocking collectives on {@link Runs}, which may decline a call as that class says. */
final class RunCollectives {
  private static final int SEAT_BITS = 8;

  /** Asking the engine each time would cost a tenth of a small collective. */
  private static final Seat[] SEATS = new Seat[1 << SEAT_BITS];

  /** This rank's place in a communicator. An intercommunicator has a size of zero. */
  private record Seat(long comm, int rank, int size) {
    boolean has(int root) {
      return root >= 0 && root < size;
    }
  }

  private RunCollectives() {}

  /** As {@link Collectives#move}. */
  static boolean move(
      long comm,
      Movement movement,
      Object sendbuf,
      int sendOffset,
      int sendCount,
      Type sendType,
      Object recvbuf,
      int recvOffset,
      int recvCount,
      Type recvType,
      int root) {
    Seat seat = seat(comm);
    boolean isRoot = seat.rank == root;
    long given = movement.blocksGiven(isRoot, seat.size);
    long got = movement.blocksGot(isRoot, seat.size);
    boolean alike = given == 0 || got == 0 || sendType == recvType && sendCount == recvCount;
    if (!seat.has(root) || !alike || movement.isAmongNeighbors()) {
      return false;
    }
    int sent = given == 0 ? 0 : Runs.bytes(sendbuf, sendOffset, given * sendCount, sendType);
    int room = got == 0 ? 0 : Runs.bytes(recvbuf, recvOffset, got * recvCount, recvType);
    Staging staging = Staging.take(sendbuf, sent, recvbuf, room);
    if (staging == null) {
      return false;
    }
    try {
      int at = Staging.after(Runs.onHeap(sendbuf, sent));
      staging.load(0, sendbuf, sendOffset, sent);
      // MPI does not say when less has arrived. Only the root of a scatter knows that none will.
      staging.load(at, recvbuf, recvOffset, movement == Movement.SCATTER && isRoot ? 0 : room);
      long from = sent == 0 ? Runs.NOWHERE : Runs.place(sendbuf, sendOffset, staging, 0);
      long to = room == 0 ? Runs.NOWHERE : Runs.place(recvbuf, recvOffset, staging, at);
      int count = room > 0 ? recvCount : sendCount;
      int element = room > 0 ? recvType.element : sent > 0 ? sendType.element : 0;
      boolean done =
          Runs.moveBlocks(
              comm,
              movement.ordinal(),
              sendbuf,
              from,
              sent,
              recvbuf,
              to,
              room,
              count,
              element,
              root);
      boolean arrived = done && !(movement == Movement.BCAST && isRoot);
      staging.store(at, recvbuf, recvOffset, arrived ? room : 0);
      return done;
    } finally {
      staging.release();
    }
  }

  /** As {@link Collectives#reduce}, for a predefined operation. */
  static boolean reduce(
      long comm,
      Reduction reduction,
      Object sendbuf,
      int sendOffset,
      Object recvbuf,
      int recvOffset,
      int count,
      Type type,
      Operator operator,
      int root) {
    boolean gets = reduction == Reduction.ALL_REDUCE || reduction == Reduction.SCAN;
    if (reduction == Reduction.REDUCE) {
      gets = seat(comm).rank == root;
    } else if (!gets) {
      return false;
    }
    boolean inPlace = sendbuf == Storage.IN_PLACE && gets;
    int sent = inPlace ? 0 : Runs.bytes(sendbuf, sendOffset, count, type);
    int room = gets ? Runs.bytes(recvbuf, recvOffset, count, type) : 0;
    Staging staging = Staging.take(sendbuf, sent, recvbuf, room);
    if (staging == null) {
      return false;
    }
    try {
      int at = Staging.after(Runs.onHeap(sendbuf, sent));
      staging.load(0, sendbuf, sendOffset, sent);
      staging.load(at, recvbuf, recvOffset, inPlace ? room : 0);
      long from = inPlace ? Runs.NOWHERE : Runs.place(sendbuf, sendOffset, staging, 0);
      long to = gets ? Runs.place(recvbuf, recvOffset, staging, at) : Runs.NOWHERE;
      boolean done =
          Runs.reduce(
              comm,
              reduction.ordinal(),
              sendbuf,
              from,
              sent,
              recvbuf,
              to,
              room,
              count,
              type.element,
              operator.code(),
              root);
      staging.store(at, recvbuf, recvOffset, done ? room : 0);
      return done;
    } finally {
      staging.release();
    }
  }

  /** A handle has a generation, so a seat is never taken for that of a later communicator. */
  private static Seat seat(long comm) {
    int slot = (int) (comm * 0x9e3779b97f4a7c15L >>> Long.SIZE - SEAT_BITS);
    Seat seat = SEATS[slot];
    if (seat == null || seat.comm != comm) {
      int size = Communicators.isInter(comm) ? 0 : Communicators.size(comm);
      seat = new Seat(comm, Communicators.rank(comm), size);
      SEATS[slot] = seat;
    }
    return seat;
  }
}
