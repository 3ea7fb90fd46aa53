package mpi4j.mpijava;

import java.util.Arrays;
import java.util.BitSet;
import java.util.IntSummaryStatistics;
import java.util.Random;

/**
 * One side of a transfer in the model: blocks of items in an array that just holds them.
 *
 * @param indices for each block, the array indices of its elements in message order
 */
record Layout(TypeMap map, int offset, int length, int[] counts, int[] displs, int[][] indices) {
  static Layout of(Random random, TypeMap map, int count) {
    return of(random, map, new int[] {count}, new int[] {0});
  }

  static Layout of(Random random, TypeMap map, int[] counts, int[] displs) {
    int[][] indices = new int[counts.length][];
    Arrays.setAll(indices, block -> map.slots(displs[block], counts[block]));
    IntSummaryStatistics reach =
        Arrays.stream(indices).flatMapToInt(Arrays::stream).summaryStatistics();
    int offset = random.nextInt(3) - Math.min(0, reach.getMin());
    for (int[] block : indices) {
      Arrays.setAll(block, i -> offset + block[i]);
    }
    int length = offset + Math.max(0, reach.getMax() + 1) + random.nextInt(3);
    return new Layout(map, offset, length, counts, displs, indices);
  }

  int count() {
    return counts[0];
  }

  /** Returns whether no slot occurs twice, as MPI demands of a receive. */
  boolean isDisjoint() {
    BitSet seen = new BitSet();
    Arrays.stream(indices).flatMapToInt(Arrays::stream).forEach(seen::set);
    return seen.cardinality() == Arrays.stream(indices).mapToInt(block -> block.length).sum();
  }

  @Override
  public String toString() {
    return "%s x %s at %d + %s"
        .formatted(Arrays.toString(counts), map.recipe(), offset, Arrays.toString(displs));
  }
}
