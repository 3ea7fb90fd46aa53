package mpi4j;

/**
 * Every collective, blocking or not. Arguments that a rank's part does not use may be anything.
 * With {@link Storage#IN_PLACE} as one side, the other is the buffer on every rank.
 */
public final class Collectives {
  static {
    Bridge.bind(Collectives.class);
  }

  private Collectives() {}

  /** Runs a collective whose blocks are alike. */
  public static void move(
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
    if (movesObjects(movement, sendType, recvType)) {
      ObjectCollectives.move(
          comm,
          movement,
          new ObjectCollectives.Side(
              "sendbuf", sendbuf, sendOffset, sendCount, null, null, sendType, false),
          new ObjectCollectives.Side(
              movement == Movement.BCAST ? "buf" : "recvbuf",
              recvbuf,
              recvOffset,
              recvCount,
              null,
              null,
              recvType,
              false),
          root);
    } else if (Blocking.isVirtual()) {
      Blocking.run(
          () ->
              move(
                  comm,
                  movement,
                  sendbuf,
                  sendOffset,
                  sendCount,
                  sendType,
                  recvbuf,
                  recvOffset,
                  recvCount,
                  recvType,
                  root));
    } else if (RunCollectives.move(
        comm,
        movement,
        sendbuf,
        sendOffset,
        sendCount,
        sendType,
        recvbuf,
        recvOffset,
        recvCount,
        recvType,
        root)) {
      Outstanding.deliverReleased();
    } else {
      even(
          comm,
          movement,
          sendbuf,
          sendOffset,
          sendCount,
          sendType,
          recvbuf,
          recvOffset,
          recvCount,
          recvType,
          root,
          true);
      Outstanding.deliverReleased();
    }
  }

  /** Starts a collective whose blocks are alike. */
  public static Operation startMove(
      long comm,
      Movement movement,
      Object sendbuf,
      int sendCount,
      Type sendType,
      Object recvbuf,
      int recvCount,
      Type recvType,
      int root) {
    return begin(
        comm,
        even(
            comm, movement, sendbuf, 0, sendCount, sendType, recvbuf, 0, recvCount, recvType, root,
            false),
        sendbuf,
        recvbuf,
        null);
  }

  /**
   * Runs a {@code v} collective. A side that holds one block has a count, and the other its arrays.
   */
  public static void moveUneven(
      long comm,
      Movement movement,
      Object sendbuf,
      int sendOffset,
      int sendCount,
      int[] sendCounts,
      int[] sendDispls,
      Type sendType,
      Object recvbuf,
      int recvOffset,
      int recvCount,
      int[] recvCounts,
      int[] recvDispls,
      Type recvType,
      int root) {
    if (movesObjects(movement, sendType, recvType)) {
      ObjectCollectives.move(
          comm,
          movement,
          new ObjectCollectives.Side(
              "sendbuf", sendbuf, sendOffset, sendCount, sendCounts, sendDispls, sendType, true),
          new ObjectCollectives.Side(
              "recvbuf", recvbuf, recvOffset, recvCount, recvCounts, recvDispls, recvType, true),
          root);
    } else if (Blocking.isVirtual()) {
      Blocking.run(
          () ->
              moveUneven(
                  comm,
                  movement,
                  sendbuf,
                  sendOffset,
                  sendCount,
                  sendCounts,
                  sendDispls,
                  sendType,
                  recvbuf,
                  recvOffset,
                  recvCount,
                  recvCounts,
                  recvDispls,
                  recvType,
                  root));
    } else {
      uneven(
          comm,
          movement,
          sendbuf,
          sendOffset,
          sendCount,
          sendCounts,
          sendDispls,
          sendType,
          null,
          recvbuf,
          recvOffset,
          recvCount,
          recvCounts,
          recvDispls,
          recvType,
          null,
          root,
          true);
      Outstanding.deliverReleased();
    }
  }

  /** Starts a {@code v} collective. */
  public static Operation startMoveUneven(
      long comm,
      Movement movement,
      Object sendbuf,
      int sendCount,
      int[] sendCounts,
      int[] sendDispls,
      Type sendType,
      Object recvbuf,
      int recvCount,
      int[] recvCounts,
      int[] recvDispls,
      Type recvType,
      int root) {
    return begin(
        comm,
        uneven(
            comm,
            movement,
            sendbuf,
            0,
            sendCount,
            sendCounts,
            sendDispls,
            sendType,
            null,
            recvbuf,
            0,
            recvCount,
            recvCounts,
            recvDispls,
            recvType,
            null,
            root,
            false),
        sendbuf,
        recvbuf,
        null);
  }

