package mpi4j.openmpi;

import static mpi.MPI.INT;
import static mpi.MPI.SUM;
import static mpi4j.openmpi.Fixtures.assertFails;
import static mpi4j.openmpi.Fixtures.filled;
import static mpi4j.openmpi.Fixtures.ints;
import static mpi4j.openmpi.Fixtures.rank;
import static mpi4j.openmpi.Fixtures.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import mpi.CartComm;
import mpi.Comm;
import mpi.Errhandler;
import mpi.Freeable;
import mpi.GraphComm;
import mpi.Group;
import mpi.Info;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi4j.junit.MpiTest;
import mpi4j.support.Suite;

/** Communicators, groups, attributes and hints. */
class CommunicatorTest {
  private static int[] members(Group group) {
    try (group;
        Group all = world().getGroup()) {
      return Group.translateRanks(group, filled(group.getSize(), i -> i), all);
    }
  }

  /** Returns even and odd ranks as the two sides of an intercommunicator. */
  private static Intercomm sides() {
    try (Intracomm side = world().split(rank() % 2, 0)) {
      return world().createIntercomm(side, 0, 1 - rank() % 2, 7);
    }
  }

  private static void assertDuplicates(Comm original, Comm started, Comm... others) {
    for (Comm copy : Stream.concat(Stream.of(started), Stream.of(others)).toList()) {
      assertEquals(original.getClass(), copy.getClass());
      assertEquals(original.getTopology(), copy.getTopology());
      assertEquals(MPI.CONGRUENT, Comm.compare(original, copy));
      assertEquals(copy == started, copy.getRequest() != null);
      copy.free();
    }
  }

  @MpiTest
  void everyKindOfDuplicateKeepsItsClass() {
    Info info = new Info();
    Comm comm = world();
    assertDuplicates(comm, finished(comm.iDup()), comm.dup(), comm.clone(), comm.dupWithInfo(info));
    Intracomm intra = world();
    assertDuplicates(
        intra, finished(intra.iDup()), intra.dup(), intra.clone(), intra.dupWithInfo(info));
    try (CartComm cart = world().createCart(ints(2), new boolean[1], false);
        GraphComm graph = world().createGraph(ints(1, 2), ints(1, 0), false);
        Intercomm inter = sides()) {
      assertDuplicates(
          cart, finished(cart.iDup()), cart.dup(), cart.clone(), cart.dupWithInfo(info));
      assertDuplicates(
          graph, finished(graph.iDup()), graph.dup(), graph.clone(), graph.dupWithInfo(info));
      assertDuplicates(
          inter, finished(inter.iDup()), inter.dup(), inter.clone(), inter.dupWithInfo(info));
    }
  }

  private static Comm finished(Comm started) {
    started.getRequest().waitFor();
    return started;
  }

  @MpiTest(ranks = 3)
  void ranksLeftOutGetANullObject() {
    try (Group ends = world().getGroup().incl(ints(2, 0))) {
      int colour = rank() == 1 ? MPI.UNDEFINED : 4;
      int type = rank() == 1 ? MPI.UNDEFINED : Comm.TYPE_SHARED;
      for (Intracomm part :
          List.of(
              world().split(colour, -rank()),
              world().splitType(type, -rank(), MPI.INFO_NULL),
              world().create(ends),
              world().createGroup(ends, 3))) {
        try (part) {
          assertEquals(rank() == 1, part.isNull());
          if (rank() != 1) {
            assertArrayEquals(ints(2, 0), members(part.getGroup()));
            assertEquals(List.of(2, 1 - rank() / 2), List.of(part.getSize(), part.getRank()));
          }
        }
      }
    }
    assertFails(MPI.ERR_ARG, () -> world().splitType(99, 0, MPI.INFO_NULL));
  }

  @MpiTest
  void comparisonTellsFourCases() {
    try (Comm reversed = world().split(0, -rank())) {
      assertEquals(MPI.IDENT, Comm.compare(world(), world()));
      assertEquals(MPI.SIMILAR, Comm.compare(world(), reversed));
      assertEquals(MPI.UNEQUAL, Comm.compare(world(), MPI.COMM_SELF));
    }
  }

