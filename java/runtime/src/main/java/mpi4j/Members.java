package mpi4j;

/** The handle of a group. */
public final class Members extends Tracked {
  /** {@code MPI_GROUP_EMPTY}. */
  public static final Members EMPTY = new Members();

  private Members() {
    super(Handles.predefined(Handles.GROUP, 0), true);
  }

  Members(long handle) {
    super(handle, false);
  }
}
