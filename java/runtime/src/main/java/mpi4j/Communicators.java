package mpi4j;

/**
 * Communicators. Constructors return {@link Handles#NULL} on the ranks left out. Hints are keys and
 * values in turn, or null.
 */
public final class Communicators {
  static {
    Bridge.bind(Communicators.class);
  }

  /**
   * A duplicate under way.
   *
   * @param comm its handle
   * @param operation what to wait for before using it
   */
  public record Duplication(long comm, Operation operation) {}

  private Communicators() {}

  /** {@code MPI_Comm_rank}. */
  public static native int rank(long comm);

  /** {@code MPI_Comm_size}. */
  public static native int size(long comm);

  /** Returns the size of the remote group, or else of the local one. */
  public static native int peers(long comm);

  /** {@code MPI_Comm_test_inter}. */
  public static native boolean isInter(long comm);

  /** Sets whether errors end the job, here and on communicators made from this one. */
  public static native void setFatal(long comm, boolean fatal);

  /** Returns whether errors end the job. */
  public static boolean isFatal(long comm) {
    size(comm);
    return Environment.isFatal(comm);
  }

  /** {@code MPI_Comm_group}. */
  public static native Members group(long comm);

  /** {@code MPI_Comm_remote_group}. */
  public static native Members remoteGroup(long comm);

  /** {@code MPI_Comm_compare}. */
  public static native int compare(long comm, long other);

  /** {@code MPI_Comm_get_info}. */
  public static native String[] info(long comm);

  /** {@code MPI_Comm_set_info}. */
  public static native void setInfo(long comm, String[] hints);

  /** {@code MPI_Comm_free}. */
  public static native void free(long comm);

  /** {@code MPI_Comm_dup}. */
  public static long duplicate(long comm) {
    return Blocking.call(() -> duplicate0(comm));
  }

  /** {@code MPI_Comm_dup_with_info}. */
  public static long duplicateWithInfo(long comm, String[] hints) {
    return Blocking.call(() -> duplicateWithInfo0(comm, hints));
  }

  /** {@code MPI_Comm_idup}. */
  public static Duplication startDuplicate(long comm) {
    long[] handles = startDuplicate0(comm);
    return new Duplication(handles[0], new Operation(Transfer.begin(comm, handles[1], null, null)));
  }

  /** {@code MPI_Comm_split}. */
  public static long split(long comm, int colour, int key) {
    return Blocking.call(() -> split0(comm, colour, key));
  }

  /** {@code MPI_Comm_split_type}: the ranks that share memory with this one, if it takes part. */
  public static long splitShared(long comm, boolean takesPart, int key, String[] hints) {
    return Blocking.call(() -> splitShared0(comm, takesPart, key, hints));
  }

  /** {@code MPI_Comm_create}. */
  public static long create(long comm, Members group) {
    return Blocking.call(() -> create0(comm, group));
  }

  /** {@code MPI_Comm_create_group}. */
  public static long createGroup(long comm, Members group, int tag) {
    return Blocking.call(() -> createGroup0(comm, group, tag));
  }

  /** {@code MPI_Intercomm_create}. */
  public static long join(long local, int leader, long peer, int remoteLeader, int tag) {
    return Blocking.call(() -> join0(local, leader, peer, remoteLeader, tag));
  }

  /** {@code MPI_Intercomm_merge}. */
  public static long merge(long comm, boolean high) {
    return Blocking.call(() -> merge0(comm, high));
  }

  private static native long duplicate0(long comm);

  private static native long duplicateWithInfo0(long comm, String[] hints);

  private static native long[] startDuplicate0(long comm);

  private static native long split0(long comm, int colour, int key);

  private static native long splitShared0(long comm, boolean takesPart, int key, String[] hints);

  private static native long create0(long comm, Members group);

  private static native long createGroup0(long comm, Members group, int tag);

  private static native long join0(long local, int leader, long peer, int remoteLeader, int tag);

  private static native long merge0(long comm, boolean high);
}
