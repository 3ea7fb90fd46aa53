package mpi4j.mpijava;

import static mpi4j.mpijava.World.*;
import static org.junit.jupiter.api.Assertions.*;

import mpi.Group;
import mpi.MPI;
import mpi4j.junit.MpiTest;

/** Groups and their algebra. */
class GroupsTest {
  private static Group of(int... ranks) {
    return WORLD.Group().Incl(ranks);
  }

  private static void assertMembers(Group group, int... ranks) {
    assertArrayEquals(
        ranks, Group.Translate_ranks(group, ints(group.Size(), i -> i), WORLD.Group()));
    int own = MPI.UNDEFINED;
    for (int i = 0; i < ranks.length; i++) {
      own = ranks[i] == rank() ? i : own;
    }
    assertEquals(own, group.Rank());
  }

  @MpiTest(ranks = 4)
  void selectionsKeepTheOrderThatMpiGivesThem() {
    Group world = WORLD.Group();
    assertMembers(world, 0, 1, 2, 3);
    assertMembers(of(3, 1), 3, 1);
    assertMembers(world.Excl(new int[] {2, 0}), 1, 3);
    assertMembers(world.Range_incl(new int[][] {{3, 0, -2}, {0, 1, 2}}), 3, 1, 0);
    assertMembers(world.Range_excl(new int[][] {{0, 3, 3}}), 1, 2);
    assertMembers(world.Excl(new int[0]), 0, 1, 2, 3);
    assertMembers(of());
  }

  @MpiTest(ranks = 4)
  void setOperationsFollowTheOrderOfTheFirstGroup() {
    assertMembers(Group.Union(of(2, 0), of(3, 0, 1)), 2, 0, 3, 1);
    assertMembers(Group.Intersection(of(3, 2, 0), of(0, 1, 3)), 3, 0);
    assertMembers(Group.Difference(of(3, 2, 0), of(2)), 3, 0);
    assertMembers(Group.Union(MPI.GROUP_EMPTY, of(1)), 1);
    assertArrayEquals(
        new int[] {MPI.UNDEFINED, 1, 0},
        Group.Translate_ranks(WORLD.Group(), new int[] {0, 1, 3}, of(3, 1)));
  }

  @MpiTest(ranks = 2)
  void groupsCompareByMembersAndOrderEvenIfEmpty() {
    assertEquals(MPI.IDENT, Group.Compare(of(0, 1), WORLD.Group()));
    assertEquals(MPI.SIMILAR, Group.Compare(of(1, 0), WORLD.Group()));
    assertEquals(MPI.UNEQUAL, Group.Compare(of(1), WORLD.Group()));
    assertEquals(MPI.IDENT, Group.Compare(Group.Intersection(of(0), of(1)), MPI.GROUP_EMPTY));
    assertEquals(MPI.IDENT, Group.Compare(MPI.GROUP_EMPTY, MPI.GROUP_EMPTY));
    assertNotSame(MPI.GROUP_NULL, of());
    assertRefused("null", () -> MPI.GROUP_NULL.Size());
  }

  @MpiTest(ranks = 1)
  @SuppressWarnings({"deprecation", "removal"})
  void freeAndFinalizeMayBeCalledByHandAndRepeatedly() {
    Group group = WORLD.Group();
    for (int i = 0; i < 2; i++) {
      group.free();
      group.finalize();
    }
    assertMembers(WORLD.Group(), 0);
  }
}
