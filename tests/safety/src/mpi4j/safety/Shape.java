package mpi4j.safety;

import java.util.Random;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi4j.safety.Guarded.Element;

/**
 * A datatype, and the fuzzer's own account of it.
 *
 * @param map the index of each element of an item, in message order
 */
record Shape(Element element, Datatype type, int[] map) {
  /** Returns a type nested up to twice, whose blocks may be empty, overlap or run backwards. */
  static Shape random(Random random) {
    Element element = Element.values()[random.nextInt(Element.values().length)];
    Shape shape = new Shape(element, element.type(), new int[] {0});
    for (int depth = random.nextInt(4) - 1; depth > 0; depth--) {
      Shape old = shape;
      shape = old.derive(random);
      old.free();
    }
    return shape;
  }

  private Shape derive(Random random) {
    int blocks = random.nextInt(20) == 0 ? 0 : 1 + random.nextInt(3);
    int length = 1 + random.nextInt(2);
    int stride = random.nextInt(8) - 1;
    int[] lengths = IntStream.range(0, blocks).map(block -> length).toArray();
    int[] starts = IntStream.range(0, blocks).map(block -> block * stride).toArray();
    Datatype derived;
    if (random.nextBoolean()) {
      derived = Calls.vector(blocks, length, stride, type);
    } else {
      lengths = random.ints(blocks, 0, 3).toArray();
      starts = random.ints(blocks, -1, 9).toArray();
      derived = Calls.indexed(lengths, starts, type);
    }
    IntStream.Builder all = IntStream.builder();
    for (int block = 0; block < blocks; block++) {
      IntStream.of(indices(starts[block] * extent(), lengths[block])).forEach(all);
    }
    return new Shape(element, derived, all.build().toArray());
  }

  int extent() {
    return map.length == 0 ? 0 : highest() - lowest() + 1;
  }

  int lowest() {
    return IntStream.of(map).min().orElse(0);
  }

  int highest() {
    return IntStream.of(map).max().orElse(-1);
  }

  /** Returns the index of each element of so many items. */
  int[] indices(int start, int count) {
    int[] indices = new int[count * map.length];
    int extent = extent();
    for (int i = 0; i < indices.length; i++) {
      indices[i] = start + i / map.length * extent + map[i % map.length];
    }
    return indices;
  }

  void free() {
    if (type != element.type()) {
      type.free();
    }
  }
}
