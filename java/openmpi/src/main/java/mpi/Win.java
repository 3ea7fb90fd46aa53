package mpi;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import mpi4j.internal.Errhandlers;
import mpi4j.internal.Errors;
import mpi4j.internal.Handles;
import mpi4j.internal.Window;

/**
 * A window: memory that other ranks read and write without this one's help.
 *
 * <p>Its memory is a direct buffer or a native {@code MemorySegment}, or is allocated for it. The
 * general form of each one-sided call is in {@link WinOperations}.
 */
public final class Win extends WinOperations implements Freeable, AutoCloseable {
  /** The handle of no window. */
  public static final int WIN_NULL = 0;

  /** Allocated memory that other ranks reach only by one-sided calls. */
  public static final int FLAVOR_PRIVATE = 0;

  /** Allocated memory that the ranks, all on one node, also reach directly. */
  public static final int FLAVOR_SHARED = 1;

  private volatile int errhandlerKind = Errhandlers.DEFAULT;
  private final Attributes attributes = new Attributes(Win.class, "");

  private Win(Window window) {
    super(window);
  }

  /** As the general form. */
  public Win(Buffer base, int size, int dispUnit, Info info, Comm comm) throws MPIException {
    this(base, (long) size, dispUnit, info, comm);
  }

  /**
   * Exposes a buffer. Size and unit are in its elements, which for a segment are bytes ({@code
   * MPI_Win_create}).
   */
  public Win(Object base, long size, int dispUnit, Info info, Comm comm) throws MPIException {
    this(
        Window.create(
            Handles.of(comm), base, bytes(size, base), bytes(dispUnit, base), Info.entries(info)));
  }

  /**
   * As {@link #allocate} or {@link #allocateShared}, by flavor. Size and unit are in elements of
   * {@code base}, which is not otherwise used.
   */
  public Win(int size, int dispUnit, Info info, Comm comm, Buffer base, int flavor)
      throws MPIException {
    this(
        Window.allocate(
            Handles.of(comm),
            bytes(size, base),
            bytes(dispUnit, base),
            isShared(comm, flavor),
            Info.entries(info)));
  }

  /** Makes a window to which memory is attached later ({@code MPI_Win_create_dynamic}). */
  public Win(Info info, Comm comm) throws MPIException {
    this(Window.createDynamic(Handles.of(comm), Info.entries(info)));
  }

  /** Returns a window of new memory. Size and unit are in bytes ({@code MPI_Win_allocate}). */
  public static Win allocate(long size, int dispUnit, Info info, Comm comm) throws MPIException {
    return new Win(Window.allocate(Handles.of(comm), size, dispUnit, false, Info.entries(info)));
  }

  /**
   * Returns a window of new memory that the ranks of a node share. Size and unit are in bytes
   * ({@code MPI_Win_allocate_shared}).
   */
  public static Win allocateShared(long size, int dispUnit, Info info, Comm comm)
      throws MPIException {
    return new Win(Window.allocate(Handles.of(comm), size, dispUnit, true, Info.entries(info)));
  }

  // Memory

  /**
   * Returns this rank's allocated memory in native byte order. The buffer stays valid after the
   * window is freed.
   */
  public ByteBuffer getBuffer() throws MPIException {
    return window.memory(window.rank());
  }

  /** As {@link #getBuffer()}, for any rank of a shared window ({@code MPI_Win_shared_query}). */
  public ByteBuffer getBuffer(int rank) throws MPIException {
    return window.memory(rank);
  }

  /** As {@link #getBuffer(int)}, for part of memory that may exceed 2 GiB. The units are bytes. */
  public ByteBuffer getBuffer(int rank, long offset, int length) throws MPIException {
    return window.memory(rank, offset, length);
  }

  /** Returns the bytes of a rank's memory. */
  public long getSize(int rank) throws MPIException {
    return window.size(rank);
  }

  /** Adds {@code size} elements of a buffer to a dynamic window ({@code MPI_Win_attach}). */
  public void attach(Object base, long size) throws MPIException {
    window.attach(base, bytes(size, base));
  }

