package mpi4j.typed;

import static mpi4j.internal.Operation.ALLREDUCE;
import static mpi4j.internal.Operation.BARRIER;
import static mpi4j.internal.Operation.EXSCAN;
import static mpi4j.internal.Operation.RECV;
import static mpi4j.internal.Operation.SEND;
import static mpi4j.internal.Operation.SENDRECV;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.DoubleToIntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongToIntFunction;
import java.util.function.ToIntFunction;
import mpi4j.Communicator;
import mpi4j.internal.Api;
import mpi4j.internal.Call;
import mpi4j.internal.Communicators;
import mpi4j.internal.Datatype;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.Errors;
import mpi4j.internal.Op;
import mpi4j.internal.Operation;
import mpi4j.internal.Requests;
import mpi4j.internal.StatusFactory;
import mpi4j.internal.TypedCall;
import mpi4j.internal.objects.ArrayCollectives;
import mpi4j.internal.objects.Value;
import mpi4j.internal.objects.ValueCollectives;

/**
 * A communicator whose calls take values and return values, without counts, datatypes or buffers.
 *
 * <pre>
 * TypedComm world = TypedComm.of(MPI.COMM_WORLD);
 * double energy = world.sum(local);
 * List&lt;Particle&gt; mine = world.exchange(particles, p -&gt; owner(p));</pre>
 *
 * <p>A value is an array of primitives, a plain record, a list or an array of those, anything
 * {@code Serializable}, or null. A plain record has only primitives, enums and plain records as
 * components. No call changes what it is given.
 *
 * <p>Errors are the API's {@code MPIException}, and wildcards are the API's constants. If a
 * collective fails on one rank it throws on all, and the communicator can be used again.
 */
public final class TypedComm {
  private static final StatusFactory<Received<Void>> SENT =
      (source, tag, bytes, cancelled, index, type, count) -> new Received<>(null, source, tag);

  private final Api api = Api.current();
  private final Communicator comm;

  private TypedComm(Communicator comm) {
    this.comm = comm;
  }

  /** Returns a view of a communicator of either API. It is not collective, and needs no freeing. */
  public static TypedComm of(Communicator comm) {
    return new TypedComm(Errors.require(comm, "comm"));
  }

  /** Returns this process's rank ({@code MPI_Comm_rank}). */
  public int rank() {
    return Communicators.rank(handle());
  }

  /** Returns the number of ranks ({@code MPI_Comm_size}). */
  public int size() {
    return Communicators.size(handle());
  }

  /** Waits until all ranks have called this ({@code MPI_Barrier}). */
  public void barrier() {
    TypedCall.BARRIER.as(BARRIER, handle()).run();
  }

  // Reductions of numbers

  /** Returns the sum of all ranks' numbers ({@code MPI_Allreduce}). */
  public int sum(int number) {
    return combine(TypedCall.SUM, ALLREDUCE, Op.SUM, new int[] {number}, Datatype.INT)[0];
  }

  /** Returns the sum of all ranks' numbers ({@code MPI_Allreduce}). */
  public long sum(long number) {
    return combine(TypedCall.SUM, ALLREDUCE, Op.SUM, new long[] {number}, Datatype.LONG)[0];
  }

  /** Returns the sum of all ranks' numbers ({@code MPI_Allreduce}). */
  public double sum(double number) {
    return combine(TypedCall.SUM, ALLREDUCE, Op.SUM, new double[] {number}, Datatype.DOUBLE)[0];
  }

  /** Returns a new array with the sum of each element over all ranks. */
  public int[] sum(int[] numbers) {
    return ArrayCollectives.reduce(handle(), TypedCall.SUM, Op.SUM, numbers);
  }

  /** Returns a new array with the sum of each element over all ranks. */
  public long[] sum(long[] numbers) {
    return ArrayCollectives.reduce(handle(), TypedCall.SUM, Op.SUM, numbers);
  }

  /** Returns a new array with the sum of each element over all ranks. */
  public float[] sum(float[] numbers) {
    return ArrayCollectives.reduce(handle(), TypedCall.SUM, Op.SUM, numbers);
  }

