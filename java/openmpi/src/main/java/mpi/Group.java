package mpi;

import mpi4j.internal.Groups;

/** An ordered set of processes. */
public final class Group implements Freeable, AutoCloseable {
  private mpi4j.internal.Group core;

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
  public int getSize() throws MPIException {
    return Groups.size(core);
  }

  /** Returns this process's rank, or {@link MPI#UNDEFINED} ({@code MPI_Group_rank}). */
  public int getRank() throws MPIException {
    return Groups.rank(core);
  }

  /**
   * Returns the ranks in the second group of members of the first ({@code
   * MPI_Group_translate_ranks}).
   */
  public static int[] translateRanks(Group group1, int[] ranks1, Group group2) throws MPIException {
    return Groups.translate(core(group1), ranks1, core(group2));
  }

  /** Returns IDENT, SIMILAR or UNEQUAL ({@code MPI_Group_compare}). */
  public static int compare(Group group1, Group group2) throws MPIException {
    return Groups.compare(core(group1), core(group2));
  }

  /** Returns the first group, then the rest of the second ({@code MPI_Group_union}). */
  public static Group union(Group group1, Group group2) throws MPIException {
    return new Group(Groups.union(core(group1), core(group2)));
  }

  /** Returns the members that both have ({@code MPI_Group_intersection}). */
  public static Group intersection(Group group1, Group group2) throws MPIException {
    return new Group(Groups.intersection(core(group1), core(group2)));
  }

  /** Returns the members that only the first has ({@code MPI_Group_difference}). */
  public static Group difference(Group group1, Group group2) throws MPIException {
    return new Group(Groups.difference(core(group1), core(group2)));
  }

  /** Returns these members, in this order ({@code MPI_Group_incl}). */
  public Group incl(int[] ranks) throws MPIException {
    return new Group(Groups.select(core, ranks, true));
  }

  /** Returns all other members ({@code MPI_Group_excl}). */
  public Group excl(int[] ranks) throws MPIException {
    return new Group(Groups.select(core, ranks, false));
  }

  /** Returns the members in rows of first, last and stride ({@code MPI_Group_range_incl}). */
  public Group rangeIncl(int[][] ranges) throws MPIException {
    return new Group(Groups.selectRanges(core, ranges, true));
  }

  /** Returns the members outside such rows ({@code MPI_Group_range_excl}). */
  public Group rangeExcl(int[][] ranges) throws MPIException {
    return new Group(Groups.selectRanges(core, ranges, false));
  }

  /** Makes this null, unless it is {@link MPI#GROUP_EMPTY} ({@code MPI_Group_free}). */
  @Override
  public void free() throws MPIException {
    mpi4j.internal.Group own = core;
    Groups.size(own);
    if (this != MPI.GROUP_EMPTY) {
      core = null;
      own.free();
    }
  }

  /** Frees this, unless it is null. */
  @Override
  public void close() throws MPIException {
    if (!isNull()) {
      free();
    }
  }

  /** Returns whether this has been freed. */
  public boolean isNull() {
    return core == null;
  }
}
