package mpi4j.mpijava;

import static mpi4j.mpijava.World.*;
import static org.junit.jupiter.api.Assertions.*;

import java.util.List;
import mpi.Comm;
import mpi.Group;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpi.Status;
import mpi4j.junit.MpiTest;

/** Making, comparing and freeing communicators, and what is cached on them. */
class CommunicatorsTest {
  /** Returns the world ranks of a communicator's members, by communication. */
  private static int[] members(Intracomm comm) {
    int[] members = new int[comm.Size()];
    comm.Allgather(new int[] {rank()}, 0, 1, MPI.INT, members, 0, 1, MPI.INT);
    assertEquals(rank(), members[comm.Rank()]);
    return members;
  }

  @MpiTest(ranks = 4)
  void splitOrdersByKeyAndThenByRank() {
    Intracomm reversed = WORLD.Split(rank() % 2, -rank());
    assertArrayEquals(new int[] {rank() % 2 + 2, rank() % 2}, members(reversed));
    int partner = 1 - reversed.Rank();
    Status status =
        reversed.Sendrecv_replace(new int[1], 0, 1, MPI.INT, partner, 0, MPI.ANY_SOURCE, 0);
    assertEquals(partner, status.source);

    Intracomm tied = WORLD.Split(rank() == 1 ? MPI.UNDEFINED : 7, 0);
    if (rank() == 1) {
      assertNull(tied);
    } else {
      assertArrayEquals(new int[] {0, 2, 3}, members(tied));
    }
  }

  @MpiTest(ranks = 3)
  void createUnderBothItsNamesGivesNullToOutsiders() {
    Group group = WORLD.Group().Incl(new int[] {2, 0});
    for (Intracomm comm : new Intracomm[] {WORLD.Create(group), WORLD.Creat(group)}) {
      if (rank() == 1) {
        assertNull(comm);
      } else {
        assertArrayEquals(new int[] {2, 0}, members(comm));
      }
    }
    assertNull(WORLD.Create(MPI.GROUP_EMPTY));
  }

  @MpiTest(ranks = {1, 2})
  void aCloneHasTheSameRanksAndMessagesOfItsOwn() {
    Intracomm clone = (Intracomm) WORLD.clone();
    WORLD.Bsend(new String[] {"world"}, 0, 1, MPI.OBJECT, next(), 0);
    clone.Bsend(new String[] {"clone"}, 0, 1, MPI.OBJECT, next(), 0);
    String[] got = new String[2];
    Request receive = clone.Irecv(got, 0, 1, MPI.OBJECT, MPI.ANY_SOURCE, MPI.ANY_TAG);
    assertFalse(clone.Is_null());
    clone.Free();
    receive.Wait();
    WORLD.Recv(got, 1, 1, MPI.OBJECT, MPI.ANY_SOURCE, MPI.ANY_TAG);
    assertArrayEquals(new String[] {"clone", "world"}, got);
    assertTrue(clone.Is_null() && MPI.COMM_NULL.Is_null());
    assertRefused("Rank: ", clone::Rank);
  }

  @MpiTest(ranks = 2)
  void comparisonsUseTheNumbersThatMpjClassFilesEmbed() {
    assertEquals(List.of(0, 3, 1, 2), List.of(MPI.IDENT, MPI.CONGRUENT, MPI.SIMILAR, MPI.UNEQUAL));
    assertEquals(MPI.IDENT, Comm.Compare(WORLD, WORLD));
    assertEquals(MPI.CONGRUENT, Comm.Compare(WORLD, (Comm) WORLD.clone()));
    assertEquals(MPI.SIMILAR, Comm.Compare(WORLD, WORLD.Split(0, -rank())));
    assertEquals(MPI.UNEQUAL, Intracomm.Compare(WORLD, MPI.COMM_SELF));
  }

  @MpiTest(ranks = 2)
  void commSelfIsAnIntracommOfOneRank() {
    assertArrayEquals(new int[] {rank()}, members((Intracomm) MPI.COMM_SELF));
    assertArrayEquals(new int[] {rank()}, members((Intracomm) MPI.COMM_SELF.clone()));
    assertFalse(MPI.COMM_SELF.Test_inter());
  }

