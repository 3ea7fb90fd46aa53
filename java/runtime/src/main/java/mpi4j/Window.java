package mpi4j;

import java.lang.ref.Reference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * A window. Sizes and units are bytes, hints are keys and values in turn or null, and assertions
 * and lock types have Open MPI's numbers. It keeps every buffer alive for as long as MPI may use
 * it.
 */
public final class Window implements AutoCloseable {
  public static final int LOCK_EXCLUSIVE = 1;
  public static final int LOCK_SHARED = 2;
  public static final int MODE_NOCHECK = 1;

  /** Other ranks may reach a window that this one's program has dropped. */
  private static final Set<Window> OPEN = ConcurrentHashMap.newKeySet();

  private final long handle;
  private final int rank;
  private final AtomicLong lentBytes = new AtomicLong();

  /** The window's own and attached buffers, by address. */
  private final Map<Long, Buffer> exposed = new ConcurrentHashMap<>();

  /** The buffers of unfinished operations, by target. Guarded by itself. */
  private final Map<Integer, Set<Buffer>> inUse = new HashMap<>();

  /** What an operation does. */
  public enum Action {
    PUT,
    GET,
    ACCUMULATE,
    GET_ACCUMULATE
  }

  /**
   * Items at this rank.
   *
   * @param buffer a direct buffer that holds them from index 0
   * @param count their number
   * @param type their datatype
   */
  public record Local(Buffer buffer, int count, Type type) {
    /** The result of an operation that fetches none. */
    public static final Local NONE = new Local(null, 0, Type.BYTE);
  }

  /**
   * Items in a rank's memory.
   *
   * @param rank the rank
   * @param displacement where they start, in that rank's units
   * @param count their number
   * @param type their datatype
   */
  public record Target(int rank, long displacement, int count, Type type) {}

  private Window(long comm, LongSupplier maker) {
    rank = Communicators.rank(comm);
    handle = Blocking.call(maker::getAsLong);
    OPEN.add(this);
  }

  /** {@code MPI_Win_create}, over the first bytes of a direct buffer. */
  public static Window create(long comm, Buffer base, long bytes, long unit, String[] hints) {
    Window window =
        new Window(comm, () -> Windows.create(comm, base, Storage.shape(base), bytes, unit, hints));
    if (base != null) {
      window.exposed.put(0L, base);
    }
    return window;
  }

  /** {@code MPI_Win_allocate}, or {@code MPI_Win_allocate_shared}. */
  public static Window allocate(long comm, long bytes, long unit, boolean shared, String[] hints) {
    Leases.reclaim();
    return new Window(comm, () -> Windows.allocate(comm, bytes, unit, shared, hints));
  }

  /** {@code MPI_Win_create_dynamic}. */
  public static Window createDynamic(long comm, String[] hints) {
    return new Window(comm, () -> Windows.createDynamic(comm, hints));
  }

  /** Returns the bytes in an element of a buffer, which are 1 for null. */
  public static int elementSize(Buffer buffer) {
    return new int[] {1, 1, 2, 2, 4, 8, 4, 8}[(int) Storage.shape(buffer) & 7];
  }

  /** Returns the displacement at which other ranks reach a buffer in a dynamic window. */
  public static long address(Buffer base) {
    if (!Errors.require(base, "base").isDirect() || base.isReadOnly()) {
      throw Errors.raise(ErrorClass.BUFFER, "base must be a direct buffer that can be written");
    }
    return Windows.address(base, Storage.shape(base));
  }

  /** Returns the handle whose error handler applies. */
  public long handle() {
    return handle;
  }

  /** Returns the handle, and throws unless it is live. */
  public long liveHandle() {
    Windows.describe(handle, rank);
    return handle;
  }

  /** Returns this process's rank in the window's group. */
  public int rank() {
    return rank;
  }

  /** Returns whether this has not been freed. */
  public boolean isOpen() {
    return OPEN.contains(this);
  }

