package mpi4j.safety;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;
import java.util.stream.IntStream;
import mpi4j.safety.Guarded.Element;
import mpi4j.safety.Guarded.Form;

/** A random buffer argument, sound or flawed, which knows what a call may do with it. */
final class Operand {
  private static final Object[] JUNK = {null, "text", 7, new int[2][2], new Integer[8]};

  final Guarded storage;
  final Shape shape;
  final int count;
  private final int offset;
  private final Object buffer;
  private final boolean usable;

  /** Draws storage that is about as long as the items need. */
  Operand(Random random, Shape shape, int count, int blocks, boolean receives) {
    this.shape = shape;
    this.count = count;
    int flaw = random.nextInt(40);
    offset = !Calls.HAS_OFFSETS ? 0 : flaw == 0 ? Fuzzer.wild(random) : random.nextInt(12);
    long needed = offset + ((long) count * blocks - 1) * shape.extent() + shape.highest() + 1;
    int slack = random.nextInt(8) == 0 ? -1 - random.nextInt(2) : random.nextInt(3);
    int length = needed < 0 || needed > 1 << 18 ? 9 : (int) Math.max(0, needed + slack);
    boolean mistyped = flaw == 1 && shape.element() != Element.BYTE;
    Element other = shape.element() == Element.INT ? Element.DOUBLE : Element.INT;
    Element element = mistyped ? other : shape.element();
    Form form = Form.values()[random.nextInt(Form.values().length)];
    storage =
        receives ? Guarded.target(form, element, length) : Guarded.source(form, element, length);
    Object argument =
        flaw == 2
            ? JUNK[random.nextInt(JUNK.length)]
            : flaw == 3 ? storage.readOnly() : storage.argument();
    buffer = offset == 0 ? argument : new At(argument, offset);
    usable = !mistyped && flaw != 2 && (flaw != 3 || form.isDirect() && !receives);
  }

  Side side() {
    return new Side(buffer, count, shape.type());
  }

  Object buffer() {
    return buffer;
  }

  /** Returns whether so many items from the one given lie in storage that suits them. */
  boolean holds(long first, long items) {
    if (items < 0 || offset < 0) {
      return false;
    }
    long start = offset + first * shape.extent();
    long last = start + (items - 1) * shape.extent() + shape.highest();
    return items == 0
        || shape.map().length == 0
        || usable && start + shape.lowest() >= storage.lowest() && last < storage.length;
  }

  boolean isSound() {
    return holds(0, count);
  }

  /** Returns the elements of items that the storage holds. */
  int[] indices(long first, long items) {
    return shape.map().length == 0
        ? new int[0]
        : shape.indices((int) (offset + first * shape.extent()), (int) items);
  }

  /** Fails if anything has been written but elements of these items, which may pass the end. */
  void assertWrittenOnly(long first, long items) {
    BitSet writable = new BitSet();
    long start = offset + first * shape.extent();
    if (usable && items > 0 && Math.abs(start) < 1 << 20) {
      long most = storage.length / Math.max(shape.extent(), 1) + 64;
      IntStream.of(indices(first, Math.min(items, most)))
          .filter(index -> index >= storage.lowest())
          .forEach(index -> writable.set(index + Guarded.GUARD));
    }
    storage.assertUntouchedExcept(index -> writable.get(index + Guarded.GUARD));
  }

  /** Fails unless the elements hold a multiple of the source's. Overlapping ones are undefined. */
  void assertHolds(int[] indices, Operand source, int[] sourceIndices, int factor) {
    BitSet distinct = new BitSet();
    IntStream.of(indices).forEach(index -> distinct.set(index + Guarded.GUARD));
    int defined = distinct.cardinality() == indices.length ? sourceIndices.length : 0;
    for (int i = 0; i < defined; i++) {
      int expected = factor * source.storage.original(sourceIndices[i]);
      if (storage.get(indices[i]) != expected) {
        throw new AssertionError(
            "index " + indices[i] + " has " + storage.get(indices[i]) + ", not " + expected);
      }
    }
  }

  @Override
  public String toString() {
    return "%d x %s at %d of %s%s"
        .formatted(
            count, Arrays.toString(shape.map()), offset, storage, usable ? "" : " (unusable)");
  }
}
