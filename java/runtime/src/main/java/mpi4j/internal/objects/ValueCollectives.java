package mpi4j.internal.objects;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import mpi4j.internal.Combiner;
import mpi4j.internal.Datatype;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.Errors;
import mpi4j.internal.TypedCall;
import mpi4j.internal.objects.ObjectCollectives.Blocks;

/**
 * The typed collectives on {@link Value}s. At the end the ranks agree on whether each could read
 * what it got, so that all return or all throw.
 */
@SuppressWarnings("unchecked") // All ranks of a collective name the same type.
public final class ValueCollectives {
  private ValueCollectives() {}

  /** Returns the root's value, which is no copy there. */
  public static <T> T broadcast(long comm, T value, int root) {
    try (ObjectExchange exchange = new ObjectExchange(comm, TypedCall.BROADCAST, root)) {
      ByteBuffer message = exchange.broadcast(() -> new Object[] {value}, root);
      return agreed(
          exchange,
          () ->
              exchange.rank == root
                  ? value
                  : decode(exchange, message, RecordClasses.of(value), root));
    }
  }

  /** Returns this rank's entry in the root's list. */
  public static <T> T scatter(long comm, List<? extends T> values, int root) {
    try (ObjectExchange exchange = new ObjectExchange(comm, TypedCall.SCATTER, root)) {
      Object[] each =
          exchange.rank == root ? exchange.attempt(() -> oneEach(exchange, values)) : null;
      ByteBuffer message = exchange.scatter(rank -> new Object[] {each[rank]}, root);
      return agreed(exchange, () -> decode(exchange, message, null, root));
    }
  }

  /** Makes GATHER or ALL_GATHER. */
  public static <T> List<T> gather(long comm, TypedCall call, T value, int root) {
    try (ObjectExchange exchange = new ObjectExchange(comm, call, root)) {
      ByteBuffer[] messages = exchange.gather(() -> new Object[] {value}, !call.hasRoot(), root);
      return agreed(exchange, () -> decodeAll(exchange, messages, RecordClasses.of(value)));
    }
  }

  /** Returns each rank's entry for this one. */
  public static <T> List<T> allToAll(long comm, List<? extends T> values) {
    try (ObjectExchange exchange = new ObjectExchange(comm, TypedCall.ALL_TO_ALL, 0)) {
      Object[] each = exchange.attempt(() -> oneEach(exchange, values));
      ByteBuffer[] messages = exchange.allToAll(rank -> new Object[] {each[rank]});
      return agreed(
          exchange, () -> decodeAll(exchange, messages, RecordClasses.of(Arrays.asList(each))));
    }
  }

  /** Makes REDUCE, ALL_REDUCE or SCAN. A rank that gets no result returns null. */
  public static <T> T reduce(long comm, TypedCall call, T value, BinaryOperator<T> op, int root) {
    try (ObjectExchange exchange = new ObjectExchange(comm, call, root)) {
      exchange.attempt(() -> Errors.require(op, "op"));
      Combiner combiner =
          (in, inOut, offset, count) -> {
            T[] right = (T[]) inOut;
            right[offset] = op.apply(((T[]) in)[offset], right[offset]);
          };
      Blocks given =
          new Blocks("value", new Object[] {value}, 0, 1, null, null, Datatype.OBJECT, false);
      ObjectSlots result;
      try (ReductionTree tree = new ReductionTree(comm, exchange, given, combiner)) {
        result = call == TypedCall.SCAN ? tree.scan() : tree.reduce(root);
      }
      T own = result == null ? null : (T) result.array()[0];
      if (call != TypedCall.ALL_REDUCE) {
        return own;
      }
      // The root reads the message too, so that all ranks have the same.
      ByteBuffer message = exchange.broadcast(() -> new Object[] {own}, root);
      return agreed(exchange, () -> decode(exchange, message, null, root));
    }
  }