  /** Returns the size of a rank's memory. */
  public long size(int rank) {
    return Windows.describe(handle, rank)[0];
  }

  /** Returns a rank's unit of displacement. */
  public int unit(int rank) {
    return (int) Windows.describe(handle, rank)[1];
  }

  /** Returns the address of this rank's memory. */
  public long base() {
    return Windows.describe(handle, rank)[2];
  }

  /** As {@link #memory(int, long, int)}, for all of a rank's memory. */
  public ByteBuffer memory(int rank) {
    return lend(rank, 0, 0, true);
  }

  /**
   * Returns allocated memory in native byte order: this rank's, or in a shared window any rank's.
   * The buffer stays valid after the window is freed, and after Finalize.
   */
  public ByteBuffer memory(int rank, long offset, int bytes) {
    return lend(rank, offset, bytes, false);
  }

  private ByteBuffer lend(int rank, long offset, int bytes, boolean toEnd) {
    ByteBuffer memory = Leases.take(handle, rank, offset, bytes, toEnd);
    lentBytes.accumulateAndGet(size(rank), Math::max);
    return memory;
  }

  /** {@code MPI_Win_attach}. */
  public void attach(Buffer base, long bytes) {
    long address = address(base);
    Windows.attach(handle, base, Storage.shape(base), bytes);
    exposed.put(address, base);
  }

  /** {@code MPI_Win_detach}. */
  public void detach(Buffer base) {
    long address = address(base);
    Windows.detach(handle, address);
    exposed.remove(address);
  }

  /** {@code MPI_Win_get_group}. */
  public Members group() {
    return Windows.group(handle);
  }

  /** {@code MPI_Win_get_info}. */
  public String[] info() {
    return Windows.info(handle);
  }

  /** {@code MPI_Win_set_info}. */
  public void setInfo(String[] hints) {
    Blocking.run(() -> Windows.setInfo(handle, hints));
  }

  /** Sets whether errors end the job. */
  public void setFatal(boolean fatal) {
    Windows.setFatal(handle, fatal);
  }

  /** {@code MPI_Get}, of bytes into the start of a direct buffer. */
  public void get(Buffer into, int bytes, int rank, long displacement) {
    access(
        Action.GET,
        new Local(into, bytes, Type.BYTE),
        Local.NONE,
        new Target(rank, displacement, bytes, Type.BYTE),
        Operator.REPLACE);
  }

  /** {@code MPI_Put}, {@code MPI_Get}, {@code MPI_Accumulate} or {@code MPI_Get_accumulate}. */
  public void access(Action action, Local origin, Local result, Target target, Operator op) {
    issue(action, origin, result, target, op, false);
  }

  /** {@code MPI_Rput} and its kin. */
  public Operation startAccess(
      Action action, Local origin, Local result, Target target, Operator op) {
    long request = issue(action, origin, result, target, op, true);
    return new Operation(
        request == Handles.NULL ? Transfer.SENT : Transfer.begin(handle, request, null, null));
  }

  private long issue(
      Action action, Local origin, Local result, Target target, Operator op, boolean wantsRequest) {
    if (op == null || op.combiner() != null) {
      throw Errors.raise(
          handle, ErrorClass.OP, "one-sided calls take only predefined operations", null);
    }
    long request =
        Blocking.call(
            () ->
                Windows.access(
                    handle,
                    action.ordinal(),
                    origin.buffer,
                    Storage.shape(origin.buffer),
                    origin.count,
                    origin.type,
                    result.buffer,
                    Storage.shape(result.buffer),
                    result.count,
                    result.type,
                    target.rank,
                    target.displacement,
                    target.count,
                    target.type,
                    op.code(),
                    wantsRequest));
    hold(target.rank, origin.buffer, result.buffer);
    return request;
  }

  /** {@code MPI_Compare_and_swap}. */
  public void compareAndSwap(
      Buffer origin, Buffer compare, Buffer result, Type type, int rank, long displacement) {
    Blocking.run(
        () ->
            Windows.compareAndSwap(
                handle,
                origin,
                Storage.shape(origin),
                compare,
                Storage.shape(compare),
                result,
                Storage.shape(result),
                type,
                rank,
                displacement));
    hold(rank, origin, compare, result);
  }

