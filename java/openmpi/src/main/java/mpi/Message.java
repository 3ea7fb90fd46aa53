package mpi;

import java.nio.Buffer;
import mpi4j.Errors;
import mpi4j.Handles;
import mpi4j.Operation;
import mpi4j.PointToPoint;
import mpi4j.Type;

/**
 * A message that a probe has taken, so that no other receive can. A receive makes this null again,
 * unless its buffer is refused.
 */
public final class Message {
  private PointToPoint.Found found;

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
    return take(PointToPoint.probe(Handles.of(comm), source, tag, true, true));
  }

  /** Takes a message that waits, or returns null ({@code MPI_Improbe}). */
  public Status imProbe(int source, int tag, Comm comm) throws MPIException {
    return take(PointToPoint.probe(Handles.of(comm), source, tag, false, true));
  }

  /** Receives the message ({@code MPI_Mrecv}). */
  public Status mRecv(Object buf, int count, Datatype type) throws MPIException {
    try {
      Status status =
          PointToPoint.receive(
              origin(),
              buf,
              0,
              count,
              Datatype.type(type),
              found.source(),
              found.tag(),
              Status.FACTORY);
      found = null;
      return status;
    } catch (MPIException e) {
      if (e.getErrorClass() == MPI.ERR_TRUNCATE) {
        found = null;
      }
      throw e;
    }
  }

  /** Starts to receive the message ({@code MPI_Imrecv}). */
  public Request imRecv(Buffer buf, int count, Datatype type) throws MPIException {
    return imRecv((Object) buf, count, type);
  }

  /** As {@link #imRecv(Buffer, int, Datatype)}, for an array. */
  public Request imRecv(Object buf, int count, Datatype type) throws MPIException {
    Operation operation =
        PointToPoint.startReceive(
            origin(), buf, 0, count, Datatype.type(type), found.source(), found.tag());
    found = null;
    return new Request(operation);
  }

  /** Receives a message from {@link Comm#sendObject}, whose sender the probe has told. */
  public <T> T mRecvObject(Class<T> type) throws MPIException {
    T[] slot = ObjectCalls.slot(type);
    imRecv(slot, 1, new Datatype(Type.OBJECT)).waitFor();
    return slot[0];
  }

  private Status take(PointToPoint.Found match) {
    if (match == null) {
      return null;
    }
    found = match;
    return match.status(Status.FACTORY);
  }

  /** Returns the handle to receive from. */
  private long origin() {
    if (found == null) {
      throw Errors.raise(MPI.ERR_REQUEST, "the message is null: probe for one first");
    }
    return isNoProc() ? Handles.SELF : found.message();
  }
}