  /** Returns a new array with the sum of each element over all ranks. */
  public double[] sum(double[] numbers) {
    return ArrayCollectives.reduce(handle(), TypedCall.SUM, Op.SUM, numbers);
  }

  /** Returns the least of all ranks' numbers ({@code MPI_Allreduce}). */
  public int min(int number) {
    return combine(TypedCall.MIN, ALLREDUCE, Op.MIN, new int[] {number}, Datatype.INT)[0];
  }

  /** Returns the least of all ranks' numbers ({@code MPI_Allreduce}). */
  public long min(long number) {
    return combine(TypedCall.MIN, ALLREDUCE, Op.MIN, new long[] {number}, Datatype.LONG)[0];
  }

  /** Returns the least of all ranks' numbers ({@code MPI_Allreduce}). */
  public double min(double number) {
    return combine(TypedCall.MIN, ALLREDUCE, Op.MIN, new double[] {number}, Datatype.DOUBLE)[0];
  }

  /** Returns a new array with the least of each element over all ranks. */
  public int[] min(int[] numbers) {
    return ArrayCollectives.reduce(handle(), TypedCall.MIN, Op.MIN, numbers);
  }

  /** Returns a new array with the least of each element over all ranks. */
  public long[] min(long[] numbers) {
    return ArrayCollectives.reduce(handle(), TypedCall.MIN, Op.MIN, numbers);
  }

  /** Returns a new array with the least of each element over all ranks. */
  public float[] min(float[] numbers) {
    return ArrayCollectives.reduce(handle(), TypedCall.MIN, Op.MIN, numbers);
  }

  /** Returns a new array with the least of each element over all ranks. */
  public double[] min(double[] numbers) {
    return ArrayCollectives.reduce(handle(), TypedCall.MIN, Op.MIN, numbers);
  }

  /** Returns the greatest of all ranks' numbers ({@code MPI_Allreduce}). */
  public int max(int number) {
    return combine(TypedCall.MAX, ALLREDUCE, Op.MAX, new int[] {number}, Datatype.INT)[0];
  }

  /** Returns the greatest of all ranks' numbers ({@code MPI_Allreduce}). */
  public long max(long number) {
    return combine(TypedCall.MAX, ALLREDUCE, Op.MAX, new long[] {number}, Datatype.LONG)[0];
  }

  /** Returns the greatest of all ranks' numbers ({@code MPI_Allreduce}). */
  public double max(double number) {
    return combine(TypedCall.MAX, ALLREDUCE, Op.MAX, new double[] {number}, Datatype.DOUBLE)[0];
  }

  /** Returns a new array with the greatest of each element over all ranks. */
  public int[] max(int[] numbers) {
    return ArrayCollectives.reduce(handle(), TypedCall.MAX, Op.MAX, numbers);
  }

  /** Returns a new array with the greatest of each element over all ranks. */
  public long[] max(long[] numbers) {
    return ArrayCollectives.reduce(handle(), TypedCall.MAX, Op.MAX, numbers);
  }

  /** Returns a new array with the greatest of each element over all ranks. */
  public float[] max(float[] numbers) {
    return ArrayCollectives.reduce(handle(), TypedCall.MAX, Op.MAX, numbers);
  }

  /** Returns a new array with the greatest of each element over all ranks. */
  public double[] max(double[] numbers) {
    return ArrayCollectives.reduce(handle(), TypedCall.MAX, Op.MAX, numbers);
  }

  /** Returns whether any rank gives true ({@code MPI_Allreduce}). */
  public boolean any(boolean flag) {
    return combine(TypedCall.ANY, ALLREDUCE, Op.LOR, new boolean[] {flag}, Datatype.BOOLEAN)[0];
  }

  /** Returns a new array that tells for each element whether any rank gives true. */
  public boolean[] any(boolean[] flags) {
    return ArrayCollectives.reduce(handle(), TypedCall.ANY, Op.LOR, flags);
  }