  /** {@code MPI_Win_fence}. */
  public void fence(int assertion) {
    settle(null, () -> Windows.fence(handle, assertion));
  }

  /** {@code MPI_Win_lock}. */
  public void lock(int lockType, int rank, int assertion) {
    Blocking.run(() -> Windows.lock(handle, lockType, rank, assertion));
  }

  /** {@code MPI_Win_unlock}. */
  public void unlock(int rank) {
    settle(rank, () -> Windows.unlock(handle, rank));
  }

  /** {@code MPI_Win_lock_all}. */
  public void lockAll(int assertion) {
    Blocking.run(() -> Windows.lockAll(handle, assertion));
  }

  /** {@code MPI_Win_unlock_all}. */
  public void unlockAll() {
    settle(null, () -> Windows.unlockAll(handle));
  }

  /** {@code MPI_Win_flush}, or {@code MPI_Win_flush_local}. */
  public void flush(int rank, boolean local) {
    settle(rank, () -> Windows.flush(handle, rank, local));
  }

  /** {@code MPI_Win_flush_all}, or {@code MPI_Win_flush_local_all}. */
  public void flushAll(boolean local) {
    settle(null, () -> Windows.flushAll(handle, local));
  }

  /** {@code MPI_Win_sync}. */
  public void sync() {
    Windows.sync(handle);
  }

  /** {@code MPI_Win_start}. */
  public void start(Members group, int assertion) {
    Blocking.run(() -> Windows.start(handle, group, assertion));
  }

  /** {@code MPI_Win_complete}. */
  public void complete() {
    settle(null, () -> Windows.complete(handle));
  }

  /** {@code MPI_Win_post}. */
  public void post(Members group, int assertion) {
    Windows.post(handle, group, assertion);
  }

  /** {@code MPI_Win_test}. */
  public boolean test() {
    return Windows.test(handle);
  }

  /** {@code MPI_Win_wait}. */
  public void waitFor() {
    Blocking.run(() -> Windows.waitFor(handle));
  }

  /**
   * {@code MPI_Win_free}. It ends the epochs that are open, and throws if a thread uses the window.
   */
  public void free() {
    Lifecycle.ensureRunning();
    Outstanding.sweep(true);
    settle(null, () -> Windows.free(handle));
    OPEN.remove(this);
    exposed.clear();
    Leases.orphan(lentBytes.get());
  }

  /** Frees the window, unless it has been freed or MPI has ended. */
  @Override
  public void close() {
    if (isOpen() && Lifecycle.isRunning()) {
      free();
    }
  }

  /** Call after issuing, so that no other thread's earlier flush lets go of the buffers. */
  private void hold(int target, Buffer... buffers) {
    if (target != Numbering.PROC_NULL) {
      synchronized (inUse) {
        Collections.addAll(
            inUse.computeIfAbsent(
                target, rank -> Collections.newSetFromMap(new IdentityHashMap<>(4))),
            buffers);
      }
    }
  }

  /**
   * Makes a call that finishes the operations on a target, or on all, and lets their buffers go.
   */
  private void settle(Integer target, Runnable call) {
    Map<Integer, Set<Buffer>> finishing = new HashMap<>();
    synchronized (inUse) {
      for (Integer rank : target == null ? new ArrayList<>(inUse.keySet()) : List.of(target)) {
        Set<Buffer> buffers = inUse.remove(rank);
        if (buffers != null) {
          finishing.put(rank, buffers);
        }
      }
    }
    try {
      Blocking.run(call);
    } catch (RuntimeException | Error e) {
      finishing.forEach((rank, buffers) -> hold(rank, buffers.toArray(new Buffer[0])));
      throw e;
    }
    Reference.reachabilityFence(finishing);
  }
}