  /** {@code MPI_Alltoallw}, which returns null, or {@code MPI_Ialltoallw}. */
  public static Operation allToAllW(
      long comm,
      Object sendbuf,
      int[] sendCounts,
      int[] sendDispls,
      Type[] sendTypes,
      Object recvbuf,
      int[] recvCounts,
      int[] recvDispls,
      Type[] recvTypes,
      boolean blocks) {
    Errors.require(sendTypes, "sendTypes");
    Errors.require(recvTypes, "recvTypes");
    if (blocks && Blocking.isVirtual()) {
      return Blocking.call(
          () ->
              allToAllW(
                  comm,
                  sendbuf,
                  sendCounts,
                  sendDispls,
                  sendTypes,
                  recvbuf,
                  recvCounts,
                  recvDispls,
                  recvTypes,
                  true));
    }
    long request =
        uneven(
            comm,
            Movement.ALL_TO_ALL,
            sendbuf,
            0,
            0,
            sendCounts,
            sendDispls,
            null,
            sendTypes,
            recvbuf,
            0,
            0,
            recvCounts,
            recvDispls,
            null,
            recvTypes,
            0,
            blocks);
    Operation operation = blocks ? null : begin(comm, request, sendbuf, recvbuf, null);
    Outstanding.deliverReleased();
    return operation;
  }

  /** Runs a reduction. {@code counts} replaces the count of a reduce-scatter. */
  public static void reduce(
      long comm,
      Reduction reduction,
      Object sendbuf,
      int sendOffset,
      Object recvbuf,
      int recvOffset,
      int count,
      int[] counts,
      Type type,
      Operator operator,
      int root) {
    require(comm, operator);
    if (Type.isObject(type)) {
      ObjectCollectives.reduce(
          comm,
          reduction,
          new ObjectCollectives.Side(
              "sendbuf", sendbuf, sendOffset, count, null, null, type, false),
          new ObjectCollectives.Side(
              "recvbuf", recvbuf, recvOffset, count, counts, null, type, false),
          operator,
          root);
    } else if (Blocking.isVirtual()) {
      Blocking.run(
          () ->
              reduce(
                  comm,
                  reduction,
                  sendbuf,
                  sendOffset,
                  recvbuf,
                  recvOffset,
                  count,
                  counts,
                  type,
                  operator,
                  root));
    } else if (operator.combiner() == null
        && RunCollectives.reduce(
            comm,
            reduction,
            sendbuf,
            sendOffset,
            recvbuf,
            recvOffset,
            count,
            type,
            operator,
            root)) {
      Outstanding.deliverReleased();
    } else {
      Reducer reducer = reducer(operator, type);
      combine(
          comm,
          reduction,
          sendbuf,
          sendOffset,
          recvbuf,
          recvOffset,
          count,
          counts,
          type,
          operator,
          reducer,
          root,
          true);
      if (reducer != null) {
        conclude(comm, reduction, reducer);
      }
      Outstanding.deliverReleased();
    }
  }

  /** Starts a reduction. */
  public static Operation startReduce(
      long comm,
      Reduction reduction,
      Object sendbuf,
      Object recvbuf,
      int count,
      int[] counts,
      Type type,
      Operator operator,
      int root) {
    require(comm, operator);
    Reducer reducer = reducer(operator, type);
    return begin(
        comm,
        combine(
            comm, reduction, sendbuf, 0, recvbuf, 0, count, counts, type, operator, reducer, root,
            false),
        sendbuf,
        recvbuf,
        reducer);
  }

  /** Judges by the datatype that matters on every rank. */
  private static boolean movesObjects(Movement movement, Type sendType, Type recvType) {
    return movement != Movement.SCATTER && Type.isObject(sendType)
        || movement != Movement.GATHER && Type.isObject(recvType);
  }

  private static void require(long comm, Operator operator) {
    if (operator == null) {
      throw Errors.raise(comm, ErrorClass.OP, "the operation is null or has been freed", null);
    }
  }

  private static Reducer reducer(Operator operator, Type type) {
    return operator.combiner() == null ? null : new Reducer(operator.combiner(), type);
  }

