package mpi4j.safety;

import static mpi4j.safety.Calls.SELF;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.nio.Buffer;
import java.util.BitSet;
import java.util.Random;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpi.Win;
import mpi4j.safety.Guarded.Element;
import mpi4j.safety.Guarded.Form;

/**
 * The fuzzer's calls that only this API has: windows, non-blocking collectives and those between
 * groups.
 */
final class OwnCalls {
  private final Fuzzer fuzzer;
  private final Random random;
  private final Guarded exposed = Guarded.target(Form.DIRECT, Element.INT, 48);
  private final Win window =
      new Win((Buffer) exposed.argument(), exposed.length, 1, MPI.INFO_NULL, Calls.WORLD);

  private final Intercomm across = Calls.WORLD.createIntercomm(SELF, 0, Checks.peer(), 0);

  OwnCalls(Fuzzer fuzzer) {
    this.fuzzer = fuzzer;
    this.random = fuzzer.random;
  }

  void step(Intracomm comm, Shape shape) {
    if (shape.element() == Element.INT && random.nextBoolean()) {
      access(shape);
    } else if (random.nextInt(3) == 0) {
      acrossGroups(shape);
    } else if (random.nextBoolean()) {
      startBlocks(comm, shape);
    } else {
      collective(comm, shape);
    }
  }

  void close() {
    window.free();
    across.free();
  }

  /** Each rank accesses the other's window alike, and so knows what its own must hold. */
  private void access(Shape shape) {
    int kind = fuzzer.note(random.nextInt(3));
    Operand own = fuzzer.operand(shape, fuzzer.count(), 1, kind == 0);
    int at = fuzzer.note(random.nextInt(8) == 0 ? Fuzzer.wild(random) : random.nextInt(52));
    if (!(own.buffer() instanceof Buffer origin) || !origin.isDirect()) {
      return;
    }
    int count = own.count;
    int peer = Checks.peer();
    Datatype type = shape.type();
    window.fence(0);
    boolean done =
        fuzzer.attempt(
            () -> {
              switch (kind) {
                case 0 -> window.get(origin, count, type, peer, at, count, type);
                case 1 -> window.put(origin, count, type, peer, at, count, type);
                default -> window.accumulate(origin, count, type, peer, at, count, type, MPI.MIN);
              }
            });
    window.fence(0);
    BitSet written = new BitSet();
    if (count > 0 && shape.map().length > 0) {
      long last = at + (count - 1L) * shape.extent() + shape.highest();
      boolean inside = at >= 0 && (long) at + shape.lowest() >= 0 && last < exposed.length;
      assertEquals(inside && own.isSound() && own.storage.form == Form.DIRECT, done);
      IntStream.of(shape.indices(at, done && kind != 0 ? count : 0)).forEach(written::set);
    }
    exposed.assertUntouchedExcept(index -> index >= 0 && written.get(index));
    written.stream().forEach(index -> assertNotEquals(exposed.original(index), exposed.get(index)));
    exposed.reset();
    own.assertWrittenOnly(0, done && kind == 0 ? count : 0);
  }

  /**
   * Each rank is a group. A refusal on one rank would strand the other, so roots get sound data.
   */
  private void acrossGroups(Shape shape) {
    Operand from = fuzzer.operand(shape, fuzzer.count(), 1, false);
    Operand to = fuzzer.operand(shape, from.count, 1, true);
    boolean isSound = from.isSound() && to.isSound();
    int kind = fuzzer.note(random.nextInt(isSound ? 8 : 4));
    boolean blocks = fuzzer.note(random.nextBoolean());
    boolean isRoot = random.nextInt(2) == Calls.rank();
    if (from.buffer() == null) {
      // That asks for a reduction in place.
      return;
    }
    boolean done =
        fuzzer.attempt(() -> across(kind, blocks, from.side(), to.side(), isRoot ? MPI.ROOT : 0));
    assertEquals(isSound, done);
    boolean gets = done && (kind < 4 || isRoot == kind >= 6);
    if (gets) {
      to.assertHolds(to.indices(0, to.count), from, from.indices(0, from.count), 1);
    }
    from.storage.assertUntouched();
    to.assertWrittenOnly(0, gets ? to.count : 0);
  }

