package mpi;

import java.util.Arrays;
import mpi4j.Errors;
import mpi4j.Groups;
import mpi4j.Members;

/** An ordered set of processes. */
public class Group {
  private final Members members;

  Group(Members members) {
    this.members = members;
  }

  static Members members(Group group) {
    return group == null ? null : group.members;
  }

  /** Returns the number of members ({@code MPI_Group_size}). */
  public int Size() throws MPIException {
    return Groups.size(members);
  }

  /** Returns this process's rank, or {@link MPI#UNDEFINED} ({@code MPI_Group_rank}). */
  public int Rank() throws MPIException {
    return Binding.defined(Groups.rank(members));
  }

  /**
   * Returns the ranks in {@code group2} of some members of {@code group1} ({@code
   * MPI_Group_translate_ranks}).
   */
  public static int[] Translate_ranks(Group group1, int[] ranks1, Group group2)
      throws MPIException {
    int[] ranks = Arrays.stream(Errors.require(ranks1, "ranks1")).map(Binding::toRank).toArray();
    return Arrays.stream(Groups.translate(members(group1), ranks, members(group2)))
        .map(Binding::defined)
        .toArray();
  }

  /** Returns IDENT, SIMILAR or UNEQUAL ({@code MPI_Group_compare}). */
  public static int Compare(Group group1, Group group2) throws MPIException {
    return Binding.fromComparison(Groups.compare(members(group1), members(group2)));
  }

  /** Returns the first group, then the rest of the second ({@code MPI_Group_union}). */
  public static Group Union(Group group1, Group group2) throws MPIException {
    return new Group(Groups.union(members(group1), members(group2)));
  }

  /**
   * Returns the members of the first group that are in the second ({@code MPI_Group_intersection}).
   */
  public static Group Intersection(Group group1, Group group2) throws MPIException {
    return new Group(Groups.intersection(members(group1), members(group2)));
  }

  /**
   * Returns the members of the first group that are not in the second ({@code
   * MPI_Group_difference}).
   */
  public static Group Difference(Group group1, Group group2) throws MPIException {
    return new Group(Groups.difference(members(group1), members(group2)));
  }

  /** Returns these members, in this order ({@code MPI_Group_incl}). */
  public Group Incl(int[] ranks) throws MPIException {
    return new Group(Groups.select(members, ranks, true));
  }

  /** Returns all other members ({@code MPI_Group_excl}). */
  public Group Excl(int[] ranks) throws MPIException {
    return new Group(Groups.select(members, ranks, false));
  }

  /**
   * Returns the members in rows of first rank, last rank and stride ({@code MPI_Group_range_incl}).
   */
  public Group Range_incl(int[][] ranges) throws MPIException {
    return new Group(Groups.selectRanges(members, ranges, true));
  }

  /** Returns the members outside such rows ({@code MPI_Group_range_excl}). */
  public Group Range_excl(int[][] ranges) throws MPIException {
    return new Group(Groups.selectRanges(members, ranges, false));
  }

  /** Does nothing: a group is freed once it is unreachable. */
  public void free() throws MPIException {}

  /** Does nothing, so that the JVM need not track this object. */
  @Override
  @SuppressWarnings({"deprecation", "removal"})
  public void finalize() throws MPIException {}
}