  @MpiTest(ranks = 1)
  void aSecondFreeFailsAndASecondCloseDoesNot() throws Exception {
    Comm comm = world().dup();
    Group group = comm.getGroup();
    Info info = new Info();
    assertFalse(comm.isNull() || group.isNull() || info.isNull());
    for (Freeable object : List.<Freeable>of(comm, group, info)) {
      object.free();
      ((AutoCloseable) object).close();
    }
    assertTrue(comm.isNull() && group.isNull() && info.isNull() && MPI.INFO_NULL.isNull());
    assertFails(MPI.ERR_COMM, comm::free);
    assertFails(MPI.ERR_COMM, comm::getName);
    assertFails(MPI.ERR_GROUP, group::free);
    assertFails(MPI.ERR_INFO, info::free);
    assertFails(MPI.ERR_COMM, world()::free);
  }

  @MpiTest(ranks = 3)
  void anIntercommunicatorJoinsTwoGroups() {
    boolean even = rank() % 2 == 0;
    try (Intercomm inter = sides();
        Intracomm merged = inter.merge(even)) {
      assertTrue(inter.isInter());
      assertFalse(merged.isInter());
      assertEquals(even ? 1 : 2, inter.getRemoteSize());
      assertArrayEquals(even ? ints(1) : ints(0, 2), members(inter.getRemoteGroup()));
      assertArrayEquals(ints(1, 0, 2), members(merged.getGroup()));

      int[] sum = new int[1];
      inter.allReduce(ints(rank() + 10), sum, 1, INT, SUM);
      assertEquals(even ? 11 : 22, sum[0]);

      int root = rank() == 2 ? MPI.ROOT : even ? MPI.PROC_NULL : 1;
      int[] value = {rank()};
      inter.bcast(value, 1, INT, root);
      assertEquals(rank() == 0 ? 0 : 2, value[0]);
      inter.reduce(even ? null : ints(40), value, 1, INT, SUM, root);
      assertEquals(List.of(0, 2, 40).get(rank()), value[0]);

      int[] both = new int[2];
      inter.gather(ints(rank() + 1), 1, INT, both, 1, INT, even ? 0 : MPI.ROOT);
      assertArrayEquals(even ? ints(0, 0) : ints(1, 3), both);
      inter.iAllGather(ints(rank() + 5), 1, INT, both, 1, INT).waitFor();
      assertArrayEquals(even ? ints(6, 0) : ints(5, 7), both);
      inter.reduceScatterBlock(ints(rank(), 10 * rank()), both, even ? 1 : 2, INT, SUM);
      assertArrayEquals(even ? ints(rank() == 0 ? 1 : 10, 0) : ints(2, 20), both);
    }
  }

  @MpiTest(ranks = 3)
  void groupsCombineInOrder() {
    Group all = world().getGroup();
    Group back = all.incl(ints(2, 1));
    assertEquals(List.of(MPI.UNDEFINED, 1, 0).get(rank()), back.getRank());
    assertArrayEquals(
        ints(MPI.UNDEFINED, 1, MPI.PROC_NULL),
        Group.translateRanks(all, ints(0, 1, MPI.PROC_NULL), back));
    assertArrayEquals(ints(0, 2), members(all.excl(ints(1))));
    assertArrayEquals(ints(2, 0), members(all.rangeIncl(new int[][] {{2, 0, -2}})));
    assertArrayEquals(ints(1), members(all.rangeExcl(new int[][] {{0, 2, 2}})));
    assertArrayEquals(ints(2, 1, 0), members(Group.union(back, all)));
    assertArrayEquals(ints(1, 2), members(Group.intersection(all, back)));
    assertArrayEquals(ints(0), members(Group.difference(all, back)));
    assertEquals(MPI.SIMILAR, Group.compare(all, Group.union(back, all)));
    assertEquals(MPI.UNEQUAL, Group.compare(all, back));
    try (Group none = Group.difference(back, all)) {
      assertEquals(MPI.IDENT, Group.compare(MPI.GROUP_EMPTY, none));
    }
    assertEquals(0, MPI.GROUP_EMPTY.getSize());
  }

