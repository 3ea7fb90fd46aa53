package mpi4j.mpijava;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPI;

/**
 * A datatype with its model: the flat list of entries by which MPI-1 defines it.
 *
 * @param recipe the calls that made it, for failure messages
 */
record TypeMap(Datatype type, List<Entry> entries, String recipe) {
  enum Kind {
    DATA,
    LB,
    UB
  }

  record Entry(Kind kind, int at) {}

  private static final int MOST_ELEMENTS = 24;

  /** Returns a nested type that holds some data. */
  static TypeMap random(Random random, Base base) {
    while (true) {
      TypeMap map = any(random, base, 1 + random.nextInt(3));
      if (map.size() > 0 && map.size() <= MOST_ELEMENTS) {
        return map;
      }
    }
  }

  /** Returns a type of at most this depth, which may be empty. */
  static TypeMap any(Random random, Base base, int depth) {
    if (depth == 0) {
      return leaf(base.type, Kind.DATA, base.name());
    }
    TypeMap old = any(random, base, random.nextInt(depth));
    int count = random.nextInt(8) == 0 ? 0 : 1 + random.nextInt(3);
    int length = 1 + random.nextInt(3);
    int stride = random.nextInt(15) - 5;
    int[] lengths = random.ints(count, 0, 4).toArray();
    int[] starts = random.ints(count, -6, 14).toArray();
    TypeMap[] olds = new TypeMap[count];
    Arrays.fill(olds, old);
    int[] even = World.ints(count, i -> length);
    String vector = "(%d, %d, %d, %s)".formatted(count, length, stride, old.recipe);
    String listed = "(%s, %s, ".formatted(Arrays.toString(lengths), Arrays.toString(starts));
    return switch (random.nextInt(7)) {
      case 0 ->
          blocks(
              Datatype.Contiguous(count, old.type),
              "Contiguous(" + count + ", " + old.recipe + ")",
              new int[] {count},
              new int[] {0},
              old);
      case 1 ->
          blocks(
              Datatype.Vector(count, length, stride, old.type),
              "Vector" + vector,
              even,
              World.ints(count, i -> i * stride * old.extent()),
              olds);
      case 2 ->
          blocks(
              Datatype.Hvector(count, length, stride, old.type),
              "Hvector" + vector,
              even,
              World.ints(count, i -> i * stride),
              olds);
      case 3 ->
          blocks(
              Datatype.Indexed(lengths, starts, old.type),
              "Indexed" + listed + old.recipe + ")",
              lengths,
              World.ints(count, i -> starts[i] * old.extent()),
              olds);
      case 4 ->
          blocks(
              Datatype.Hindexed(lengths, starts, old.type),
              "Hindexed" + listed + old.recipe + ")",
              lengths,
              starts,
              olds);
      default -> {
        Arrays.setAll(olds, i -> component(random, base, depth));
        yield blocks(
            Datatype.Struct(
                lengths, starts, Arrays.stream(olds).map(TypeMap::type).toArray(Datatype[]::new)),
            "Struct" + listed + Arrays.stream(olds).map(TypeMap::recipe).toList() + ")",
            lengths,
            starts,
            olds);
      }
    };
  }

  int size() {
    return (int) places(Kind.DATA).count();
  }

  int lowerBound() {
    return places(Kind.LB).min().orElse(entries.stream().mapToInt(Entry::at).min().orElse(0));
  }

  int upperBound() {
    IntStream ends = entries.stream().mapToInt(e -> e.kind == Kind.DATA ? e.at + 1 : e.at);
    return places(Kind.UB).max().orElse(ends.max().orElse(0));
  }

  int extent() {
    return upperBound() - lowerBound();
  }

  /** Returns the slots of items that start some extents after slot 0, in message order. */
  int[] slots(int displacement, int count) {
    int[] item = places(Kind.DATA).toArray();
    int extent = extent();
    return World.ints(
        count * item.length,
        i -> (displacement + i / item.length) * extent + item[i % item.length]);
  }

  private IntStream places(Kind kind) {
    return entries.stream().filter(entry -> entry.kind == kind).mapToInt(Entry::at);
  }

  private static TypeMap component(Random random, Base base, int depth) {
    return switch (random.nextInt(5)) {
      case 0 -> leaf(MPI.LB, Kind.LB, "LB");
      case 1 -> leaf(MPI.UB, Kind.UB, "UB");
      default -> any(random, base, random.nextInt(depth));
    };
  }

  private static TypeMap leaf(Datatype type, Kind kind, String name) {
    return new TypeMap(type, List.of(new Entry(kind, 0)), name);
  }

  private static TypeMap blocks(
      Datatype type, String recipe, int[] lengths, int[] starts, TypeMap... olds) {
    List<Entry> entries = new ArrayList<>();
    for (int block = 0; block < lengths.length; block++) {
      for (int item = 0; item < lengths[block]; item++) {
        int start = starts[block] + item * olds[block].extent();
        olds[block].entries.forEach(entry -> entries.add(new Entry(entry.kind, start + entry.at)));
      }
    }
    return new TypeMap(type, entries, recipe);
  }
}
