package mpi4j.internal;

import java.util.Arrays;

/**
 * Communicators. Constructors return {@link Handles#NULL} on the ranks left out. An info is keys
 * and values in turn, or null.
 */
public final class Communicators {
  static {
    Bridge.bind(Communicators.class);
  }

  /**
   * A native call would take several times as long as C takes to answer. Changed under the class's
   * lock.
   */
  private static final Facts[] KNOWN = new Facts[1 << 10];

  private record Facts(
      long comm, int rank, int size, int remoteSize, boolean isInter, boolean isWithinHidden) {}

  private Communicators() {}

  /** {@code MPI_Comm_rank}. */
  public static int rank(long comm) {
    return facts(comm).rank;
  }

  /** {@code MPI_Comm_size}. */
  public static int size(long comm) {
    return facts(comm).size;
  }

  /** Returns the size of the remote group, or else of the local one. */
  public static int remoteSize(long comm) {
    return facts(comm).remoteSize;
  }

  /** {@code MPI_Comm_test_inter}. */
  public static boolean isInter(long comm) {
    return facts(comm).isInter;
  }

  /** Returns whether {@link Handles#HIDDEN} exists, and reaches all of a communicator's ranks. */
  public static boolean isWithinHidden(long comm) {
    return facts(comm).isWithinHidden;
  }

  /**
   * For code that all ranks of a communicator run together, and that uses it alone: says that they
   * all run mpi4j, also if the job is mixed.
   */
  public static native void declareOurs(long comm);

  /** Returns the rank in the world of a peer, which must belong to the world. */
  public static native int worldRank(long comm, int peer);

  /** Sets one of {@link Errhandlers}, here and on the communicators that are made from this one. */
  public static native void setErrhandler(long comm, int errhandler);

  /** Returns one of {@link Errhandlers}. */
  public static native int errhandler(long comm);

  /** Sets whether errors end the job, or are thrown as at first. */
  public static void setFatal(long comm, boolean fatal) {
    setErrhandler(comm, fatal ? Errhandlers.FATAL : Errhandlers.DEFAULT);
  }

  /** Returns whether errors end the job. */
  public static boolean isFatal(long comm) {
    return errhandler(comm) == Errhandlers.FATAL;
  }

  /** {@code MPI_Comm_group}. */
  public static native long group(long comm);

  /** {@code MPI_Comm_remote_group}. */
  public static native long remoteGroup(long comm);

  /** {@code MPI_Comm_compare}. */
  public static native int compare(long comm, long other);

  /** {@code MPI_Comm_get_info}. */
  public static native String[] info(long comm);

  /** {@code MPI_Comm_set_info}. */
  public static native void setInfo(long comm, String[] info);

  /** {@code MPI_Comm_free}. */
  public static void free(long comm) {
    try {
      free0(comm);
    } finally {
      forget(comm);
    }
  }

  /** {@code MPI_Comm_dup}. */
  public static long duplicate(long comm) {
    return Blocking.call(() -> duplicate0(comm));
  }

  /** {@code MPI_Comm_dup_with_info}. */
  public static long duplicateWithInfo(long comm, String[] info) {
    return Blocking.call(() -> duplicateWithInfo0(comm, info));
  }

  /** {@code MPI_Comm_idup}. The duplicate can be used once the request has been completed. */
  public static long startDuplicate(long comm, Request request) {
    long[] handles = startDuplicate0(comm);
    request.begin(handles[1], comm, 0, null, null, null, null);
    request.isActive = true;
    Frame frame = Frame.take();
    try {
      frame.outstanding.add(request);
    } finally {
      frame.release();
    }
    return handles[0];
  }

  /** {@code MPI_Comm_split}. */
  public static long split(long comm, int colour, int key) {
    return Blocking.call(() -> split0(comm, colour, key));
  }

  /** {@code MPI_Comm_split_type}: the ranks that share memory with this one, if it takes part. */
  public static long splitShared(long comm, boolean takesPart, int key, String[] info) {
    return Blocking.call(() -> splitShared0(comm, takesPart, key, info));
  }

  /** {@code MPI_Comm_create}. */
  public static long create(long comm, Group group) {
    return Blocking.call(() -> create0(comm, group));
  }

  /** {@code MPI_Comm_create_group}. */
  public static long createGroup(long comm, Group group, int tag) {
    return Blocking.call(() -> createGroup0(comm, group, tag));
  }

  /** {@code MPI_Intercomm_create}. */
  public static long intercommCreate(long local, int leader, long peer, int remoteLeader, int tag) {
    return Blocking.call(() -> intercommCreate0(local, leader, peer, remoteLeader, tag));
  }

  /** {@code MPI_Intercomm_merge}. */
  public static long merge(long comm, boolean high) {
    return Blocking.call(() -> merge0(comm, high));
  }

  /** Call once a communicator's handle has ended. */
  static synchronized void forget(long comm) {
    KNOWN[place(comm)] = null;
  }

  /** Call once MPI has ended. */
  static synchronized void forgetAll() {
    Arrays.fill(KNOWN, null);
  }

  /** A handle has a generation, so facts are never taken for those of a later communicator. */
  private static Facts facts(long comm) {
    Facts known = KNOWN[place(comm)];
    return known != null && known.comm == comm ? known : learn(comm);
  }

  /** Predefined and created communicators both count their indices from zero. */
  private static int place(long comm) {
    return (comm == Handles.WORLD || comm == Handles.SELF ? ~(int) comm : (int) comm)
        & KNOWN.length - 1;
  }

  private static synchronized Facts learn(long comm) {
    int[] all = describe(comm);
    Facts facts = new Facts(comm, all[0], all[1], all[2], all[3] != 0, all[4] != 0);
    KNOWN[place(comm)] = facts;
    return facts;
  }

  /** Returns the facts in their order, with 1 for true. */
  private static native int[] describe(long comm);

  private static native void free0(long comm);

  private static native long duplicate0(long comm);

  private static native long duplicateWithInfo0(long comm, String[] info);

  private static native long[] startDuplicate0(long comm);

  private static native long split0(long comm, int colour, int key);

  private static native long splitShared0(long comm, boolean takesPart, int key, String[] info);

  private static native long create0(long comm, Group group);

  private static native long createGroup0(long comm, Group group, int tag);

  private static native long intercommCreate0(
      long local, int leader, long peer, int remoteLeader, int tag);

  private static native long merge0(long comm, boolean high);

  /** Sets what reports call a communicator. */
  public static native void rename(long comm, String name);

  /**
   * Notes a collective call on objects, of which the next calls are parts. The root is negative if
   * it has none. If this returns true, {@link #endObjects} must follow.
   */
  public static boolean beginObjects(long comm, Operation operation, int root) {
    return beginObjects(comm, operation.code, root);
  }

  /** The same for a typed collective. */
  public static boolean beginObjects(long comm, TypedCall call, int root) {
    return beginObjects(comm, call.code(), root);
  }

  private static boolean beginObjects(long comm, int routine, int root) {
    return Check.IS_ON
        ? Blocking.call(() -> beginObjects0(comm, routine, root))
        : beginObjects0(comm, routine, root);
  }

  /** Ends the call that {@link #beginObjects} has begun. */
  public static native void endObjects(long comm);

  private static native boolean beginObjects0(long comm, int operation, int root);
}
