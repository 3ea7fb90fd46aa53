package mpi;

import static mpi.Datatype.type;
import static mpi4j.internal.Operation.ACCUMULATE;
import static mpi4j.internal.Operation.COMPARE_AND_SWAP;
import static mpi4j.internal.Operation.GET;
import static mpi4j.internal.Operation.GET_ACCUMULATE;
import static mpi4j.internal.Operation.PUT;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import mpi4j.internal.Call;
import mpi4j.internal.Errhandlers;
import mpi4j.internal.Errors;
import mpi4j.internal.Handles;
import mpi4j.internal.Window;

/**
 * A window: memory that other ranks read and write without this one's help.
 *
 * <p>All buffers are direct, and are kept alive for as long as MPI may use them. A target
 * displacement is in the target's units; in a dynamic window it is an {@link #getAddress address}.
 * An access outside the target's memory, or outside an epoch, throws before anything is sent.
 */
public final class Win implements Freeable, AutoCloseable {
  /** The handle of no window. */
  public static final int WIN_NULL = 0;

  /** Allocated memory that other ranks reach only by one-sided calls. */
  public static final int FLAVOR_PRIVATE = 0;

  /** Allocated memory that the ranks, all on one node, also reach directly. */
  public static final int FLAVOR_SHARED = 1;

  private final Window window;
  private volatile int errhandlerKind = Errhandlers.DEFAULT;
  private final Attributes attributes = new Attributes(Win.class, "");

  private Win(Window window) {
    this.window = window;
  }

