package mpi4j.safety;

import static mpi4j.safety.Calls.WORLD;
import static mpi4j.safety.Checks.peer;
import static mpi4j.safety.Checks.refused;
import static mpi4j.safety.Side.ints;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;
import mpi4j.internal.Constants;
import mpi4j.internal.Environment;
import mpi4j.safety.Guarded.Element;
import mpi4j.safety.Guarded.Form;
import mpi4j.support.Library;

/**
 * Messages that are too long for their receives, on two ranks, in each protocol's range of sizes.
 */
final class Truncations {
  /** The ints that are sent, and those that there is room for. */
  private record Sizes(int sent, int room) {}

  private static final List<Sizes> SIZES =
      List.of(
          new Sizes(1, 0),
          new Sizes(3, 2),
          new Sizes(900, 500),
          new Sizes(5_000, 2),
          new Sizes(40_001, 40_000),
          new Sizes(300_000, 2),
          new Sizes(300_000, 20_000));

  /** Room behind the count, so that an overrun of an array is seen and does not just crash. */
  private static final int SLACK = 2_000;

  private static final boolean IS_INTEL = Library.isOneOf(Library.INTEL);

  static final String HAS_REDUCED = "reductions too";

  private Truncations() {}

  /** Runs all on a lone thread, where MPI writes to the Java heap itself. */
  public static void main(String[] args) {
    Calls.init();
    ofMessages();
    inCollectives();
    // A library may drop a truncated message unsent, so one that fits shows that data travel.
    int[] sent = IntStream.range(0, 1_500_000).toArray();
    int[] got = new int[sent.length];
    Calls.sendrecv(WORLD, ints(sent, sent.length), ints(got, got.length), peer(), 0);
    assertArrayEquals(sent, got);
    assertTrue(Environment.largeTransfers()[0] > 0, "arrays were pinned");
    System.out.println("intact on " + Environment.processorName());
    if (!cannotGoOn()) {
      System.out.println(HAS_REDUCED);
    }
    Calls.finish();
  }

  static void ofMessages() {
    for (Sizes sizes : SIZES) {
      Object source = Guarded.source(Form.DIRECT, Element.INT, sizes.sent).argument();
      for (Form form : Form.values()) {
        Guarded target = Guarded.target(form, Element.INT, sizes.room + SLACK);
        for (int from : new int[] {peer(), Calls.rank()}) {
          truncate(ints(source, sizes.sent), ints(target.argument(), sizes.room), from);
        }
        target.assertUntouchedExcept(index -> index < sizes.room);

        Guarded strided = Guarded.target(form, Element.INT, 2 * sizes.room + SLACK);
        Datatype everyOther = Calls.vector(sizes.room, 1, 2, MPI.INT);
        truncate(ints(source, sizes.sent), new Side(strided.argument(), 1, everyOther), peer());
        strided.assertUntouchedExcept(index -> index < 2 * sizes.room && index % 2 == 0);
      }
      Guarded shorter = Guarded.target(Form.ARRAY, Element.INT, sizes.room);
      truncate(ints(source, sizes.sent), ints(shorter.argument(), sizes.sent), peer());
      shorter.assertUntouchedExcept(index -> true);
    }
    Checks.assertJobGoesOn();
  }

  /** Messages to the rank itself, up to and just past the sizes that are copied through a slot. */
  static void byOneItemOrByteToSelf() {
    int slotBytes = (int) Constants.get("frame.SLOT_BYTES");
    for (Element element : Element.values()) {
      int fitting = slotBytes / element.bytes();
      for (int room : new int[] {0, 1, 2, 7, 8, 64, fitting - 1, fitting, fitting + 1}) {
        int bytes = room * element.bytes() + 1;
        for (Form form : Form.values()) {
          Object items = Guarded.source(form, element, room + 1).argument();
          Object raw = Guarded.source(form, Element.BYTE, bytes).argument();
          for (int slack : new int[] {0, 2}) {
            Guarded target = Guarded.target(form, element, room + slack);
            Side to = new Side(target.argument(), room, element.type());
            truncate(new Side(items, room + 1, element.type()), to, Calls.rank());
            truncate(new Side(raw, bytes, MPI.BYTE), to, Calls.rank());
            target.assertUntouchedExcept(index -> index < room);
          }
        }
      }
    }
    Checks.assertJobGoesOn();
  }

