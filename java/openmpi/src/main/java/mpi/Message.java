package mpi;

import java.nio.Buffer;
import mpi4j.internal.Errors;
import mpi4j.internal.Handles;
import mpi4j.internal.Span;

/**
 * A message that a probe has taken, so that no other receive can. A receive makes this null again,
 * unless its buffer is refused.
 */
@SuppressWarnings("try") // A span is only closed.
public final class Message {
  private mpi4j.internal.Message found;

  /** Makes a null one, for a probe to fill. */
  public Message() {}

  /** Returns whether this holds no message. */
  public boolean isNull() {
    return found == null;
  }

  /** Returns whether this holds the empty message from {@link MPI#PROC_NULL}. */
  public boolean isNoProc() {
    return found != null && found.source() == MPI.PROC_NULL;
  }

  /** Waits for a message, and takes it ({@code MPI_Mprobe}). */
  public Status mProbe(int source, int tag, Comm comm) throws MPIException {
    return take(mpi4j.internal.Message.probe(Handles.of(comm), source, tag, true));
  }

  /** Takes a message that waits, or returns null ({@code MPI_Improbe}). */
  public Status imProbe(int source, int tag, Comm comm) throws MPIException {
    return take(mpi4j.internal.Message.probe(Handles.of(comm), source, tag, false));
  }

  /** Receives the message ({@code MPI_Mrecv}). */
  public Status mRecv(Object buf, long count, Datatype type) throws MPIException {
    try {
      Status status = found().receive(buf, count, Datatype.type(type)).run(Status.FACTORY);
      found = null;
      return status;
    } catch (MPIException e) {
      if (e.getErrorClass() == MPI.ERR_TRUNCATE) {
        found = null;
      }
      throw e;
    }
  }

  /** As the general form of {@code mRecv}. */
  public Status mRecv(Object buf, int count, Datatype type) throws MPIException {
    return mRecv(buf, (long) count, type);
  }

  /** As the general form of {@code imRecv}. */
  public Request imRecv(Buffer buf, int count, Datatype type) throws MPIException {
    return imRecv(buf, (long) count, type);
  }

  /** Starts to receive the message ({@code MPI_Imrecv}). */
  public Request imRecv(Object buf, long count, Datatype type) throws MPIException {
    Request request = found().receive(buf, count, Datatype.type(type)).start(new Request());
    found = null;
    return request;
  }

  /** As the general form of {@code imRecv}. */
  public Request imRecv(Object buf, int count, Datatype type) throws MPIException {
    return imRecv(buf, (long) count, type);
  }

  /** Receives a message from {@link Comm#sendObject}, whose sender the probe has told. */
  public <T> T mRecvObject(Class<T> type) throws MPIException {
    try (Span span = Span.of("mRecvObject")) {
      T[] slot = SingleObjects.slot(type);
      imRecv(slot, 1, new Datatype(mpi4j.internal.Datatype.OBJECT)).waitFor();
      return slot[0];
    }
  }

  private Status take(mpi4j.internal.Message match) {
    if (match == null) {
      return null;
    }
    found = match;
    return match.status(Status.FACTORY);
  }

  private mpi4j.internal.Message found() {
    if (found == null) {
      throw Errors.raise(MPI.ERR_REQUEST, "the message is null: probe for one first");
    }
    return found;
  }
}
