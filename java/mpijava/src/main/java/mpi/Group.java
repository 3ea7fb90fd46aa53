package mpi;

import java.util.Arrays;
import mpi4j.internal.Errors;
import mpi4j.internal.Groups;

/** An ordered set of processes. */
public class Group {
  private final mpi4j.internal.Group core;

  Group(mpi4j.internal.Group core) {
    this.core = core;
  }

  Group(long handle) {
    this(mpi4j.internal.Group.of(handle));
  }

  static mpi4j.internal.Group core(Group group) {
    return group == null ? null : group.core;
  }

  /** Returns the number of members ({@code MPI_Group_size}). */
  public int Size() throws MPIException {
    return Groups.size(core);
  }

  /** Returns this process's rank, or {@link MPI#UNDEFINED} ({@code MPI_Group_rank}). */
  public int Rank() throws MPIException {
    return Binding.defined(Groups.rank(core));
  }

  /**
   * Returns the ranks in {@code group2} of some members of {@code group1} ({@code
   * MPI_Group_translate_ranks}).
   */
  public static int[] Translate_ranks(Group group1, int[] ranks1, Group group2)
      throws MPIException {
    int[] ranks = Arrays.stream(Errors.require(ranks1, "ranks1")).map(Binding::toRank).toArray();
    return Arrays.stream(Groups.translate(core(group1), ranks, core(group2)))
        .map(Binding::defined)
        .toArray();
  }

  /** Returns IDENT, SIMILAR or UNEQUAL ({@code MPI_Group_compare}). */
  public static int Compare(Group group1, Group group2) throws MPIException {
    return Binding.fromComparison(Groups.compare(core(group1), core(group2)));
  }

  /** Returns the first group, then the rest of the second ({@code MPI_Group_union}). */
  public static Group Union(Group group1, Group group2) throws MPIException {
    return new Group(Groups.union(core(group1), core(group2)));
  }

  /**
   * Returns the members of the first group that are in the second ({@code MPI_Group_intersection}).
   */
  public static Group Intersection(Group group1, Group group2) throws MPIException {
    return new Group(Groups.intersection(core(group1), core(group2)));
  }

  /**
   * Returns the members of the first group that are not in the second ({@code
   * MPI_Group_difference}).
   */
  public static Group Difference(Group group1, Group group2) throws MPIException {
    return new Group(Groups.difference(core(group1), core(group2)));
  }

  /** Returns these members, in this order ({@code MPI_Group_incl}). */
  public Group Incl(int[] ranks) throws MPIException {
    return new Group(Groups.select(core, ranks, true));
  }

  /** Returns all other members ({@code MPI_Group_excl}). */
  public Group Excl(int[] ranks) throws MPIException {
    return new Group(Groups.select(core, ranks, false));
  }

  /**
   * Returns the members in rows of first rank, last rank and stride ({@code MPI_Group_range_incl}).
   */
  public Group Range_incl(int[][] ranges) throws MPIException {
    return new Group(Groups.selectRanges(core, ranges, true));
  }

  /** Returns the members outside such rows ({@code MPI_Group_range_excl}). */
  public Group Range_excl(int[][] ranges) throws MPIException {
    return new Group(Groups.selectRanges(core, ranges, false));
  }

  /** Does nothing: a group is freed once it is unreachable. */
  public void free() throws MPIException {}

  /** Does nothing, so that the JVM need not track this object. */
  @Override
  @SuppressWarnings({"deprecation", "removal"})
  public void finalize() throws MPIException {}
}