  @MpiTest(ranks = {2, 3, 4})
  void anIntercommJoinsTwoGroupsThroughTheirPeer() {
    int side = rank() % 2;
    int[] evens = ints((size() + 1) / 2, i -> 2 * i);
    int[] odds = ints(size() / 2, i -> 2 * i + 1);
    int[] remote = side == 0 ? odds : evens;
    Intercomm first = WORLD.Create_intercomm(WORLD.Split(side, 0), 0, 1 - side, 5);
    Intercomm inter = (Intercomm) first.clone();
    first.Free();
    assertTrue(inter.Test_inter());
    assertEquals(
        List.of(rank() / 2, size() - remote.length, remote.length),
        List.of(inter.Rank(), inter.Size(), inter.Remote_size()));
    assertArrayEquals(
        remote,
        Group.Translate_ranks(inter.Remote_group(), ints(remote.length, i -> i), WORLD.Group()));

    for (Base base : List.of(Base.INT, Base.OBJECT)) {
      for (int peer = 0; peer < remote.length; peer++) {
        inter.Send(base.samples(rank(), 2), 0, 2, base.type, peer, base.ordinal());
      }
      for (int i = 0; i < remote.length; i++) {
        Object array = base.guards(2);
        int source = inter.Recv(array, 0, 2, base.type, MPI.ANY_SOURCE, base.ordinal()).source;
        assertSameData(base.samples(remote[source], 2), array, base.name());
      }
    }
    assertArrayEquals(
        ints(size(), i -> i < odds.length ? odds[i] : evens[i - odds.length]),
        members(inter.Merge(side == 0)));
  }

  @MpiTest(ranks = 2)
  void thePredefinedAttributesAreIntsThatCanBeSetAndUnset() {
    int largest = WORLD.Attr_get(MPI.TAG_UB);
    assertTrue(largest >= 32_767);
    assertEquals(
        largest,
        WORLD.Sendrecv_replace(null, 0, 0, MPI.INT, next(), largest, previous(), MPI.ANY_TAG).tag);
    assertEquals(MPI.PROC_NULL, WORLD.Attr_get(MPI.HOST));
    assertEquals(MPI.ANY_SOURCE, WORLD.Attr_get(MPI.IO));

    Comm comm = (Comm) WORLD.clone();
    comm.Attr_put(MPI.HOST, 12_345);
    assertEquals(12_345, comm.Attr_get(MPI.HOST));
    assertEquals(MPI.PROC_NULL, WORLD.Attr_get(MPI.HOST));
    comm.Attr_delete(MPI.HOST);
    assertEquals(0, comm.Attr_get(MPI.HOST));
    assertRefused("TAG_UB, HOST or IO", () -> comm.Attr_get(3));
  }

  @MpiTest(ranks = 1)
  void everySpellingSetsTheErrorHandlerWhichNewCommunicatorsInherit() {
    assertSame(MPI.ERRORS_RETURN, MPI.Errorhandler_get());
    MPI.Errorhandler_set(MPI.ERRORS_ARE_FATAL);
    assertSame(MPI.ERRORS_ARE_FATAL, WORLD.Errorhandler_get());
    Comm child = WORLD.Split(0, 0);
    WORLD.Errorhandler_set(MPI.ERRORS_RETURN);
    assertSame(MPI.ERRORS_RETURN, MPI.Errorhandler_get());
    assertSame(MPI.ERRORS_ARE_FATAL, child.Errorhandler_get());
    child.Errhandler_set(MPI.ERRORS_RETURN);
    assertRefused("dest", () -> child.Send(new int[1], 0, 1, MPI.INT, 1, 0));
  }

  @MpiTest(ranks = 3)
  void noRankLeavesABarrierBeforeTheLastHasEntered() throws InterruptedException {
    Thread.sleep(rank() == 1 ? 50 : 0);
    // The ranks share a host, and so its clock.
    long[] entered = {System.nanoTime()};
    WORLD.Barrier();
    long left = System.nanoTime();
    WORLD.Bcast(entered, 0, 1, MPI.LONG, 1);
    assertTrue(left >= entered[0]);
  }
}