  /** Returns whether every rank gives true ({@code MPI_Allreduce}). */
  public boolean all(boolean flag) {
    return combine(TypedCall.ALL, ALLREDUCE, Op.LAND, new boolean[] {flag}, Datatype.BOOLEAN)[0];
  }

  /** Returns a new array that tells for each element whether every rank gives true. */
  public boolean[] all(boolean[] flags) {
    return ArrayCollectives.reduce(handle(), TypedCall.ALL, Op.LAND, flags);
  }

  /** Returns the sum of the lower ranks' numbers, which is 0 on rank 0 ({@code MPI_Exscan}). */
  public long prefixSum(long number) {
    long[] sum = combine(TypedCall.PREFIX_SUM, EXSCAN, Op.SUM, new long[] {number}, Datatype.LONG);
    return rank() == 0 ? 0 : sum[0];
  }

  // Messages

  /** Sends a value. One of more than 128 KiB waits for its receive ({@code MPI_Send}). */
  public <T> void send(T value, int dest, int tag) {
    sending(SEND, value, dest, tag).named("send").run();
  }

  /** Returns the value of the next matching message, which must be of a type ({@code MPI_Recv}). */
  public <T> T receive(Class<T> type, int source, int tag) {
    return receiveWithStatus(type, source, tag).value();
  }

  /** As {@link #receive}, and tells the sender and the tag, which wildcards leave open. */
  public <T> Received<T> receiveWithStatus(Class<T> type, int source, int tag) {
    Slot<T> slot = new Slot<>(api, type);
    return slot.fill(Call.of(RECV, handle()), source, tag).named("receive").run(slot);
  }

  /** As {@link #receive}, for a list whose elements must be of a type. */
  @SuppressWarnings("unchecked") // Each element is checked.
  public <T> List<T> receiveList(Class<T> type, int source, int tag) {
    Class<?> expected = Slot.wrapped(type);
    List<?> list = receive(List.class, source, tag);
    for (Object element : list == null ? List.of() : list) {
      if (element != null && !expected.isInstance(element)) {
        String got = element.getClass().getSimpleName();
        String problem = "the list holds a " + got + ", which is no " + type.getSimpleName();
        throw Errors.raise(handle(), ErrorClass.TYPE, problem, null);
      }
    }
    return (List<T>) list;
  }

  /** Sends a value while it receives one, which cannot deadlock ({@code MPI_Sendrecv}). */
  public <T> T sendReceive(Object value, int dest, Class<T> type, int source, int tag) {
    Slot<T> slot = new Slot<>(api, type);
    return slot.fill(sending(SENDRECV, value, dest, tag), source, tag)
        .named("sendReceive")
        .run(slot)
        .value();
  }

  /** Starts to send a value, which may be changed as soon as this returns ({@code MPI_Isend}). */
  public <T> Pending<Void> iSend(T value, int dest, int tag) {
    return new Pending<>(
        sending(SEND, value, dest, tag).named("iSend").start(Requests.create()), SENT);
  }

  /** Starts to receive a value of any size ({@code MPI_Irecv}). */
  public <T> Pending<T> iReceive(Class<T> type, int source, int tag) {
    Slot<T> slot = new Slot<>(api, type);
    Call call = slot.fill(Call.of(RECV, handle()), source, tag);
    return new Pending<>(call.named("iReceive").start(Requests.create()), slot);
  }

  // Collectives of values

  /** Returns the root's value on every rank. The others may give null ({@code MPI_Bcast}). */
  public <T> T broadcast(T value, int root) {
    return ValueCollectives.broadcast(handle(), value, root);
  }

  /**
   * Returns this rank's entry in the root's list. The others may give null ({@code MPI_Scatter}).
   */
  public <T> T scatter(List<T> values, int root) {
    return ValueCollectives.scatter(handle(), values, root);
  }

  /** Returns all values in order of rank at the root, and none elsewhere ({@code MPI_Gather}). */
  public <T> List<T> gather(T value, int root) {
    return ValueCollectives.gather(handle(), TypedCall.GATHER, value, root);
  }

