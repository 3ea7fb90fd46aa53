package mpi4j;

/** Groups of ranks. */
public final class Groups {
  static {
    Bridge.bind(Groups.class);
  }

  private Groups() {}

  /** {@code MPI_Group_size}. */
  public static native int size(Members group);

  /** {@code MPI_Group_rank}. */
  public static native int rank(Members group);

  /** {@code MPI_Group_compare}. */
  public static native int compare(Members group, Members other);

  /** {@code MPI_Group_union}. */
  public static native Members union(Members group, Members other);

  /** {@code MPI_Group_intersection}. */
  public static native Members intersection(Members group, Members other);

  /** {@code MPI_Group_difference}. */
  public static native Members difference(Members group, Members other);

  /** {@code MPI_Group_translate_ranks}. */
  public static native int[] translate(Members group, int[] ranks, Members other);

  /** {@code MPI_Group_incl} or {@code MPI_Group_excl}. */
  public static native Members select(Members group, int[] ranks, boolean include);

  /** {@code MPI_Group_range_incl} or {@code MPI_Group_range_excl}. */
  public static Members selectRanges(Members group, int[][] ranges, boolean include) {
    int[] triples = new int[3 * Errors.require(ranges, "ranges").length];
    for (int i = 0; i < ranges.length; i++) {
      if (ranges[i] == null || ranges[i].length < 3) {
        throw Errors.raise(ErrorClass.ARG, "range " + i + " is not {first, last, stride}");
      }
      System.arraycopy(ranges[i], 0, triples, 3 * i, 3);
    }
    return selectRanges0(group, triples, include);
  }

  private static native Members selectRanges0(Members group, int[] triples, boolean include);
}
