package mpi4j.safety;

import static mpi4j.safety.Calls.SELF;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.nio.Buffer;
import java.util.BitSet;
import java.util.Random;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Win;
import mpi4j.safety.Guarded.Element;
import mpi4j.safety.Guarded.Form;

/** The fuzzer's calls that only this API has: windows, and more collectives. */
final class OwnCalls {
  private final Fuzzer fuzzer;
  private final Random random;
  private final Guarded exposed = Guarded.target(Form.DIRECT, Element.INT, 48);
  private final Win window =
      new Win((Buffer) exposed.argument(), exposed.length, 1, MPI.INFO_NULL, Calls.WORLD);

  OwnCalls(Fuzzer fuzzer) {
    this.fuzzer = fuzzer;
    this.random = fuzzer.random;
  }

  void step(Intracomm comm, Shape shape) {
    if (shape.element() == Element.INT && random.nextBoolean()) {
      access(shape);
    } else {
      collective(comm, shape);
    }
  }

  void close() {
    window.free();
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
      assertEquals(inside && own.isSound(), done);
      IntStream.of(shape.indices(at, done && kind != 0 ? count : 0)).forEach(written::set);
    }
    exposed.assertUntouchedExcept(written::get);
    written.stream().forEach(index -> assertNotEquals(exposed.original(index), exposed.get(index)));
    exposed.reset();
    own.assertWrittenOnly(0, done && kind == 0 ? count : 0);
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