  /** Returns all values in order of rank ({@code MPI_Allgather}). */
  public <T> List<T> allGather(T value) {
    return ValueCollectives.gather(handle(), TypedCall.ALL_GATHER, value, 0);
  }

  /** Sends one entry to each rank, and returns the entry from each ({@code MPI_Alltoall}). */
  public <T> List<T> allToAll(List<T> values) {
    return ValueCollectives.allToAll(handle(), values);
  }

  /**
   * Returns all values, combined in order of rank. The function must be associative. It gets
   * copies, which it may change ({@code MPI_Allreduce}).
   */
  public <T> T allReduce(T value, BinaryOperator<T> op) {
    return ValueCollectives.reduce(handle(), TypedCall.ALL_REDUCE, value, op, 0);
  }

  /** As {@link #allReduce}, but the other ranks than the root get null ({@code MPI_Reduce}). */
  public <T> T reduce(T value, BinaryOperator<T> op, int root) {
    return ValueCollectives.reduce(handle(), TypedCall.REDUCE, value, op, root);
  }

  /** As {@link #allReduce}, over the ranks up to and including this one ({@code MPI_Scan}). */
  public <T> T scan(T value, BinaryOperator<T> op) {
    return ValueCollectives.reduce(handle(), TypedCall.SCAN, value, op, 0);
  }

  /**
   * Returns all ranks' arrays, of any lengths, joined in order of rank ({@code MPI_Allgatherv}).
   */
  public <A> A concat(A array) {
    return ArrayCollectives.concat(handle(), array);
  }

  /**
   * Sends each item to the rank that the function names, which it asks once for each. Returns the
   * items sent here, by sender and then in their order ({@code MPI_Alltoallv}).
   */
  public <T> List<T> exchange(Collection<T> items, ToIntFunction<T> destination) {
    return ValueCollectives.exchange(handle(), items, destination);
  }

  /** As {@link #exchange(Collection, ToIntFunction)}, for an array of values. */
  public <T> T[] exchange(T[] items, ToIntFunction<T> destination) {
    List<T> arrived = exchange(items == null ? null : Arrays.asList(items), destination);
    return arrived.toArray(Arrays.copyOf(items, 0));
  }

  /** As {@link #exchange(Collection, ToIntFunction)}, for bytes. */
  public byte[] exchange(byte[] items, IntUnaryOperator destination) {
    return ArrayCollectives.exchange(handle(), items, destination);
  }

  /** As {@link #exchange(Collection, ToIntFunction)}, for shorts. */
  public short[] exchange(short[] items, IntUnaryOperator destination) {
    return ArrayCollectives.exchange(handle(), items, destination);
  }

  /** As {@link #exchange(Collection, ToIntFunction)}, for ints. */
  public int[] exchange(int[] items, IntUnaryOperator destination) {
    return ArrayCollectives.exchange(handle(), items, destination);
  }

  /** As {@link #exchange(Collection, ToIntFunction)}, for longs. */
  public long[] exchange(long[] items, LongToIntFunction destination) {
    return ArrayCollectives.exchange(handle(), items, destination);
  }

  /** As {@link #exchange(Collection, ToIntFunction)}, for floats. */
  public float[] exchange(float[] items, DoubleToIntFunction destination) {
    return ArrayCollectives.exchange(handle(), items, destination);
  }

  /** As {@link #exchange(Collection, ToIntFunction)}, for doubles. */
  public double[] exchange(double[] items, DoubleToIntFunction destination) {
    return ArrayCollectives.exchange(handle(), items, destination);
  }

  private long handle() {
    return comm.engineHandle();
  }

  /** Reduces the one element of an array, and returns that array. */
  private <A> A combine(TypedCall call, Operation operation, Op op, A one, Datatype type) {
    call.as(operation, handle()).inPlace().receive(one, 0, 1, type).op(op).run();
    return one;
  }

  private Call sending(Operation operation, Object value, int dest, int tag) {
    int peer = api.destination(dest);
    return Call.of(operation, handle()).send(Value.of(value), 0, 1, Datatype.OBJECT).to(peer, tag);
  }
}