  private static void truncate(Side from, Side to, int peer) {
    Request early = Calls.isend(WORLD, from.buffer(), from.count(), from.type(), peer, 1);
    refused("truncated", () -> Calls.recv(WORLD, to.buffer(), to.count(), to.type(), peer, 1));
    Calls.await(early);

    Request posted = Calls.irecv(WORLD, to.buffer(), to.count(), to.type(), peer, 2);
    Calls.barrier(WORLD);
    Calls.send(WORLD, from.buffer(), from.count(), from.type(), peer, 2);
    refused("truncated", () -> Calls.await(posted));

    Prequest persistent = Calls.recvInit(WORLD, to.buffer(), to.count(), to.type(), peer, 3);
    Calls.start(persistent);
    Calls.barrier(WORLD);
    Request send = Calls.isend(WORLD, from.buffer(), from.count(), from.type(), peer, 3);
    refused("truncated", () -> Calls.awaitAll(send, persistent));
    Calls.free(persistent);

    // Intel MPI can miss a long message that arrives at the very moment when its receive is posted.
    if (!IS_INTEL || peer == Calls.rank() || from.count() < 5_000) {
      refused("truncated", () -> Calls.sendrecv(WORLD, from, to, peer, 4));
    }
  }

  /** Rank 1 sends more than rank 0 expects, in sizes for which libraries keep to one algorithm. */
  static void inCollectives() {
    for (Sizes sizes : List.of(new Sizes(3, 2), new Sizes(900, 800), new Sizes(300_000, 200_000))) {
      int own = Calls.rank() == 0 ? sizes.room : sizes.sent;
      Object source = Guarded.source(Form.DIRECT, Element.INT, 2 * sizes.sent).argument();
      int[] counts = {sizes.room, own};
      int[] starts = {0, sizes.room};
      for (Form form : Form.values()) {
        disagree(form, own, (comm, to) -> Calls.scatter(comm, ints(source, own), ints(to, own), 1));
        disagree(
            form, 2 * own, (comm, to) -> Calls.gather(comm, ints(source, own), ints(to, own), 0));
        disagree(
            form,
            2 * own,
            (comm, to) ->
                Calls.gatherv(comm, ints(source, own), new Blocks(to, counts, starts, MPI.INT), 0));
        if (cannotGoOn()) {
          continue;
        }
        disagree(form, own, (comm, to) -> Calls.bcast(comm, ints(to, own), 1));
        disagree(form, own, (comm, to) -> Calls.reduce(comm, source, ints(to, own), MPI.SUM, 0));
        disagree(
            form, 2 * own, (comm, to) -> Calls.alltoall(comm, ints(source, own), ints(to, own)));
      }
    }
    Checks.assertJobGoesOn();
  }

  /**
   * MPICH 5 and MVAPICH leave the root of a truncated broadcast waiting, and abort on a truncated
   * reduction or all-to-all, in C too. {@link TruncationTest} checks that such a job ends.
   */
  private static boolean cannotGoOn() {
    return Library.isOneOf(Library.MPICH_5, Library.MVAPICH);
  }

  private static void disagree(Form form, int room, BiConsumer<Intracomm, Object> collective) {
    Intracomm comm = Calls.split(WORLD, 0);
    Guarded target = Guarded.target(form, Element.INT, room + SLACK);
    if (Calls.rank() == 0) {
      assertThrows(MPIException.class, () -> collective.accept(comm, target.argument()));
    } else {
      try {
        collective.accept(comm, target.argument());
      } catch (MPIException told) {
        // MPICH tells the rank that gets too little, too.
        assertTrue(told.getMessage().contains("counts"), told::getMessage);
      }
    }
    Calls.barrier(WORLD);
    target.assertUntouchedExcept(index -> index < room);
  }
}