  /** Exposes a buffer. Size and unit are in its elements ({@code MPI_Win_create}). */
  public Win(Buffer base, int size, int dispUnit, Info info, Comm comm) throws MPIException {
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
  public void attach(Buffer base, int size) throws MPIException {
    window.attach(base, bytes(size, base));
  }

  /** Takes an attached buffer out again ({@code MPI_Win_detach}). */
  public void detach(Buffer base) throws MPIException {
    window.detach(base);
  }

  /**
   * Returns the displacement at which other ranks reach a buffer once it is attached ({@code
   * MPI_Get_address}).
   */
  public static long getAddress(Buffer base) throws MPIException {
    return Window.address(base);
  }

  // Operations. Each has a form with a long displacement, for large and dynamic windows.

  /** Writes to a rank's memory ({@code MPI_Put}). */
  public void put(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    put(origin, orgCount, orgType, targetRank, (long) targetDisp, targetCount, targetType);
  }

  /** As the form with an int displacement. */
  public void put(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    window.access(
        Call.of(PUT, window.handle())
            .send(origin, 0, orgCount, like(orgType, targetType))
            .target(targetRank, targetDisp, targetCount, type(targetType)));
  }

  /** As {@code put} under a lock, with a request that completes it locally ({@code MPI_Rput}). */
  public final Request rPut(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return rPut(origin, orgCount, orgType, targetRank, (long) targetDisp, targetCount, targetType);
  }

  /** As the form with an int displacement. */
  public Request rPut(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return Call.of(PUT, window.handle())
        .send(origin, 0, orgCount, like(orgType, targetType))
        .target(targetRank, targetDisp, targetCount, type(targetType))
        .start(new Request());
  }

  /** Reads from a rank's memory ({@code MPI_Get}). */
  public void get(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    get(origin, orgCount, orgType, targetRank, (long) targetDisp, targetCount, targetType);
  }

  /** As the form with an int displacement. */
  public void get(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    window.access(
        Call.of(GET, window.handle())
            .receive(origin, 0, orgCount, like(orgType, targetType))
            .target(targetRank, targetDisp, targetCount, type(targetType)));
  }

  /** As {@code get} under a lock, with a request that completes it locally ({@code MPI_Rget}). */
  public final Request rGet(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return rGet(origin, orgCount, orgType, targetRank, (long) targetDisp, targetCount, targetType);
  }

  /** As the form with an int displacement. */
  public Request rGet(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      long targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return Call.of(GET, window.handle())
        .receive(origin, 0, orgCount, like(orgType, targetType))
        .target(targetRank, targetDisp, targetCount, type(targetType))
        .start(new Request());
  }

  /** Combines items with a rank's, each atomically ({@code MPI_Accumulate}). */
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
        origin, orgCount, orgType, targetRank, (long) targetDisp, targetCount, targetType, op);
  }

  /** As the form with an int displacement. */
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
    window.access(
        Call.of(ACCUMULATE, window.handle())
            .send(origin, 0, orgCount, like(orgType, targetType))
            .target(targetRank, targetDisp, targetCount, type(targetType))
            .op(Op.core(op, targetType)));
  }

  /**
   * As {@code accumulate} under a lock, with a request that completes it locally ({@code
   * MPI_Raccumulate}).
   */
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
        origin, orgCount, orgType, targetRank, (long) targetDisp, targetCount, targetType, op);
  }

  /** As the form with an int displacement. */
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
    return Call.of(ACCUMULATE, window.handle())
        .send(origin, 0, orgCount, like(orgType, targetType))
        .target(targetRank, targetDisp, targetCount, type(targetType))
        .op(Op.core(op, targetType))
        .start(new Request());
  }

  /** Accumulates, and fetches the items as they were ({@code MPI_Get_accumulate}). */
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
        orgCount,
        orgType,
        resultAddr,
        resultCount,
        resultType,
        targetRank,
        (long) targetDisp,
        targetCount,
        targetType,
        op);
  }

  /** As the form with an int displacement. */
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
    window.access(
        Call.of(GET_ACCUMULATE, window.handle())
            .send(origin, 0, orgCount, like(orgType, targetType))
            .receive(resultAddr, 0, resultCount, like(resultType, targetType))
            .target(targetRank, targetDisp, targetCount, type(targetType))
            .op(Op.core(op, targetType)));
  }

  /**
   * As {@code getAccumulate} under a lock, with a request that completes it locally ({@code
   * MPI_Rget_accumulate}).
   */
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
        orgCount,
        orgType,
        resultAddr,
        resultCount,
        resultType,
        targetRank,
        (long) targetDisp,
        targetCount,
        targetType,
        op);
  }

  /** As the form with an int displacement. */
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
    return Call.of(GET_ACCUMULATE, window.handle())
        .send(origin, 0, orgCount, like(orgType, targetType))
        .receive(resultAddr, 0, resultCount, like(resultType, targetType))
        .target(targetRank, targetDisp, targetCount, type(targetType))
        .op(Op.core(op, targetType))
        .start(new Request());
  }

  /** Accumulates one item, and fetches it as it was ({@code MPI_Fetch_and_op}). */
  public void fetchAndOp(
      Buffer origin, Buffer resultAddr, Datatype dataType, int targetRank, int targetDisp, Op op)
      throws MPIException {
    fetchAndOp(origin, resultAddr, dataType, targetRank, (long) targetDisp, op);
  }

  /** As the form with an int displacement. */
  public void fetchAndOp(
      Buffer origin, Buffer resultAddr, Datatype dataType, int targetRank, long targetDisp, Op op)
      throws MPIException {
    getAccumulate(
        origin, 1, dataType, resultAddr, 1, dataType, targetRank, targetDisp, 1, dataType, op);
  }

  /**
   * Fetches an integer, and atomically replaces it if it equals the one in {@code compareAddr}
   * ({@code MPI_Compare_and_swap}).
   */
  public void compareAndSwap(
      Buffer origin,
      Buffer compareAddr,
      Buffer resultAddr,
      Datatype targetType,
      int targetRank,
      int targetDisp)
      throws MPIException {
    compareAndSwap(origin, compareAddr, resultAddr, targetType, targetRank, (long) targetDisp);
  }

  /** As the form with an int displacement. */
  public void compareAndSwap(
      Buffer origin,
      Buffer compareAddr,
      Buffer resultAddr,
      Datatype targetType,
      int targetRank,
      long targetDisp)
      throws MPIException {
    window.access(
        Call.of(COMPARE_AND_SWAP, window.handle())
            .send(origin, 0, 1, type(targetType))
            .receive(resultAddr, 0, 1, type(targetType))
            .target(targetRank, targetDisp, 1, type(targetType))
            .compare(compareAddr));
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

  private static long bytes(int elements, Buffer buffer) {
    return (long) elements * Window.elementSize(buffer);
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

  /** Returns the datatype of a buffer at this rank, whose elements must be the target's. */
  private static mpi4j.internal.Datatype like(Datatype datatype, Datatype targetType) {
    mpi4j.internal.Datatype type = type(datatype);
    mpi4j.internal.Datatype target = type(targetType);
    if (type != target && type != null && target != null && type.base() != target.base()) {
      throw new IllegalArgumentException(
          "the datatype here is of "
              + type.base()
              + "s, but the target's is of "
              + target.base()
              + "s");
    }
    return type;
  }
}
