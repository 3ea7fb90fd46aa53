package mpi4j.safety;

import static mpi4j.safety.Calls.SELF;
import static mpi4j.safety.Calls.WORLD;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.management.JMException;
import javax.management.ObjectName;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi4j.internal.Constants;
import mpi4j.internal.Environment;
import mpi4j.support.Library;

/**
 * Makes random calls, valid and not, and checks each against an account of its own: a flawed one
 * throws, a sound one delivers, and none writes anywhere else. Both ranks draw the same numbers, so
 * they make and are refused the same calls.
 */
final class Fuzzer {
  private static final int[] EXTREMES = {
    -1, -7, Integer.MIN_VALUE, Integer.MAX_VALUE, 1 << 29, 1 << 30, (1 << 30) + 1
  };
  private static final int DATA = 1;
  private static final int END = 2;
  private static final Pattern OPTIMIZED_CALL =
      Pattern.compile("^\\d+ 4 \\d+ mpi4j\\.internal\\.Call\\.");

  final Random random;
  private final ByteBuffer drain = ByteBuffer.allocateDirect(1 << 24);
  private final List<Object> notes = new ArrayList<>();
  private final int slotBytes = (int) Constants.get("frame.SLOT_BYTES");
  private final boolean favoursLarge;
  private long calls;
  private long refusals;

  private Fuzzer(long seed, boolean favoursLarge) {
    random = new Random(seed);
    this.favoursLarge = favoursLarge;
  }

  /**
   * Takes the seed, the number of calls with random arguments that each rank makes, and "pinned" if
   * many of them are to have large arrays, which the run must then pin from optimized code.
   */
  public static void main(String[] args) throws JMException {
    Calls.init();
    boolean pins = args.length > 2 && args[2].equals("pinned");
    Fuzzer fuzzer = new Fuzzer(Long.parseLong(args[0]), pins);
    OwnCalls own = new OwnCalls(fuzzer);
    for (long step = 0; fuzzer.calls < Long.parseLong(args[1]); step++) {
      try {
        fuzzer.step(own);
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("seed " + args[0] + ", step " + step + ": " + fuzzer.notes, e);
      }
    }
    own.close();
    Checks.assertJobGoesOn();
    if (pins) {
      fuzzer.assertPinnedFromOptimizedCode();
    }
    System.out.println(fuzzer.calls + " calls, " + fuzzer.refusals + " refused");
    Calls.finish();
  }

  /** Returns a number that is often extreme. */
  static int wild(Random random) {
    return random.nextBoolean() ? EXTREMES[random.nextInt(EXTREMES.length)] : random.nextInt(5);
  }

  /** Keeps a fact of this step, for the message of a failure. */
  <T> T note(T fact) {
    notes.add(fact);
    return fact;
  }

  /** Makes a call, which may throw nothing but MPIException, and returns whether it succeeded. */
  boolean attempt(Runnable call) {
    calls++;
    try {
      call.run();
      return true;
    } catch (MPIException e) {
      refusals++;
      assertFalse(note(e.getMessage()).contains("a fault in mpi4j"));
      return false;
    }
  }

  /** Returns a count: mostly small, at times large enough to be pinned, at times absurd. */
  int count() {
    if (favoursLarge && random.nextBoolean()) {
      return countAroundSlot();
    }
    int kind = random.nextInt(1000);
    return kind < 60 ? wild(random) : random.nextInt(kind < 990 ? 6 : kind < 999 ? 500 : 5000);
  }

  Operand operand(Shape shape, int count, int blocks, boolean receives) {
    return note(new Operand(random, shape, count, blocks, receives));
  }

  /** Returns a count that fills the slot with some type of element, or is a little off, or more. */
  private int countAroundSlot() {
    Guarded.Element[] elements = Guarded.Element.values();
    int fitting = slotBytes / elements[random.nextInt(elements.length)].bytes();
    return fitting + (random.nextBoolean() ? random.nextInt(3) - 1 : random.nextInt(fitting));
  }

  private void assertPinnedFromOptimizedCode() throws JMException {
    long[] transfers = Environment.largeTransfers();
    String tally = transfers[0] + " pinned, " + transfers[1] + " copied";
    System.out.println(tally);
    if (Library.isOneOf(Library.INTEL)) {
      // There a collective's derived types go through a copy.
      assertTrue(transfers[0] > calls / 40, tally);
    } else {
      assertTrue(transfers[0] > calls / 20 && transfers[0] > transfers[1], tally);
    }

    // Each line has a number, the tier, the state and the method. C2 is tier 4.
    ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
    Object compiled =
        ManagementFactory.getPlatformMBeanServer().invoke(commands, "compilerCodelist", null, null);
    assertTrue(
        compiled.toString().lines().anyMatch(OPTIMIZED_CALL.asPredicate()),
        "C2 has compiled no method of Call");
  }