  /** Sends each item to its destination, and returns those that arrive. */
  public static <T> List<T> exchange(long comm, Collection<T> items, ToIntFunction<T> destination) {
    try (ObjectExchange exchange = new ObjectExchange(comm, TypedCall.EXCHANGE, 0)) {
      Parcels parcels = exchange.attempt(() -> Parcels.of(exchange, items, destination));
      ByteBuffer[] messages = exchange.allToAll(rank -> new Object[] {parcels.toSend(rank)});
      return agreed(
          exchange,
          () -> {
            List<List<T>> lists = decodeAll(exchange, messages, parcels.recordClass);
            if (parcels.recordClass != null) {
              lists.set(exchange.rank, (List<T>) parcels.itemsFor(exchange.rank));
            }
            return joined(lists);
          });
    }
  }

  /** Stores each rank's array in the result, from that rank's start on. */
  static void concat(ObjectExchange exchange, Object[] own, Object[] result, int[] starts) {
    ByteBuffer[] messages = exchange.gather(() -> new Object[] {own}, true, 0);
    agreed(
        exchange,
        () -> {
          List<Object[]> arrays = decodeAll(exchange, messages, RecordClasses.of(own));
          for (int rank = 0; rank < messages.length; rank++) {
            System.arraycopy(arrays.get(rank), 0, result, starts[rank], arrays.get(rank).length);
          }
          return result;
        });
  }

  /**
   * The items of an exchange, by destination.
   *
   * @param recordClass the class of all items, if they are plain records of one, or null
   */
  private record Parcels(Routes routes, int rank, Class<?> recordClass) {
    static Parcels of(ObjectExchange exchange, Collection<?> items, Object destination) {
      Object[] all = Errors.require(items, "items").toArray();
      RawRecords raw = RawRecords.ofList(all);
      Class<?> recordClass = raw == null ? null : raw.layout().type();
      return new Parcels(new Routes(exchange, all, destination), exchange.rank, recordClass);
    }

    List<Object> itemsFor(int to) {
      int start = routes.starts[to];
      Object[] sorted = (Object[]) routes.sorted;
      return Arrays.asList(Arrays.copyOfRange(sorted, start, start + routes.counts[to]));
    }

    /** Plain records cannot change, so those that stay need no copy. */
    Object toSend(int to) {
      return recordClass == null
          ? new ArrayList<>(itemsFor(to))
          : to == rank ? List.of() : itemsFor(to);
    }
  }

  private static <T> List<T> joined(List<List<T>> lists) {
    int total = 0;
    for (List<T> list : lists) {
      total = Math.addExact(total, list.size());
    }
    List<T> all = new ArrayList<>(total);
    for (List<T> list : lists) {
      all.addAll(list);
    }
    return all;
  }

  private static Object[] oneEach(ObjectExchange exchange, List<?> values) {
    Object[] each = Errors.require(values, "values").toArray();
    if (each.length != exchange.size) {
      throw exchange.refusal(
          ErrorClass.COUNT,
          "values has " + each.length + " entries, but " + exchange.size + " ranks need one each");
    }
    return each;
  }

  /** Returns what the work does, unless it or an earlier attempt has failed on any rank. */
  private static <T> T agreed(ObjectExchange exchange, Supplier<T> work) {
    T result = exchange.attempt(work);
    exchange.agree();
    return result;
  }

  /** The messages are null on a rank that gets none. */
  private static <T> List<T> decodeAll(
      ObjectExchange exchange, ByteBuffer[] messages, Class<?> ownRecords) {
    List<T> values = new ArrayList<>();
    // A rank without records of its own goes by the first that arrive.
    Class<?> records = ownRecords;
    for (int rank = 0; messages != null && rank < messages.length; rank++) {
      values.add(decode(exchange, messages[rank], records, rank));
      records = records == null ? RecordClasses.of(values.get(rank)) : records;
    }
    return values;
  }

  /** The loader of this rank's own records, if it has any, is asked first for classes. */
  private static <T> T decode(
      ObjectExchange exchange, ByteBuffer message, Class<?> ownRecords, int source) {
    ClassLoader loader = ownRecords == null ? null : ownRecords.getClassLoader();
    ObjectSlots slot = ObjectSlots.single(exchange.comm, loader);
    Object value = ObjectMessage.decode(message, false, slot)[0];
    RecordClasses.ensureAlike(exchange, ownRecords, value, source);
    return (T) value;
  }
}
