package mpi4j.internal.objects;

import static mpi4j.internal.Operation.ALLGATHER;
import static mpi4j.internal.Operation.ALLGATHERV;
import static mpi4j.internal.Operation.ALLREDUCE;
import static mpi4j.internal.Operation.ALLTOALL;
import static mpi4j.internal.Operation.ALLTOALLV;

import java.lang.reflect.Array;
import mpi4j.internal.Call;
import mpi4j.internal.Datatype;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.Errors;
import mpi4j.internal.Op;
import mpi4j.internal.TypedCall;

/**
 * The typed collectives on arrays of primitives, which MPI moves from array to array. A first step
 * tells each rank the others' lengths and kinds of element, and whether any has failed.
 */
public final class ArrayCollectives {
  /** A rank tells another its count for that rank, its kind of element, and its whole length. */
  private static final int WORDS = 3;

  private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

  /** The blocks that a rank receives, and the array for them. */
  private record Incoming(int[] counts, int[] starts, Object array) {}

  private ArrayCollectives() {}

  /** Returns a new array with the reduction of each element. */
  public static <A> A reduce(long comm, TypedCall call, Op op, A array) {
    try (ObjectExchange exchange = new ObjectExchange(comm, call, 0)) {
      A result = exchange.attempt(() -> like(array, length(exchange, array)));
      int length = result == null ? 0 : Array.getLength(array);
      int kind = result == null ? 0 : kind(array);
      int[] least = exchange.least(length, ~length, kind, ~kind);
      if (least[2] != ~least[3]) {
        throw mixedKinds(exchange, array);
      } else if (least[0] != ~least[1]) {
        throw exchange.refusal(
            ErrorClass.COUNT,
            "the ranks' arrays have from "
                + least[0]
                + " to "
                + ~least[1]
                + " elements, and this one has "
                + length);
      }
      Datatype type = datatype(array);
      Call.of(ALLREDUCE, comm)
          .send(array, 0, length, type)
          .receive(result, 0, length, type)
          .op(op)
          .run();
      return result;
    }
  }

  /** Returns all ranks' arrays, which may also be of references, in a row. */
  @SuppressWarnings("unchecked") // The result is of the given array's class.
  public static <A> A concat(long comm, A array) {
    try (ObjectExchange exchange = new ObjectExchange(comm, TypedCall.CONCAT, 0)) {
      int[] own = new int[WORDS];
      try {
        describe(array, length(exchange, array), own, 0);
      } catch (RuntimeException e) {
        exchange.fail(e);
      }
      int[] told = exchange.tell(ALLGATHER, own, WORDS);
      Incoming in = incoming(exchange, told, array);
      if (array instanceof Object[] references) {
        ValueCollectives.concat(exchange, references, (Object[]) in.array, in.starts);
      } else {
        Datatype type = datatype(array);
        Call.of(ALLGATHERV, comm)
            .send(array, 0, own[0], type)
            .receive(in.array, 0, in.counts, in.starts, type)
            .run();
      }
      return (A) in.array;
    }
  }

  /** Sends each number to the rank that a function of its type names, and returns what arrives. */
  @SuppressWarnings("unchecked") // The result is of the given array's class.
  public static <A> A exchange(long comm, A items, Object destination) {
    try (ObjectExchange exchange = new ObjectExchange(comm, TypedCall.EXCHANGE, 0)) {
      Routes routes = null;
      int[] own = new int[WORDS * exchange.size];
      try {
        routes = new Routes(exchange, Errors.require(items, "items"), destination);
        for (int rank = 0; rank < exchange.size; rank++) {
          describe(items, routes.counts[rank], own, WORDS * rank);
        }
      } catch (Throwable e) {
        exchange.fail(e);
      }
      Incoming in = incoming(exchange, exchange.tell(ALLTOALL, own, WORDS), items);
      Datatype type = datatype(items);
      Call.of(ALLTOALLV, comm)
          .send(routes.sorted, 0, routes.counts, routes.starts, type)
          .receive(in.array, 0, in.counts, in.starts, type)
          .run();
      routes.recycle();
      return (A) in.array;
    }
  }

  private static void describe(Object array, int count, int[] words, int at) {
    words[at] = count;
    words[at + 1] = kind(array);
    words[at + 2] = Array.getLength(array);
  }

  /** Makes room for what the ranks have announced, or throws on all of them. */
  private static Incoming incoming(ObjectExchange exchange, int[] told, Object own) {
    int[] counts = new int[exchange.size];
    int[] starts = new int[exchange.size];
    long arriving = 0;
    long everywhere = 0;
    for (int rank = 0; rank < counts.length; rank++) {
      if (told[WORDS * rank + 1] != told[1]) {
        throw mixedKinds(exchange, own);
      }
      counts[rank] = told[WORDS * rank];
      starts[rank] = (int) arriving;
      arriving += counts[rank];
      everywhere += told[WORDS * rank + 2];
    }
    if (everywhere < ObjectExchange.MUCH) {
      return new Incoming(counts, starts, like(own, (int) arriving));
    }
    long length = arriving;
    Object array =
        exchange.attempt(
            () -> {
              if (length > LONGEST_ARRAY) {
                throw exchange.refusal(ErrorClass.COUNT, length + " elements fit in no array");
              }
              return like(own, (int) length);
            });
    exchange.agree();
    return new Incoming(counts, starts, array);
  }

  private static int length(ObjectExchange exchange, Object array) {
    if (!Errors.require(array, "the array").getClass().isArray()) {
      String given = array.getClass().getSimpleName();
      throw exchange.refusal(ErrorClass.BUFFER, "a " + given + " is not an array");
    }
    return Array.getLength(array);
  }

  /** Returns a number for each primitive, and one for all references. */
  private static int kind(Object array) {
    return Datatype.indexOf(array.getClass().getComponentType());
  }

  private static Datatype datatype(Object array) {
    return Datatype.ofPrimitive(array.getClass().getComponentType());
  }

  @SuppressWarnings("unchecked") // It is of the same class.
  private static <A> A like(A array, int length) {
    return (A) Array.newInstance(array.getClass().getComponentType(), length);
  }

  private static RuntimeException mixedKinds(ObjectExchange exchange, Object own) {
    String given = own.getClass().getSimpleName();
    return exchange.refusal(
        ErrorClass.TYPE, "this rank gives a " + given + ", but another gives other elements");
  }
}