  private void step(OwnCalls own) {
    notes.clear();
    Shape shape = Shape.random(random);
    Intracomm comm = random.nextBoolean() ? WORLD : SELF;
    note(comm == WORLD ? "world" : "self");
    switch (note(random.nextInt(12))) {
      case 0, 1, 2 -> message(comm, shape);
      case 3, 4 -> collective(comm, shape);
      case 5 -> unevenCollective(comm, shape);
      case 6, 7 -> reduction(comm, shape);
      case 8 -> packing(shape);
      case 9 -> new Constructors(this).step();
      default -> own.step(comm, shape);
    }
    shape.free();
  }

  private void message(Intracomm comm, Shape shape) {
    int peer = comm == WORLD ? Checks.peer() : 0;
    Operand from = operand(shape, count(), 1, false);
    Operand to = operand(shape, random.nextBoolean() ? from.count : count(), 1, true);
    boolean addressed = random.nextInt(20) > 0;
    int rank = addressed || random.nextBoolean() ? peer : random.nextBoolean() ? 2 : -7;
    int tag = addressed || rank != peer ? DATA : -7;
    boolean received;
    if (random.nextInt(3) == 0) {
      received = attempt(() -> Calls.sendrecv(comm, from.side(), to.side(), rank, tag));
    } else {
      Request[] send = new Request[1];
      boolean sent =
          attempt(
              () ->
                  send[0] = Calls.isend(comm, from.buffer(), from.count, shape.type(), rank, tag));
      assertEquals(addressed && from.isSound(), sent, "whether the send was accepted");
      Runnable blocking = () -> Calls.recv(comm, to.buffer(), to.count, shape.type(), peer, DATA);
      Runnable posted =
          () -> Calls.await(Calls.irecv(comm, to.buffer(), to.count, shape.type(), peer, DATA));
      received = sent && attempt(random.nextBoolean() ? blocking : posted);
      discardUnreceived(comm, peer, sent && !received);
      if (sent) {
        Calls.await(send[0]);
      }
    }
    boolean fits = from.count <= to.count || shape.map().length == 0;
    if (received) {
      assertTrue(addressed && from.isSound() && fits, "a flawed message was accepted");
      to.assertHolds(to.indices(0, from.count), from, from.indices(0, from.count), 1);
    } else {
      assertFalse(addressed && from.isSound() && to.isSound() && fits, "a sound message failed");
    }
    from.storage.assertUntouched();
    to.assertWrittenOnly(0, received ? from.count : to.count);
  }

  private void discardUnreceived(Intracomm comm, int peer, boolean mayBeLeft) {
    Calls.send(comm, null, 0, MPI.BYTE, peer, END);
    if (Calls.probeTag(comm, peer) == DATA) {
      assertTrue(mayBeLeft, "a refused send left a message");
      Calls.recv(comm, drain, drain.capacity(), MPI.BYTE, peer, DATA);
    }
    Calls.recv(comm, null, 0, MPI.BYTE, peer, END);
  }

  /** Where ranks have different parts, only one takes part, since a refusal would strand others. */
  private void collective(Intracomm any, Shape shape) {
    int kind = note(random.nextInt(4));
    Intracomm comm = kind < 2 ? any : SELF;
    int size = Calls.size(comm);
    int root = kind < 2 || random.nextInt(10) > 0 ? 0 : 1;
    int sentBlocks = kind == 1 ? size : 1;
    Operand from = operand(shape, count(), sentBlocks, false);
    Operand to = operand(shape, from.count, size, true);
    boolean done =
        attempt(
            () -> {
              switch (kind) {
                case 0 -> Calls.allgather(comm, from.side(), to.side());
                case 1 -> Calls.alltoall(comm, from.side(), to.side());
                case 2 -> Calls.gather(comm, from.side(), to.side(), root);
                default -> Calls.scatter(comm, from.side(), to.side(), root);
              }
            });
    long count = from.count;
    assertEquals(root == 0 && from.holds(0, count * sentBlocks) && to.holds(0, count * size), done);
    for (int rank = 0; done && rank < size; rank++) {
      int[] sent = from.indices(sentBlocks == 1 ? 0 : count * Calls.rank(), count);
      to.assertHolds(to.indices(rank * count, count), from, sent, 1);
    }
    from.storage.assertUntouched();
    to.assertWrittenOnly(0, done ? count * size : 0);
  }

