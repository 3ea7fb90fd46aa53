package mpi;

import static mpi.Datatype.type;
import static mpi4j.internal.Operation.BSEND;
import static mpi4j.internal.Operation.RECV;
import static mpi4j.internal.Operation.SEND;
import static mpi4j.internal.Operation.SENDRECV;
import static mpi4j.internal.Operation.SSEND;

import mpi4j.internal.Call;
import mpi4j.internal.Operation;
import mpi4j.internal.Span;

/**
 * A {@link Comm}'s sends and receives.
 *
 * <p>A buffer is an array, a {@code java.nio} buffer or a {@code MemorySegment}. What a
 * non-blocking call receives is in it once the request has been completed.
 */
@SuppressWarnings("try") // A span is only closed.
public abstract class CommMessages {
  long handle;

  CommMessages(long handle) {
    this.handle = handle;
  }

  /** Sends as the library sees fit ({@code MPI_Send}). */
  public final void send(Object buf, long count, Datatype type, int dest, int tag)
      throws MPIException {
    sending(SEND, buf, count, type, dest, tag).run();
  }

  /** Starts {@link #send} ({@code MPI_Isend}). */
  public final Request iSend(Object buf, long count, Datatype type, int dest, int tag)
      throws MPIException {
    return sending(SEND, buf, count, type, dest, tag).start(new Request());
  }

  /** Prepares {@link #send} for repeated use ({@code MPI_Send_init}). */
  public final Prequest sendInit(Object buf, long count, Datatype type, int dest, int tag)
      throws MPIException {
    return sending(SEND, buf, count, type, dest, tag).init(new Prequest());
  }

  /** Sends from a copy, without waiting for the receiver ({@code MPI_Bsend}). */
  public final void bSend(Object buf, long count, Datatype type, int dest, int tag)
      throws MPIException {
    sending(BSEND, buf, count, type, dest, tag).run();
  }

  /** Starts {@link #bSend} ({@code MPI_Ibsend}). */
  public final Request ibSend(Object buf, long count, Datatype type, int dest, int tag)
      throws MPIException {
    return sending(BSEND, buf, count, type, dest, tag).start(new Request());
  }

  /** Prepares {@link #bSend} for repeated use ({@code MPI_Bsend_init}). */
  public final Prequest bSendInit(Object buf, long count, Datatype type, int dest, int tag)
      throws MPIException {
    return sending(BSEND, buf, count, type, dest, tag).init(new Prequest());
  }

  /** Sends, and completes once the receive has started ({@code MPI_Ssend}). */
  public final void sSend(Object buf, long count, Datatype type, int dest, int tag)
      throws MPIException {
    sending(SSEND, buf, count, type, dest, tag).run();
  }

  /** Starts {@link #sSend} ({@code MPI_Issend}). */
  public final Request isSend(Object buf, long count, Datatype type, int dest, int tag)
      throws MPIException {
    return sending(SSEND, buf, count, type, dest, tag).start(new Request());
  }

  /** Prepares {@link #sSend} for repeated use ({@code MPI_Ssend_init}). */
  public final Prequest sSendInit(Object buf, long count, Datatype type, int dest, int tag)
      throws MPIException {
    return sending(SSEND, buf, count, type, dest, tag).init(new Prequest());
  }

  /** Acts as {@link #send}, whether or not the receiver is ready ({@code MPI_Rsend}). */
  public final void rSend(Object buf, long count, Datatype type, int dest, int tag)
      throws MPIException {
    sending(SEND, buf, count, type, dest, tag).named("rSend").run();
  }

  /** Starts {@link #rSend} ({@code MPI_Irsend}). */
  public final Request irSend(Object buf, long count, Datatype type, int dest, int tag)
      throws MPIException {
    return sending(SEND, buf, count, type, dest, tag).named("irSend").start(new Request());
  }

  /** Prepares {@link #rSend} for repeated use ({@code MPI_Rsend_init}). */
  public final Prequest rSendInit(Object buf, long count, Datatype type, int dest, int tag)
      throws MPIException {
    return sending(SEND, buf, count, type, dest, tag).named("rSendInit").init(new Prequest());
  }

  /** Receives a message of at most {@code count} items ({@code MPI_Recv}). */
  public final Status recv(Object buf, long count, Datatype type, int source, int tag)
      throws MPIException {
    return receiving(buf, count, type, source, tag).run(Status.FACTORY);
  }

  /** Starts {@link #recv} ({@code MPI_Irecv}). */
  public final Request iRecv(Object buf, long count, Datatype type, int source, int tag)
      throws MPIException {
    return receiving(buf, count, type, source, tag).start(new Request());
  }

  /** Prepares {@link #recv} for repeated use ({@code MPI_Recv_init}). */
  public final Prequest recvInit(Object buf, long count, Datatype type, int source, int tag)
      throws MPIException {
    return receiving(buf, count, type, source, tag).init(new Prequest());
  }

  /** Sends and receives at once. The buffers may overlap ({@code MPI_Sendrecv}). */
  public final Status sendRecv(
      Object sendbuf,
      long sendcount,
      Datatype sendtype,
      int dest,
      int sendtag,
      Object recvbuf,
      long recvcount,
      Datatype recvtype,
      int source,
      int recvtag)
      throws MPIException {
    return Call.of(SENDRECV, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .to(dest, sendtag)
        .receive(recvbuf, 0, recvcount, type(recvtype))
        .from(source, recvtag)
        .run(Status.FACTORY);
  }

  /** Sends a buffer and receives into it ({@code MPI_Sendrecv_replace}). */
  public final Status sendRecvReplace(
      Object buf, long count, Datatype type, int dest, int sendtag, int source, int recvtag)
      throws MPIException {
    try (Span span = Span.of("sendRecvReplace")) {
      return sendRecv(buf, count, type, dest, sendtag, buf, count, type, source, recvtag);
    }
  }

  private Call sending(Operation mode, Object buf, long count, Datatype type, int dest, int tag) {
    return Call.of(mode, handle).send(buf, 0, count, type(type)).to(dest, tag);
  }

  private Call receiving(Object buf, long count, Datatype type, int source, int tag) {
    return Call.of(RECV, handle).receive(buf, 0, count, type(type)).from(source, tag);
  }
}
