package mpi4j.internal.objects;

import java.util.function.IntUnaryOperator;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.Errors;

/** Where each item of an exchange goes. */
final class Routes {
  // The number of items for each rank, and the index of the first once they are sorted.
  final int[] counts;
  final int[] starts;

  private final int[] destinations;

  /** Asks once for the destination of each index, in their order. */
  Routes(ObjectExchange exchange, int items, IntUnaryOperator destination) {
    Errors.require(destination, "destination");
    int ranks = exchange.size;
    int[] all = new int[items];
    int[] each = new int[ranks];
    for (int i = 0; i < items; i++) {
      int rank = destination.applyAsInt(i);
      if (rank < 0 || rank >= ranks) {
        throw exchange.refusal(
            ErrorClass.RANK,
            "destination " + rank + " of item " + i + " is outside the ranks 0 to " + (ranks - 1));
      }
      all[i] = rank;
      each[rank]++;
    }
    destinations = all;
    counts = each;
    starts = new int[ranks];
    for (int rank = 1; rank < ranks; rank++) {
      starts[rank] = starts[rank - 1] + counts[rank - 1];
    }
  }

  /** Returns a copy of an array of the items, by destination and then in their order. */
  Object sort(Object items) {
    int[] to = destinations;
    int[] at = starts.clone();
    if (items instanceof double[] given) {
      double[] sorted = new double[to.length];
      for (int i = 0; i < to.length; i++) {
        sorted[at[to[i]]++] = given[i];
      }
      return sorted;
    } else if (items instanceof float[] given) {
      float[] sorted = new float[to.length];
      for (int i = 0; i < to.length; i++) {
        sorted[at[to[i]]++] = given[i];
      }
      return sorted;
    } else if (items instanceof long[] given) {
      long[] sorted = new long[to.length];
      for (int i = 0; i < to.length; i++) {
        sorted[at[to[i]]++] = given[i];
      }
      return sorted;
    } else if (items instanceof int[] given) {
      int[] sorted = new int[to.length];
      for (int i = 0; i < to.length; i++) {
        sorted[at[to[i]]++] = given[i];
      }
      return sorted;
    }
    Object[] given = (Object[]) items;
    Object[] sorted = new Object[to.length];
    for (int i = 0; i < to.length; i++) {
      sorted[at[to[i]]++] = given[i];
    }
    return sorted;
  }
}