  private void unevenCollective(Intracomm any, Shape shape) {
    int kind = note(random.nextInt(4));
    Intracomm comm = kind == 0 ? any : SELF;
    int size = Calls.size(comm);
    Operand from = operand(shape, count(), 1, false);
    int first = note(random.nextInt(8) == 0 ? wild(random) : random.nextInt(2));
    Operand to = operand(shape, from.count, size + 1, true);
    int entries = random.nextInt(20) == 0 ? size - 1 : size + random.nextInt(2);
    int[] counts = IntStream.range(0, entries).map(rank -> from.count).toArray();
    int[] starts = IntStream.range(0, size).map(rank -> first + rank * from.count).toArray();
    Blocks all = new Blocks(to.buffer(), counts, starts, shape.type());
    Blocks one = new Blocks(from.buffer(), counts, new int[1], shape.type());
    boolean done =
        attempt(
            () -> {
              switch (kind) {
                case 0 -> Calls.allgatherv(comm, from.side(), all);
                case 1 -> Calls.gatherv(comm, from.side(), all, 0);
                case 2 -> Calls.alltoallv(comm, one, all);
                default -> Calls.scatterv(comm, one, to.side(), 0);
              }
            });
    int at = kind == 3 ? 0 : first;
    long items = (long) from.count * size;
    assertEquals(entries >= size && from.isSound() && to.holds(at, items), done);
    for (int rank = 0; done && rank < size; rank++) {
      int[] block = to.indices(at + (long) rank * from.count, from.count);
      to.assertHolds(block, from, from.indices(0, from.count), 1);
    }
    from.storage.assertUntouched();
    to.assertWrittenOnly(at, done ? items : 0);
  }

  private void reduction(Intracomm any, Shape shape) {
    int kind = note(random.nextInt(4));
    Intracomm comm = kind < 2 ? any : SELF;
    Operand from = operand(shape, count(), 1, false);
    Operand to = operand(shape, from.count, 1, true);
    if (At.storage(from.buffer()) == null) {
      // In one API that asks for a reduction in place.
      return;
    }
    int[] counts = {from.count};
    boolean done =
        attempt(
            () -> {
              switch (kind) {
                case 0 -> Calls.allreduce(comm, from.buffer(), to.side(), MPI.SUM);
                case 1 -> Calls.scan(comm, from.buffer(), to.side(), MPI.SUM);
                case 2 -> Calls.reduce(comm, from.buffer(), to.side(), MPI.MAX, 0);
                default ->
                    Calls.reduceScatter(
                        comm, from.buffer(), to.buffer(), counts, shape.type(), MPI.MIN);
              }
            });
    assertEquals(from.isSound() && to.isSound(), done);
    if (done) {
      int factor = comm == SELF ? 1 : kind == 1 ? Calls.rank() + 1 : 2;
      to.assertHolds(to.indices(0, to.count), from, from.indices(0, from.count), factor);
    }
    from.storage.assertUntouched();
    to.assertWrittenOnly(0, done ? to.count : 0);
  }

  private void packing(Shape shape) {
    Operand from = operand(shape, count(), 1, false);
    Operand to = operand(shape, from.count, 1, true);
    int length = random.nextInt(favoursLarge && from.count > 100 ? 8 * slotBytes : 200);
    Guarded packed = Guarded.target(Guarded.Form.ARRAY, Guarded.Element.BYTE, length);
    byte[] bytes = (byte[]) packed.argument();
    int position = note(random.nextInt(4) == 0 ? wild(random) : 0);
    long end = position + (long) from.count * shape.map().length * shape.element().bytes();
    boolean room = position >= 0 && end <= bytes.length;
    boolean wrote = attempt(() -> assertEquals(end, Calls.pack(from.side(), bytes, position)));
    assertEquals(room && from.isSound(), wrote);
    packed.assertUntouchedExcept(index -> wrote && index >= position && index < end);
    boolean read = attempt(() -> assertEquals(end, Calls.unpack(bytes, position, to.side())));
    assertEquals(room && to.isSound(), read);
    if (wrote && read) {
      to.assertHolds(to.indices(0, to.count), from, from.indices(0, from.count), 1);
    }
    to.assertWrittenOnly(0, read ? to.count : 0);
  }
}
