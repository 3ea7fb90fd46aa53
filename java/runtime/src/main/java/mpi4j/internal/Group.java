package mpi4j.internal;

/** The handle of a group. */
public final class Group extends Tracked {
  /** {@code MPI_GROUP_EMPTY}. */
  public static final Group EMPTY = new Group();

  private Group() {
    super(Handles.GROUP_EMPTY, true);
  }

  private Group(long handle) {
    super(handle, false);
  }

  /** Takes over a new handle. */
  public static Group of(long handle) {
    return new Group(handle);
  }
}
