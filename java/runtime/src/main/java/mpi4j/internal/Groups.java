package mpi4j.internal;

/** Groups of ranks. Constructors return handles for {@link Group#of}. */
public final class Groups {
  static {
    Bridge.bind(Groups.class);
  }

  private Groups() {}

  /** {@code MPI_Group_size}. */
  public static native int size(Group group);

  /** {@code MPI_Group_rank}. */
  public static native int rank(Group group);

  /** {@code MPI_Group_compare}. */
  public static native int compare(Group group, Group other);

  /** {@code MPI_Group_union}. */
  public static native long union(Group group, Group other);

  /** {@code MPI_Group_intersection}. */
  public static native long intersection(Group group, Group other);

  /** {@code MPI_Group_difference}. */
  public static native long difference(Group group, Group other);

  /** {@code MPI_Group_translate_ranks}. */
  public static native int[] translate(Group group, int[] ranks, Group other);

  /** {@code MPI_Group_incl} or {@code MPI_Group_excl}. */
  public static native long select(Group group, int[] ranks, boolean include);

  /** {@code MPI_Group_range_incl} or {@code MPI_Group_range_excl}. */
  public static long selectRanges(Group group, int[][] ranges, boolean include) {
    int[] triples = new int[3 * Errors.require(ranges, "ranges").length];
    for (int i = 0; i < ranges.length; i++) {
      if (ranges[i] == null || ranges[i].length < 3) {
        throw Errors.raise(ErrorClass.ARG, "range " + i + " is not {first, last, stride}");
      }
      System.arraycopy(ranges[i], 0, triples, 3 * i, 3);
    }
    return selectRanges0(group, triples, include);
  }

  private static native long selectRanges0(Group group, int[] triples, boolean include);
}