  private void across(int kind, boolean blocks, Side from, Side to, int root) {
    Object s = from.buffer();
    Object r = to.buffer();
    int n = from.count();
    Datatype t = from.type();
    if (blocks) {
      switch (kind) {
        case 0 -> across.allGather(s, n, t, r, n, t);
        case 1 -> across.allToAll(s, n, t, r, n, t);
        case 2 -> across.allReduce(s, r, n, t, MPI.SUM);
        case 3 -> across.reduceScatterBlock(s, r, n, t, MPI.MAX);
        case 4 -> across.bcast(root == MPI.ROOT ? s : r, n, t, root);
        case 5 -> across.scatter(s, n, t, r, n, t, root);
        case 6 -> across.gather(s, n, t, r, n, t, root);
        default -> across.reduce(s, r, n, t, MPI.MIN, root);
      }
      return;
    }
    Request request =
        switch (kind) {
          case 0 -> across.iAllGather(s, n, t, r, n, t);
          case 1 -> across.iAllToAll(s, n, t, r, n, t);
          case 2 -> across.iAllReduce(s, r, n, t, MPI.SUM);
          case 3 -> across.iReduceScatterBlock(s, r, n, t, MPI.MAX);
          case 4 -> across.iBcast(root == MPI.ROOT ? s : r, n, t, root);
          case 5 -> across.iScatter(s, n, t, r, n, t, root);
          case 6 -> across.iGather(s, n, t, r, n, t, root);
          default -> across.iReduce(s, r, n, t, MPI.MIN, root);
        };
    request.waitFor();
  }

  /** A non-blocking collective with a block for each rank, under way together with a barrier. */
  private void startBlocks(Intracomm comm, Shape shape) {
    int kind = fuzzer.note(random.nextInt(4));
    int size = comm.getSize();
    int sentBlocks = kind < 2 ? 1 : size;
    Operand from = fuzzer.operand(shape, fuzzer.count(), sentBlocks, false);
    Operand to = fuzzer.operand(shape, from.count, size, true);
    int n = from.count;
    if (kind % 2 == 1 && Math.abs((long) n) > 1 << 20) {
      // Its displacements would overflow.
      return;
    }
    Object s = from.buffer();
    Object r = to.buffer();
    Datatype t = shape.type();
    int[] counts = IntStream.range(0, size).map(rank -> n).toArray();
    int[] starts = IntStream.range(0, size).map(rank -> rank * n).toArray();
    Request barrier = comm.iBarrier();
    boolean done =
        fuzzer.attempt(
            () ->
                (switch (kind) {
                      case 0 -> comm.iAllGather(s, n, t, r, n, t);
                      case 1 -> comm.iAllGatherv(s, n, t, r, counts, starts, t);
                      case 2 -> comm.iAllToAll(s, n, t, r, n, t);
                      default -> comm.iAllToAllv(s, counts, starts, t, r, counts, starts, t);
                    })
                    .waitFor());
    barrier.waitFor();
    assertEquals(from.holds(0, (long) n * sentBlocks) && to.holds(0, (long) n * size), done);
    for (int rank = 0; done && rank < size; rank++) {
      int[] sent = from.indices(kind < 2 ? 0 : (long) n * comm.getRank(), n);
      to.assertHolds(to.indices((long) rank * n, n), from, sent, 1);
    }
    from.storage.assertUntouched();
    to.assertWrittenOnly(0, done ? (long) n * size : 0);
  }

  private void collective(Intracomm comm, Shape shape) {
    Operand from = fuzzer.operand(shape, fuzzer.count(), 1, false);
    Operand to = fuzzer.operand(shape, from.count, 1, true);
    Object source = from.buffer();
    Object target = to.buffer();
    if (source == null) {
      // That asks for a reduction in place.
      return;
    }
    int count = from.count;
    Datatype type = shape.type();
    int[] counts = {count};
    int[] starts = {0};
    Datatype[] types = {type};
    int kind = fuzzer.note(random.nextInt(5));
    boolean done =
        fuzzer.attempt(
            () -> {
              switch (kind) {
                case 0 -> comm.iAllReduce(source, target, count, type, MPI.MAX).waitFor();
                case 1 -> comm.iScan(source, target, count, type, MPI.MIN).waitFor();
                case 2 -> SELF.iGather(source, count, type, target, count, type, 0).waitFor();
                case 3 -> SELF.reduceScatterBlock(source, target, count, type, MPI.SUM);
                default ->
                    SELF.allToAllw(source, counts, starts, types, target, counts, starts, types);
              }
            });
    assertEquals(from.isSound() && to.isSound(), done);
    if (done) {
      to.assertHolds(to.indices(0, count), from, from.indices(0, count), 1);
    }
    from.storage.assertUntouched();
    to.assertWrittenOnly(0, done ? count : 0);
  }
}