  /** As the general form of {@code attach}. */
  public void attach(Buffer base, int size) throws MPIException {
    attach(base, (long) size);
  }

  /** Takes an attached buffer out again ({@code MPI_Win_detach}). */
  public void detach(Object base) throws MPIException {
    window.detach(base);
  }

  /** As the general form of {@code detach}. */
  public void detach(Buffer base) throws MPIException {
    detach((Object) base);
  }

  /**
   * Returns the displacement at which other ranks reach a buffer once it is attached ({@code
   * MPI_Get_address}).
   */
  public static long getAddress(Object base) throws MPIException {
    return Window.address(base);
  }

  /** As the general form of {@code getAddress}. */
  public static long getAddress(Buffer base) throws MPIException {
    return getAddress((Object) base);
  }

  // The forms with int counts, to which programs for Open MPI's own bindings link

  /** As the general form of {@code put}. */
  public void put(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    put(origin, (long) orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** As the general form of {@code put}. */
  public void put(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    put(origin, (long) orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** As the general form of {@code rPut}. */
  public final Request rPut(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return rPut(origin, (long) orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** As the general form of {@code rPut}. */
  public Request rPut(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return rPut(origin, (long) orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** As the general form of {@code get}. */
  public void get(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    get(origin, (long) orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** As the general form of {@code get}. */
  public void get(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    get(origin, (long) orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** As the general form of {@code rGet}. */
  public final Request rGet(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return rGet(origin, (long) orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** As the general form of {@code rGet}. */
  public Request rGet(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return rGet(origin, (long) orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** As the general form of {@code accumulate}. */
  public void accumulate(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    accumulate(
        origin, (long) orgCount, orgType, targetRank, targetDisp, targetCount, targetType, op);
  }

  /** As the general form of {@code accumulate}. */
  public void accumulate(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    accumulate(
        origin, (long) orgCount, orgType, targetRank, targetDisp, targetCount, targetType, op);
  }

  /** As the general form of {@code rAccumulate}. */
  public Request rAccumulate(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    return rAccumulate(
        origin, (long) orgCount, orgType, targetRank, targetDisp, targetCount, targetType, op);
  }

  /** As the general form of {@code rAccumulate}. */
  public Request rAccumulate(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    return rAccumulate(
        origin, (long) orgCount, orgType, targetRank, targetDisp, targetCount, targetType, op);
  }

  /** As the general form of {@code getAccumulate}. */
  public void getAccumulate(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      Buffer resultAddr,
      int resultCount,
      Datatype resultType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    getAccumulate(
        origin,
        (long) orgCount,
        orgType,
        resultAddr,
        resultCount,
        resultType,
        targetRank,
        targetDisp,
        targetCount,
        targetType,
        op);
  }

  /** As the general form of {@code getAccumulate}. */
  public void getAccumulate(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      Buffer resultAddr,
      int resultCount,
      Datatype resultType,
      int targetRank,
      long targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    getAccumulate(
        origin,
        (long) orgCount,
        orgType,
        resultAddr,
        resultCount,
        resultType,
        targetRank,
        targetDisp,
        targetCount,
        targetType,
        op);
  }

  /** As the general form of {@code rGetAccumulate}. */
  public Request rGetAccumulate(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      Buffer resultAddr,
      int resultCount,
      Datatype resultType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    return rGetAccumulate(
        origin,
        (long) orgCount,
        orgType,
        resultAddr,
        resultCount,
        resultType,
        targetRank,
        targetDisp,
        targetCount,
        targetType,
        op);
  }

  /** As the general form of {@code rGetAccumulate}. */
  public Request rGetAccumulate(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      Buffer resultAddr,
      int resultCount,
      Datatype resultType,
      int targetRank,
      long targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    return rGetAccumulate(
        origin,
        (long) orgCount,
        orgType,
        resultAddr,
        resultCount,
        resultType,
        targetRank,
        targetDisp,
        targetCount,
        targetType,
        op);
  }

  /** As the general form of {@code fetchAndOp}. */
  public void fetchAndOp(
      Buffer origin, Buffer resultAddr, Datatype dataType, int targetRank, int targetDisp, Op op)
      throws MPIException {
    fetchAndOp((Object) origin, resultAddr, dataType, targetRank, targetDisp, op);
  }

  /** As the general form of {@code fetchAndOp}. */
  public void fetchAndOp(
      Buffer origin, Buffer resultAddr, Datatype dataType, int targetRank, long targetDisp, Op op)
      throws MPIException {
    fetchAndOp((Object) origin, resultAddr, dataType, targetRank, targetDisp, op);
  }

  /** As the general form of {@code compareAndSwap}. */
  public void compareAndSwap(
      Buffer origin,
      Buffer compareAddr,
      Buffer resultAddr,
      Datatype targetType,
      int targetRank,
      int targetDisp)
      throws MPIException {
    compareAndSwap((Object) origin, compareAddr, resultAddr, targetType, targetRank, targetDisp);
  }

  /** As the general form of {@code compareAndSwap}. */
  public void compareAndSwap(
      Buffer origin,
      Buffer compareAddr,
      Buffer resultAddr,
      Datatype targetType,
      int targetRank,
      long targetDisp)
      throws MPIException {
    compareAndSwap((Object) origin, compareAddr, resultAddr, targetType, targetRank, targetDisp);
  }

  // Epochs

  /** Ends all ranks' operations, and opens the next epoch ({@code MPI_Win_fence}). */
  public void fence(int assertion) throws MPIException {
    window.fence(assertion);
  }

  /** Opens an epoch in which this rank reaches a group's memory ({@code MPI_Win_start}). */
  public void start(Group group, int assertion) throws MPIException {
    window.start(Group.core(group), assertion);
  }

  /** Ends the epoch of {@link #start} ({@code MPI_Win_complete}). */
  public void complete() throws MPIException {
    window.complete();
  }

  /** Lets a group reach this rank's memory ({@code MPI_Win_post}). */
  public void post(Group group, int assertion) throws MPIException {
    window.post(Group.core(group), assertion);
  }

  /** Waits until the group of {@link #post} has completed ({@code MPI_Win_wait}). */
  public void waitFor() throws MPIException {
    window.waitFor();
  }

  /** Acts as {@link #waitFor} and returns true, if that would not wait ({@code MPI_Win_test}). */
  public boolean test() throws MPIException {
    return window.test();
  }

  /** Opens an epoch on one rank, with LOCK_EXCLUSIVE or LOCK_SHARED ({@code MPI_Win_lock}). */
  public void lock(int lockType, int rank, int assertion) throws MPIException {
    window.lock(lockType, rank, assertion);
  }

  /** Finishes the operations on a rank, and ends its lock ({@code MPI_Win_unlock}). */
  public void unlock(int rank) throws MPIException {
    window.unlock(rank);
  }

  /** Takes a shared lock on every rank ({@code MPI_Win_lock_all}). */
  public void lockAll(int assertion) throws MPIException {
    window.lockAll(assertion);
  }

  /** Finishes all operations, and ends {@link #lockAll} ({@code MPI_Win_unlock_all}). */
  public void unlockAll() throws MPIException {
    window.unlockAll();
  }

  /** Finishes the operations on a locked rank ({@code MPI_Win_flush}). */
  public void flush(int targetRank) throws MPIException {
    window.flush(targetRank, false);
  }

  /** Finishes the operations on all locked ranks ({@code MPI_Win_flush_all}). */
  public void flushAll() throws MPIException {
    window.flushAll(false);
  }

  /**
   * Makes the buffers of the operations on a locked rank usable again ({@code
   * MPI_Win_flush_local}).
   */
  public void flushLocal(int targetRank) throws MPIException {
    window.flush(targetRank, true);
  }

  /** As {@link #flushLocal}, for all locked ranks ({@code MPI_Win_flush_local_all}). */
  public void flushLocalAll() throws MPIException {
    window.flushAll(true);
  }

  /** Orders this rank's loads and stores with those of other ranks ({@code MPI_Win_sync}). */
  public void sync() throws MPIException {
    window.sync();
  }

  // Facts and lifetime

  /** Returns the window's ranks ({@code MPI_Win_get_group}). */
  public Group getGroup() throws MPIException {
    return new Group(window.group());
  }

  /** Returns a copy of the hints in use ({@code MPI_Win_get_info}). */
  public Info getInfo() throws MPIException {
    return new Info(window.info());
  }

  /** Sets hints ({@code MPI_Win_set_info}). */
  public void setInfo(Info info) throws MPIException {
    window.setInfo(Info.entries(info));
  }

  /** Returns the name ({@code MPI_Win_get_name}). */
  public String getName() throws MPIException {
    return attributes().name();
  }

  /** Sets the name ({@code MPI_Win_set_name}). */
  public void setName(String name) throws MPIException {
    attributes().rename(name);
    window.rename(getName());
  }

  /** Returns a new key for attributes of windows ({@code MPI_Win_create_keyval}). */
  public static int createKeyval() throws MPIException {
    return Attributes.createKeyval(Win.class);
  }

  /** Frees such a key ({@code MPI_Win_free_keyval}). */
  public static void freeKeyval(int keyval) throws MPIException {
    Attributes.freeKeyval(Win.class, keyval);
  }

  /** Stores a serialized copy of a value ({@code MPI_Win_set_attr}). */
  public void setAttr(int keyval, Object value) throws MPIException {
    attributes().set(window.handle(), keyval, value);
  }

  /**
   * Returns a new copy of an attribute, or null if it is unset. WIN_BASE is a Long. WIN_SIZE and
   * WIN_DISP_UNIT are Integers, in bytes, but a size from 2 GiB on is a Long ({@code
   * MPI_Win_get_attr}).
   */
  public Object getAttr(int keyval) throws MPIException {
    if (keyval == MPI.WIN_BASE) {
      return window.base();
    } else if (keyval == MPI.WIN_DISP_UNIT) {
      return window.unit(window.rank());
    } else if (keyval == MPI.WIN_SIZE) {
      long size = window.size(window.rank());
      return size > Integer.MAX_VALUE ? (Object) size : (Object) (int) size;
    }
    return attributes().get(window.handle(), keyval);
  }

  /** Unsets an attribute ({@code MPI_Win_delete_attr}). */
  public void deleteAttr(int keyval) throws MPIException {
    attributes().delete(window.handle(), keyval);
  }

  /** Sets what an error does. By default it throws ({@code MPI_Win_set_errhandler}). */
  public void setErrhandler(Errhandler errhandler) throws MPIException {
    window.setFatal(Errors.require(errhandler, "errhandler").fatal);
    errhandlerKind = errhandler.kind;
  }

  /** Returns what an error does ({@code MPI_Win_get_errhandler}). */
  public Errhandler getErrhandler() throws MPIException {
    window.liveHandle();
    return new Errhandler(errhandlerKind);
  }

  /**
   * Throws the error under the default handler, ends the job under a fatal one, and returns under
   * {@link MPI#ERRORS_RETURN} ({@code MPI_Win_call_errhandler}).
   */
  public void callErrhandler(int errorCode) throws MPIException {
    getErrhandler().call(window.handle(), errorCode);
  }

  /** Ends the open epochs and frees the window. All ranks call this ({@code MPI_Win_free}). */
  @Override
  public void free() throws MPIException {
    window.free();
  }

  /** Frees the window, unless it has been freed. */
  @Override
  public void close() throws MPIException {
    window.close();
  }

  private Attributes attributes() {
    window.liveHandle();
    return attributes;
  }

  private static long bytes(long elements, Object buffer) {
    // No memory is that large, and so the product cannot overflow.
    long most = Long.MAX_VALUE / Long.BYTES;
    return Math.max(-most, Math.min(elements, most)) * Window.elementSize(buffer);
  }

  private static boolean isShared(Comm comm, int flavor) {
    if (flavor != FLAVOR_PRIVATE && flavor != FLAVOR_SHARED) {
      throw Errors.raise(
          Handles.of(comm),
          MPI.ERR_ARG,
          "flavor " + flavor + " is not FLAVOR_PRIVATE or FLAVOR_SHARED",
          null);
    }
    return flavor == FLAVOR_SHARED;
  }
}
