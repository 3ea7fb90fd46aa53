package mpi4j.internal;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * A window. Sizes and units are bytes, an info is keys and values in turn or null, and assertions
 * and lock types have Open MPI's numbers. It keeps every buffer alive for as long as MPI may use
 * it.
 */
@SuppressWarnings("try") // A span is only closed.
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
  private final Map<Long, Exposed> exposed = new ConcurrentHashMap<>();

  private final BuffersInUse inUse;

  private record Exposed(Object memory, ArenaHold hold) {}

  private Window(long comm, LongSupplier maker) {
    rank = Communicators.rank(comm);
    inUse = new BuffersInUse(Communicators.size(comm));
    handle = Blocking.call(maker::getAsLong);
    OPEN.add(this);
  }

  /** {@code MPI_Win_create}, over the first bytes of a direct buffer or a native segment. */
  public static Window create(long comm, Object base, long bytes, long unit, String[] info) {
    ArenaHold hold = ArenaHold.keep(ArenaHold.add(null, comm, base));
    try {
      Window window =
          new Window(
              comm,
              () ->
                  Windows.create(
                      comm, addressIfDirect(base), Storage.shape(base), bytes, unit, info));
      window.exposed.put(0L, new Exposed(base, hold));
      hold = null;
      return window;
    } finally {
      ArenaHold.release(hold);
    }
  }

  /** {@code MPI_Win_allocate}, or {@code MPI_Win_allocate_shared}. */
  public static Window allocate(long comm, long bytes, long unit, boolean shared, String[] info) {
    Leases.reclaim();
    return new Window(comm, () -> Windows.allocate(comm, bytes, unit, shared, info));
  }

  /** {@code MPI_Win_create_dynamic}. */
  public static Window createDynamic(long comm, String[] info) {
    return new Window(comm, () -> Windows.createDynamic(comm, info));
  }

  /** Returns the bytes in an element of a buffer, which are 1 for a segment and for null. */
  public static int elementSize(Object buffer) {
    return 1 << Storage.shift(Storage.shape(buffer));
  }

  /** Returns the displacement at which other ranks reach a buffer in a dynamic window. */
  public static long address(Object base) {
    ArenaHold.release(ArenaHold.add(null, Handles.NULL, base));
    return addressOfWritable(base);
  }

  private static long addressOfWritable(Object base) {
    long shape = Storage.shape(Errors.require(base, "base"));
    if (!Storage.isDirect(shape) || Storage.isReadOnly(shape)) {
      throw Errors.raise(
          ErrorClass.BUFFER,
          "base must be a direct buffer or a native segment that can be written");
    }
    return addressIfDirect(base);
  }

  /** Memory without bytes has none either. */
  private static long addressIfDirect(Object base) {
    long shape = Storage.shape(base);
    if (!Storage.isDirect(shape) || Storage.length(shape) == 0) {
      return 0;
    }
    return Storage.isSegment(shape) ? Segments.address(base) : Windows.address(base);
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
  public void attach(Object base, long bytes) {
    long address = addressOfWritable(base);
    ArenaHold hold = ArenaHold.keep(ArenaHold.add(null, handle, base));
    try {
      Windows.attach(handle, address, Storage.shape(base), bytes);
      exposed.put(address, new Exposed(base, hold));
      hold = null;
    } finally {
      ArenaHold.release(hold);
    }
  }

  /** {@code MPI_Win_detach}. */
  public void detach(Object base) {
    long address = addressOfWritable(base);
    Windows.detach(handle, address);
    withdraw(address);
  }

  private void withdraw(long address) {
    Exposed gone = exposed.remove(address);
    ArenaHold.release(gone == null ? null : gone.hold);
  }

  /** {@code MPI_Win_get_group}. */
  public long group() {
    return Windows.group(handle);
  }

  /** {@code MPI_Win_get_info}. */
  public String[] info() {
    return Windows.info(handle);
  }

  /** {@code MPI_Win_set_info}. */
  public void setInfo(String[] info) {
    Blocking.run(() -> Windows.setInfo(handle, info));
  }

  /** Sets what reports call it. */
  public void rename(String name) {
    Windows.rename(handle, name);
  }

  /** Sets whether errors end the job. */
  public void setFatal(boolean fatal) {
    Windows.setFatal(handle, fatal);
  }

  /** {@code MPI_Get}, of bytes into the start of a direct buffer. */
  public void get(Buffer into, int bytes, int rank, long displacement) {
    access(
        Call.of(Operation.GET, handle)
            .receive(into, 0, bytes, Datatype.BYTE)
            .target(rank, displacement, bytes, Datatype.BYTE));
  }

  /** Makes a one-sided call, and holds its buffers until a later call finishes it. */
  public void access(Call described) {
    StandIn standIn = StandIn.of(described);
    Call call = standIn == null ? described : standIn.call;
    int target = call.destination();
    Object origin = call.sending().buffer();
    Object result = call.receiving().buffer();
    Object compared = call.target().buffer();
    try {
      origin = held(origin);
      result = held(result);
      compared = held(compared);
      call.run();
    } catch (RuntimeException | Error e) {
      for (Object unused : new Object[] {origin, result, compared}) {
        ArenaHold.release(unused instanceof ArenaHold hold ? hold : null);
      }
      if (standIn != null) {
        standIn.free();
      }
      throw e;
    }
    inUse.hold(target, origin);
    inUse.hold(target, result);
    inUse.hold(target, compared);
    inUse.hold(target, standIn);
  }

  /** Returns what keeps a buffer's memory alive: a hold on its arena, or else the buffer itself. */
  private Object held(Object buffer) {
    ArenaHold hold = ArenaHold.add(null, handle, buffer);
    return hold == null ? buffer : hold;
  }

  /** Starts a one-sided call whose request finishes it locally. */
  public <R extends Request> R start(Call call, R request) {
    StandIn standIn = StandIn.of(call);
    if (standIn == null) {
      return call.start(request);
    }
    try {
      return standIn.call.start(Requests.whenComplete(request, standIn));
    } catch (RuntimeException | Error e) {
      standIn.free();
      throw e;
    }
  }

  /** {@code MPI_Win_fence}. */
  public void fence(int assertion) {
    try (Span span = Span.of("fence")) {
      inUse.finishAll(() -> Windows.fence(handle, assertion));
    }
  }

  /** {@code MPI_Win_lock}. */
  public void lock(int lockType, int rank, int assertion) {
    try (Span span = Span.of("lock")) {
      Blocking.run(() -> Windows.lock(handle, lockType, rank, assertion));
    }
  }

  /** {@code MPI_Win_unlock}. */
  public void unlock(int rank) {
    try (Span span = Span.of("unlock")) {
      inUse.finish(rank, () -> Windows.unlock(handle, rank));
    }
  }

  /** {@code MPI_Win_lock_all}. */
  public void lockAll(int assertion) {
    try (Span span = Span.of("lockAll")) {
      Blocking.run(() -> Windows.lockAll(handle, assertion));
    }
  }

  /** {@code MPI_Win_unlock_all}. */
  public void unlockAll() {
    try (Span span = Span.of("unlockAll")) {
      inUse.finishAll(() -> Windows.unlockAll(handle));
    }
  }

  /** {@code MPI_Win_flush}, or {@code MPI_Win_flush_local}. */
  public void flush(int rank, boolean local) {
    try (Span span = Span.of(local ? "flushLocal" : "flush")) {
      inUse.finish(rank, () -> Windows.flush(handle, rank, local));
    }
  }

  /** {@code MPI_Win_flush_all}, or {@code MPI_Win_flush_local_all}. */
  public void flushAll(boolean local) {
    try (Span span = Span.of(local ? "flushLocalAll" : "flushAll")) {
      inUse.finishAll(() -> Windows.flushAll(handle, local));
    }
  }

  /** {@code MPI_Win_sync}. */
  public void sync() {
    Windows.sync(handle);
    FreedReceives.deliver();
  }

  /** {@code MPI_Win_start}. */
  public void start(Group group, int assertion) {
    Blocking.run(() -> Windows.start(handle, group, assertion));
  }

  /** {@code MPI_Win_complete}. */
  public void complete() {
    inUse.finishAll(() -> Windows.complete(handle));
  }

  /** {@code MPI_Win_post}. */
  public void post(Group group, int assertion) {
    Windows.post(handle, group, assertion);
  }

  /** {@code MPI_Win_test}. */
  public boolean test() {
    boolean hasEnded = Windows.test(handle);
    FreedReceives.deliver();
    return hasEnded;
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
    Outstanding.testAll();
    inUse.finishAll(() -> Windows.free(handle));
    OPEN.remove(this);
    exposed.keySet().forEach(this::withdraw);
    Leases.orphan(lentBytes.get());
  }

  /** Frees the window, unless it has been freed or MPI has ended. */
  @Override
  public void close() {
    if (isOpen() && Lifecycle.isRunning()) {
      free();
    }
  }
}