  @MpiTest(ranks = 1)
  void attributesAreSnapshotsThatDuplicatesInherit() {
    int key = Comm.createKeyval();
    try (Comm comm = world().dup()) {
      assertNull(comm.getAttr(key));
      int[] value = {1};
      comm.setAttr(key, value);
      value[0] = 2;
      ((int[]) comm.getAttr(key))[0] = 3;
      try (Comm copy = comm.dup()) {
        comm.deleteAttr(key);
        assertNull(comm.getAttr(key));
        assertFails(MPI.ERR_ARG, () -> comm.setAttr(key, new Object()));
        Comm.freeKeyval(key);
        assertArrayEquals(ints(1), (int[]) copy.getAttr(key));
      }
      assertFails(MPI.ERR_KEYVAL, () -> comm.setAttr(key, 1));
      assertFails(MPI.ERR_KEYVAL, () -> Comm.freeKeyval(key));
      assertFails(MPI.ERR_KEYVAL, () -> comm.getAttr(MPI.KEYVAL_INVALID));
    }
  }

  @MpiTest(ranks = 1)
  void predefinedAttributesHaveTheirClasses() {
    assertTrue((Integer) world().getAttr(MPI.TAG_UB) >= 32767);
    assertTrue(Set.of(MPI.PROC_NULL, 0).contains((Integer) world().getAttr(MPI.HOST)));
    assertTrue(Set.of(MPI.ANY_SOURCE, 0).contains((Integer) world().getAttr(MPI.IO)));
    assertInstanceOf(Boolean.class, world().getAttr(MPI.WTIME_IS_GLOBAL));
    assertEquals(0, world().getAttr(MPI.APPNUM));
    assertTrue((Integer) world().getAttr(MPI.LASTUSEDCODE) >= MPI.ERR_LASTCODE);
    assertFails(MPI.ERR_KEYVAL, () -> world().setAttr(MPI.TAG_UB, 1));
  }

  @MpiTest(ranks = 1)
  void namesAreKeptUpToTheLimitAndNotInherited() {
    assertEquals("MPI_COMM_WORLD", world().getName());
    assertEquals("MPI_COMM_SELF", MPI.COMM_SELF.getName());
    try (Comm comm = world().dup()) {
      assertEquals("", comm.getName());
      comm.setName("n".repeat(100));
      assertEquals("n".repeat(MPI.MAX_OBJECT_NAME - 1), comm.getName());
    }
  }

  @MpiTest(ranks = 1)
  void anInfoKeepsItsKeysInOrder() {
    try (Info info = new Info()) {
      info.set("b", "1");
      info.set("a", "zwölf");
      info.set("b", "3");
      List<Info> copies = List.of(info.dup(), info.clone());
      info.delete("b");
      assertNull(info.get("b"));
      assertEquals(1, info.size());
      for (Info copy : copies) {
        assertEquals(
            List.of("b", "a", "3", "zwölf"),
            List.of(copy.getKey(0), copy.getKey(1), copy.get("b"), copy.get("a")));
      }
      assertFails(MPI.ERR_INFO_NOKEY, () -> info.delete("b"));
      assertFails(MPI.ERR_INFO_KEY, () -> info.getKey(1));
      assertFails(MPI.ERR_INFO_KEY, () -> info.set("k".repeat(MPI.MAX_INFO_KEY), "v"));
      assertFails(MPI.ERR_INFO_VALUE, () -> info.set("k", "v".repeat(MPI.MAX_INFO_VAL)));
      assertFails(MPI.ERR_INFO, MPI.INFO_NULL::size);
    }
    assertFalse(MPI.INFO_ENV.isNull());
    assertEquals(MPI.INFO_ENV.size(), MPI.INFO_ENV.dup().size());
  }

  @MpiTest
  void hintsReachTheLibraryAndComeBack() {
    assumeFalse(Suite.hasPml("ucx"), "over UCX, Open MPI keeps no hints of a communicator");
    try (Comm comm = world().dup();
        Info info = new Info()) {
      info.set("mpi_assert_no_any_source", "true");
      comm.setInfo(info);
      try (Info inUse = comm.getInfo()) {
        assertEquals("true", inUse.get("mpi_assert_no_any_source"));
        comm.setInfo(inUse);
      }
    }
  }

  @MpiTest(ranks = 1)
  void theHandlerComesBackAsANewObjectAndErrorsAreThrownByDefault() {
    try (Comm comm = world().dup()) {
      Errhandler original = comm.getErrhandler();
      assertNotEquals(MPI.ERRORS_RETURN, original);
      comm.setErrhandler(MPI.ERRORS_ARE_FATAL);
      comm.setErrhandler(original);
      assertFails(MPI.ERR_OTHER, () -> comm.callErrhandler(MPI.ERR_OTHER));
      assertFails(MPI.ERR_RANK, () -> comm.send(null, 0, INT, 1, 0));
    }
  }
}
