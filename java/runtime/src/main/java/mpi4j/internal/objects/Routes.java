package mpi4j.internal.objects;

import java.lang.reflect.Array;
import java.util.function.DoubleToIntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongToIntFunction;
import java.util.function.ToIntFunction;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.Errors;

/**
 * The items of an exchange, by destination and then in their order. Each kind of array has loops of
 * its own, so that the JVM can inline the program's function into them.
 */
final class Routes {
  private static final Spare DESTINATIONS = new Spare();
  private static final Spare NUMBERS = new Spare();

  // The number of items for each rank, and the index of the first.
  final int[] counts;
  final int[] starts;

  /** Another array, which starts with the items. */
  final Object sorted;

  private final ObjectExchange exchange;
  private final int[] destinations;

  /** Asks the function, which must suit the array, once for each item and in their order. */
  @SuppressWarnings("unchecked") // It takes the items of its collection.
  Routes(ObjectExchange exchange, Object items, Object function) {
    Errors.require(function, "destination");
    this.exchange = exchange;
    counts = new int[exchange.size];
    starts = new int[exchange.size];
    destinations = DESTINATIONS.take(int[].class, Array.getLength(items));
    if (items instanceof double[] doubles) {
      sorted = sort(doubles, (DoubleToIntFunction) function);
    } else if (items instanceof float[] floats) {
      sorted = sort(floats, (DoubleToIntFunction) function);
    } else if (items instanceof long[] longs) {
      sorted = sort(longs, (LongToIntFunction) function);
    } else if (items instanceof int[] ints) {
      sorted = sort(ints, (IntUnaryOperator) function);
    } else if (items instanceof short[] shorts) {
      sorted = sort(shorts, (IntUnaryOperator) function);
    } else if (items instanceof byte[] bytes) {
      sorted = sort(bytes, (IntUnaryOperator) function);
    } else {
      sorted = sort((Object[]) items, (ToIntFunction<Object>) function);
    }
    DESTINATIONS.keep(destinations);
  }

  /** Call once sorted numbers have been sent. */
  void recycle() {
    NUMBERS.keep(sorted);
  }

  private double[] sort(double[] items, DoubleToIntFunction destination) {
    for (int i = 0; i < items.length; i++) {
      route(i, destination.applyAsInt(items[i]));
    }
    int[] next = firstPlaces();
    double[] result = NUMBERS.take(double[].class, items.length);
    for (int i = 0; i < items.length; i++) {
      result[next[destinations[i]]++] = items[i];
    }
    return result;
  }

  private float[] sort(float[] items, DoubleToIntFunction destination) {
    for (int i = 0; i < items.length; i++) {
      route(i, destination.applyAsInt(items[i]));
    }
    int[] next = firstPlaces();
    float[] result = NUMBERS.take(float[].class, items.length);
    for (int i = 0; i < items.length; i++) {
      result[next[destinations[i]]++] = items[i];
    }
    return result;
  }

  private long[] sort(long[] items, LongToIntFunction destination) {
    for (int i = 0; i < items.length; i++) {
      route(i, destination.applyAsInt(items[i]));
    }
    int[] next = firstPlaces();
    long[] result = NUMBERS.take(long[].class, items.length);
    for (int i = 0; i < items.length; i++) {
      result[next[destinations[i]]++] = items[i];
    }
    return result;
  }

  private int[] sort(int[] items, IntUnaryOperator destination) {
    for (int i = 0; i < items.length; i++) {
      route(i, destination.applyAsInt(items[i]));
    }
    int[] next = firstPlaces();
    int[] result = NUMBERS.take(int[].class, items.length);
    for (int i = 0; i < items.length; i++) {
      result[next[destinations[i]]++] = items[i];
    }
    return result;
  }

  private short[] sort(short[] items, IntUnaryOperator destination) {
    for (int i = 0; i < items.length; i++) {
      route(i, destination.applyAsInt(items[i]));
    }
    int[] next = firstPlaces();
    short[] result = NUMBERS.take(short[].class, items.length);
    for (int i = 0; i < items.length; i++) {
      result[next[destinations[i]]++] = items[i];
    }
    return result;
  }

  private byte[] sort(byte[] items, IntUnaryOperator destination) {
    for (int i = 0; i < items.length; i++) {
      route(i, destination.applyAsInt(items[i]));
    }
    int[] next = firstPlaces();
    byte[] result = NUMBERS.take(byte[].class, items.length);
    for (int i = 0; i < items.length; i++) {
      result[next[destinations[i]]++] = items[i];
    }
    return result;
  }

  private Object[] sort(Object[] items, ToIntFunction<Object> destination) {
    for (int i = 0; i < items.length; i++) {
      route(i, destination.applyAsInt(items[i]));
    }
    int[] next = firstPlaces();
    Object[] result = new Object[items.length];
    for (int i = 0; i < items.length; i++) {
      result[next[destinations[i]]++] = items[i];
    }
    return result;
  }

  private void route(int item, int rank) {
    if (rank < 0 || rank >= counts.length) {
      throw outOfRange(item, rank);
    }
    destinations[item] = rank;
    counts[rank]++;
  }

  private int[] firstPlaces() {
    for (int rank = 1; rank < starts.length; rank++) {
      starts[rank] = starts[rank - 1] + counts[rank - 1];
    }
    return starts.clone();
  }

  private RuntimeException outOfRange(int item, int rank) {
    String range = " is outside the ranks 0 to " + (counts.length - 1);
    return exchange.refusal(ErrorClass.RANK, "destination " + rank + " of item " + item + range);
  }
}