  /** A function that throws spoils the result on other ranks too, so they must hear of it. */
  private static void conclude(long comm, Reduction reduction, Reducer reducer) {
    int[] culprit = {reducer.hasFailed() ? Communicators.rank(comm) : -1};
    if (reduction != Reduction.LOCAL && !Environment.isMixedJob()) {
      reduce(
          comm, Reduction.ALL_REDUCE, culprit, 0, culprit, 0, 1, null, Type.INT, Operator.MAX, 0);
    }
    reducer.run(0);
    if (culprit[0] >= 0) {
      throw Errors.raise(
          comm, ErrorClass.OP, "the user operation threw an exception on rank " + culprit[0], null);
    }
  }

  private static Operation begin(
      long comm, long request, Object sendbuf, Object recvbuf, Reducer reducer) {
    Object target = Storage.memory(recvbuf == Storage.IN_PLACE ? sendbuf : recvbuf);
    return new Operation(Transfer.begin(comm, request, target, new Keeper(sendbuf, reducer)));
  }

  /** Keeps a direct send buffer alive until MPI is done with it. */
  private record Keeper(Object sendbuf, Reducer reducer) implements Transfer.Sequel {
    @Override
    public void run(long bytes) {
      if (reducer != null) {
        reducer.run(bytes);
      }
    }
  }

  private static long even(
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
      int root,
      boolean blocks) {
    return moveEven0(
        comm,
        movement.ordinal(),
        Storage.memory(sendbuf),
        Storage.blockingShape(sendbuf, blocks ? sendCount : 0),
        Storage.place(sendbuf, sendOffset),
        sendCount,
        sendType,
        Storage.memory(recvbuf),
        Storage.blockingShape(recvbuf, blocks ? recvCount : 0),
        Storage.place(recvbuf, recvOffset),
        recvCount,
        recvType,
        root,
        blocks);
  }

  private static long uneven(
      long comm,
      Movement movement,
      Object sendbuf,
      int sendOffset,
      int sendCount,
      int[] sendCounts,
      int[] sendDispls,
      Type sendType,
      Type[] sendTypes,
      Object recvbuf,
      int recvOffset,
      int recvCount,
      int[] recvCounts,
      int[] recvDispls,
      Type recvType,
      Type[] recvTypes,
      int root,
      boolean blocks) {
    return moveUneven0(
        comm,
        movement.ordinal(),
        Storage.memory(sendbuf),
        Storage.shape(sendbuf),
        Storage.place(sendbuf, sendOffset),
        sendCount,
        sendCounts,
        sendDispls,
        sendType,
        sendTypes,
        Storage.memory(recvbuf),
        Storage.shape(recvbuf),
        Storage.place(recvbuf, recvOffset),
        recvCount,
        recvCounts,
        recvDispls,
        recvType,
        recvTypes,
        root,
        blocks);
  }

  private static long combine(
      long comm,
      Reduction reduction,
      Object sendbuf,
      int sendOffset,
      Object recvbuf,
      int recvOffset,
      int count,
      int[] counts,
      Type type,
      Operator operator,
      Reducer reducer,
      int root,
      boolean blocks) {
    return reduce0(
        comm,
        reduction.ordinal(),
        Storage.memory(sendbuf),
        Storage.blockingShape(sendbuf, blocks ? count : 0),
        Storage.place(sendbuf, sendOffset),
        Storage.memory(recvbuf),
        Storage.blockingShape(recvbuf, blocks ? count : 0),
        Storage.place(recvbuf, recvOffset),
        count,
        counts,
        type,
        operator.code(),
        reducer,
        root,
        blocks);
  }

  private static native long moveEven0(
      long comm,
      int movement,
      Object send,
      long sendShape,
      long sendPlace,
      int sendCount,
      Type sendType,
      Object recv,
      long recvShape,
      long recvPlace,
      int recvCount,
      Type recvType,
      int root,
      boolean blocks);

  private static native long moveUneven0(
      long comm,
      int movement,
      Object send,
      long sendShape,
      long sendPlace,
      int sendCount,
      int[] sendCounts,
      int[] sendDispls,
      Type sendType,
      Type[] sendTypes,
      Object recv,
      long recvShape,
      long recvPlace,
      int recvCount,
      int[] recvCounts,
      int[] recvDispls,
      Type recvType,
      Type[] recvTypes,
      int root,
      boolean blocks);

  private static native long reduce0(
      long comm,
      int reduction,
      Object send,
      long sendShape,
      long sendPlace,
      Object recv,
      long recvShape,
      long recvPlace,
      int count,
      int[] counts,
      Type type,
      int op,
      Object reducer,
      int root,
      boolean blocks);
}
