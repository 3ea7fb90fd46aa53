package mpi4j.internal;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * A file that the ranks of a communicator have opened. An info is keys and values in turn or null,
 * and modes have Open MPI's numbers.
 */
@SuppressWarnings("try") // A span is only closed.
public final class File implements AutoCloseable {
  private final long handle;
  private volatile boolean closed;

  private volatile Split split;

  /** Requests that have failed after they were started. */
  private final Queue<Failed> failed = new ConcurrentLinkedQueue<>();

  private record Failed(Request request, boolean wasFreed) {}

  /** A split collective, which did all its work when it began. */
  private record Split(Operation operation, long bytes) {}

  /** {@code MPI_File_open}. */
  public File(long comm, String name, int mode, String[] info) {
    handle = Blocking.call(() -> Files.open(Handles.FILE_NULL, comm, name, mode, info));
  }

  /** {@code MPI_File_delete}. */
  public static void delete(String name, String[] info) {
    Files.delete(Handles.FILE_NULL, name, info);
  }

  /** Has the next collective transfer of a file fail on all its ranks. */
  public static void failNext(long file, int errorClass, String message) {
    Files.failNext(file, errorClass, message);
  }

  /** Returns the handle, and throws unless it is live. */
  public long liveHandle() {
    mode();
    return handle;
  }

  /** Sets whether errors end the job. */
  public void setFatal(boolean fatal) {
    Files.setFatal(handle, fatal);
  }

  /** {@code MPI_File_get_amode}. */
  public int mode() {
    return Files.mode(handle);
  }

  /** {@code MPI_File_get_size}. */
  public long size() {
    return Files.size(handle);
  }

  /** {@code MPI_File_set_size}. */
  public void setSize(long bytes) {
    whenQuiet(() -> Files.setSize(handle, bytes));
  }

  /** {@code MPI_File_preallocate}. */
  public void preallocate(long bytes) {
    whenQuiet(() -> Files.preallocate(handle, bytes));
  }

  /** {@code MPI_File_get_group}. */
  public long group() {
    return Files.group(handle);
  }

  /** {@code MPI_File_get_info}. */
  public String[] info() {
    return Files.info(handle);
  }

  /** {@code MPI_File_set_info}. */
  public void setInfo(String[] info) {
    Blocking.run(() -> Files.setInfo(handle, info));
  }

  /** {@code MPI_File_get_atomicity}. */
  public boolean isAtomic() {
    return Files.isAtomic(handle);
  }

  /** {@code MPI_File_set_atomicity}. */
  public void setAtomic(boolean atomic) {
    Blocking.run(() -> Files.setAtomic(handle, atomic));
  }

  /** {@code MPI_File_sync}. */
  public void sync() {
    whenQuiet(
        () -> {
          passOnUnseenFailure();
          Files.sync(handle);
        });
  }

  /** {@code MPI_File_set_view}. */
  public void setView(
      long displacement, Datatype etype, Datatype filetype, String representation, String[] info) {
    Datatype unit = RecordType.inFile(etype);
    Datatype tile = RecordType.inFile(filetype);
    whenQuiet(() -> Files.setView(handle, displacement, unit, tile, representation, info));
  }

  /** {@code MPI_File_get_position}, or {@code MPI_File_get_position_shared}. */
  public long position(boolean shared) {
    return Files.position(handle, shared);
  }

  /** {@code MPI_File_seek}, or {@code MPI_File_seek_shared}. */
  public void seek(long offset, int whence, boolean shared) {
    Blocking.run(() -> Files.seek(handle, offset, whence, shared));
  }

  /** {@code MPI_File_get_byte_offset}. */
  public long byteOffset(long offset) {
    return Files.byteOffset(handle, offset);
  }

  /** Begins {@code MPI_File_read} or its kin. Only those with an explicit offset use it. */
  public Call read(Operation operation, long offset, Object buf, long count, Datatype type) {
    return Call.of(operation, handle).receive(buf, 0, count, type).at(offset);
  }

  /** As {@link #read}, for {@code MPI_File_write} and its kin. */
  public Call write(Operation operation, long offset, Object buf, long count, Datatype type) {
    return Call.of(operation, handle).send(buf, 0, count, type).at(offset);
  }

  /** {@code MPI_File_iread} and its kin, for a call from {@link #read} or {@link #write}. */
  public <R extends Request> R start(Call call, R request) {
    Request started = request;
    started.isActive = true;
    started.onComplete = bytes -> conclude(started, bytes);
    return call.start(request);
  }

  /** Gives a request that the engine has finished its true outcome, and remembers a failure. */
  private void conclude(Request request, long reported) {
    if (request.handle() == Handles.NULL) {
      return;
    }
    long bytes = -1;
    try {
      bytes = Files.outcome(handle, request.handle(), reported);
      request.bytes = bytes;
    } finally {
      if (bytes < 0) {
        failed.add(new Failed(request, !request.isActive));
      }
    }
  }

  /** Has the next sync or close throw the failure of a request that the program has not seen. */
  private void passOnUnseenFailure() {
    for (Failed next = failed.poll(); next != null; next = failed.poll()) {
      try {
        if (next.wasFreed || next.request.isActive) {
          next.request.ensureSucceeded(Numbering.UNDEFINED);
        }
      } catch (RuntimeException e) {
        String message = "a transfer that was not waited for has failed: " + e.getMessage();
        Files.failNext(handle, ErrorClass.IO, message);
      }
    }
  }

  /**
   * {@code MPI_File_read_all_begin} and its kin, for a call from {@link #read} or {@link #write}.
   */
  public void begin(Call call) {
    try (Span span = Span.ofCaller()) {
      if (split != null) {
        Files.failNext(handle, ErrorClass.REQUEST, "another split collective has not ended");
      }
      split = new Split(call.operation(), call.run());
    }
  }

  /** {@code MPI_File_read_all_end} and its kin. */
  public <S> S end(Operation operation, StatusFactory<S> factory) {
    try (Span span = Span.ofCaller()) {
      liveHandle();
      Split begun = split;
      if (begun == null || begun.operation != operation) {
        throw Errors.raise(handle, ErrorClass.REQUEST, "no such split collective has begun", null);
      }
      split = null;
      return factory.create(
          Numbering.ANY_SOURCE,
          Numbering.ANY_TAG,
          begun.bytes,
          false,
          Numbering.UNDEFINED,
          null,
          0);
    }
  }

  /** {@code MPI_File_close}. It does nothing to a closed file. */
  @Override
  public void close() {
    if (!closed && !Lifecycle.isFinalized()) {
      whenQuiet(
          () -> {
            passOnUnseenFailure();
            try {
              Files.close(handle);
            } finally {
              closed = !Files.isOpen(handle);
            }
          });
    }
  }

  /** Makes a call that MPI forbids while transfers are under way, once they have finished. */
  private void whenQuiet(Runnable call) {
    Lifecycle.ensureRunning();
    for (Request request : Outstanding.allUnfinished()) {
      if (request.owner == handle) {
        Completion.await(request);
      }
    }
    Blocking.run(call);
  }
}
