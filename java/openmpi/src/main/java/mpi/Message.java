package mpi;

import java.nio.Buffer;
import mpi4j.Errors;
import mpi4j.Handles;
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
    return start(buf, count, Datatype.type(type)).waitStatus();
  }

  /** Starts to receive the message ({@code MPI_Imrecv}). */
  public Request imRecv(Buffer buf, int count, Datatype type) throws MPIException {
    return imRecv((Object) buf, count, type);
  }

  /** As {@link #imRecv(Buffer, int, Datatype)}, for an array. */
  public Request imRecv(Object buf, int count, Datatype type) throws MPIException {
    return start(buf, count, Datatype.type(type));
  }

  /** Receives a message from {@link Comm#sendObject}, whose sender the probe has told. */
  public <T> T mRecvObject(Class<T> type) throws MPIException {
    T[] slot = ObjectCalls.slot(type);
    start(slot, 1, Type.OBJECT).waitFor();
    return slot[0];
  }

  private Status take(PointToPoint.Found match) {
    if (match == null) {
      return null;
    }
    found = match;
    return match.status(Status.FACTORY);
  }

  private Request start(Object buf, int count, Type type) {
    if (found == null) {
      throw Errors.raise(MPI.ERR_REQUEST, "the message is null: probe for one first");
    }
    long from = isNoProc() ? Handles.SELF : found.message();
    Request request =
        new Request(
            PointToPoint.startReceive(from, buf, 0, count, type, found.source(), found.tag()));
    found = null;
    return request;
  }
}
