package mpi4j;

import java.util.ArrayList;
import java.util.List;

/**
 * A file that the ranks of a communicator have opened. Hints are keys and values in turn or null,
 * and modes have Open MPI's numbers.
 */
public final class OpenFile implements AutoCloseable {
  private static final int KIND = 7;

  /** {@code MPI_FILE_NULL}, whose errors are always thrown. */
  private static final long NO_FILE = Handles.predefined(KIND, 0);

  private final long handle;
  private volatile boolean closed;

  /** Transfers that may be unfinished. Guarded by itself. */
  private final List<Transfer> pending = new ArrayList<>();

  private int pendingAfterPruning;
  private volatile Split split;

  /** Where in the view a transfer takes place. */
  public enum Pointer {
    EXPLICIT,
    OWN,
    SHARED
  }

  /**
   * A kind of transfer.
   *
   * @param writes whether data go to the file
   * @param pointer where
   * @param collective whether all ranks take part
   */
  public record Io(boolean writes, Pointer pointer, boolean collective) {}

  /** A split collective, which did all its work when it began. */
  private record Split(Io io, long bytes) {}

  /** {@code MPI_File_open}. */
  public OpenFile(long comm, String name, int mode, String[] hints) {
    handle = Blocking.call(() -> FileIo.open(NO_FILE, comm, name, mode, hints));
  }

  /** {@code MPI_File_delete}. */
  public static void delete(String name, String[] hints) {
    FileIo.delete(NO_FILE, name, hints);
  }

  /** Returns the handle, and throws unless it is live. */
  public long liveHandle() {
    mode();
    return handle;
  }

  /** Sets whether errors end the job. */
  public void setFatal(boolean fatal) {
    FileIo.setFatal(handle, fatal);
  }

  /** {@code MPI_File_get_amode}. */
  public int mode() {
    return FileIo.mode(handle);
  }

  /** {@code MPI_File_get_size}. */
  public long size() {
    return FileIo.size(handle);
  }

  /** {@code MPI_File_set_size}, or {@code MPI_File_preallocate} if the file may only grow. */
  public void resize(long bytes, boolean onlyGrows) {
    whenQuiet(() -> FileIo.resize(handle, bytes, onlyGrows));
  }

  /** {@code MPI_File_get_group}. */
  public Members group() {
    return FileIo.group(handle);
  }

  /** {@code MPI_File_get_info}. */
  public String[] info() {
    return FileIo.info(handle);
  }

  /** {@code MPI_File_set_info}. */
  public void setInfo(String[] hints) {
    Blocking.run(() -> FileIo.setInfo(handle, hints));
  }

  /** {@code MPI_File_get_atomicity}. */
  public boolean isAtomic() {
    return FileIo.isAtomic(handle);
  }

  /** {@code MPI_File_set_atomicity}. */
  public void setAtomic(boolean atomic) {
    Blocking.run(() -> FileIo.setAtomic(handle, atomic));
  }

  /** {@code MPI_File_sync}. */
  public void sync() {
    whenQuiet(() -> FileIo.sync(handle));
  }

  /** {@code MPI_File_set_view}. */
  public void setView(
      long displacement, Type etype, Type filetype, String representation, String[] hints) {
    whenQuiet(() -> FileIo.setView(handle, displacement, etype, filetype, representation, hints));
  }

  /** {@code MPI_File_get_position}, or {@code MPI_File_get_position_shared}. */
  public long position(boolean shared) {
    return FileIo.position(handle, shared);
  }

  /** {@code MPI_File_seek}, or {@code MPI_File_seek_shared}. */
  public void seek(long offset, int whence, boolean shared) {
    Blocking.run(() -> FileIo.seek(handle, offset, whence, shared));
  }

  /** {@code MPI_File_get_byte_offset}. */
  public long byteOffset(long offset) {
    return FileIo.byteOffset(handle, offset);
  }

  /** {@code MPI_File_read}, {@code MPI_File_write} and their kin. */
  public <S> S transfer(
      Io io, long offset, Object buf, int count, Type type, StatusFactory<S> factory) {
    return status(issue(io, offset, buf, count, type, true), factory);
  }

  /** {@code MPI_File_iread}, {@code MPI_File_iwrite} and their kin. */
  public Operation start(Io io, long offset, Object buf, int count, Type type) {
    long request = issue(io, offset, buf, count, type, false);
    Transfer transfer = Transfer.begin(handle, request, Storage.memory(buf), null);
    synchronized (pending) {
      if (pending.size() > 2 * pendingAfterPruning) {
        pending.removeIf(Transfer::isDone);
        pendingAfterPruning = pending.size();
      }
      pending.add(transfer);
    }
    return new Operation(transfer);
  }

  /** {@code MPI_File_read_all_begin} and its kin. */
  public void begin(Io io, long offset, Object buf, int count, Type type) {
    if (split != null) {
      throw Errors.raise(
          handle, ErrorClass.REQUEST, "another split collective has not ended", null);
    }
    split = new Split(io, issue(io, offset, buf, count, type, true));
  }

  /** {@code MPI_File_read_all_end} and its kin. */
  public <S> S end(Io io, StatusFactory<S> factory) {
    liveHandle();
    Split begun = split;
    if (begun == null || !begun.io.equals(io)) {
      throw Errors.raise(handle, ErrorClass.REQUEST, "no such split collective has begun", null);
    }
    split = null;
    return status(begun.bytes, factory);
  }

  /** {@code MPI_File_close}. It does nothing to a closed file. */
  @Override
  public void close() {
    if (!closed && !Lifecycle.isFinalized()) {
      whenQuiet(
          () -> {
            FileIo.close(handle);
            closed = true;
          });
    }
  }

  private long issue(Io io, long offset, Object buf, int count, Type type, boolean blocks) {
    return Blocking.call(
        () ->
            FileIo.transfer(
                handle,
                io.writes,
                io.pointer.ordinal(),
                offset,
                io.collective,
                Storage.memory(buf),
                Storage.shape(buf),
                Storage.place(buf, 0),
                count,
                type,
                blocks));
  }

  private static <S> S status(long bytes, StatusFactory<S> factory) {
    return factory.create(
        Numbering.ANY_SOURCE, Numbering.ANY_TAG, bytes, false, Numbering.UNDEFINED, null, 0);
  }

  /** Makes a call that MPI forbids while transfers are under way, once they have finished. */
  private void whenQuiet(Runnable call) {
    Lifecycle.ensureRunning();
    Transfer[] transfers;
    synchronized (pending) {
      transfers = pending.toArray(new Transfer[0]);
    }
    Transfer.complete(transfers, Transfer.Until.ALL);
    Blocking.run(call);
  }
}
