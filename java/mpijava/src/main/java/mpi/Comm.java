package mpi;

import static mpi.Datatype.type;
import static mpi4j.internal.Operation.BSEND;
import static mpi4j.internal.Operation.PACK;
import static mpi4j.internal.Operation.PROBE;
import static mpi4j.internal.Operation.RECV;
import static mpi4j.internal.Operation.SEND;
import static mpi4j.internal.Operation.SENDRECV;
import static mpi4j.internal.Operation.SSEND;
import static mpi4j.internal.Operation.UNPACK;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import mpi4j.Communicator;
import mpi4j.internal.Call;
import mpi4j.internal.Communicators;
import mpi4j.internal.Datatypes;
import mpi4j.internal.Environment;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.Errors;
import mpi4j.internal.Handles;
import mpi4j.internal.Lifecycle;
import mpi4j.internal.Numbering;
import mpi4j.internal.Span;
import mpi4j.internal.Topology;

/** A communicator: ranks, and a context in which their messages match. */
@SuppressWarnings("try") // A span is only closed.
public class Comm implements Communicator {
  long handle;

  private final Map<Integer, Integer> attributes = new ConcurrentHashMap<>();

  Comm(long handle) {
    this.handle = handle;
  }

  @Override
  public final long engineHandle() {
    return handle;
  }

  /** Returns the number of ranks. The world answers after Finalize too ({@code MPI_Comm_size}). */
  public int Size() throws MPIException {
    return isFinalizedWorld() ? Lifecycle.worldSize() : Communicators.size(handle);
  }

  /** Returns this process's rank. The world answers after Finalize too ({@code MPI_Comm_rank}). */
  public int Rank() throws MPIException {
    return isFinalizedWorld() ? Lifecycle.worldRank() : Communicators.rank(handle);
  }

  /** Returns the local group ({@code MPI_Comm_group}). */
  public Group Group() throws MPIException {
    return new Group(Communicators.group(handle));
  }

  /** Returns IDENT, CONGRUENT, SIMILAR or UNEQUAL ({@code MPI_Comm_compare}). */
  public static int Compare(Comm comm1, Comm comm2) throws MPIException {
    return Binding.fromComparison(Communicators.compare(Handles.of(comm1), Handles.of(comm2)));
  }

  /** Returns a duplicate of the same class. All ranks must call this ({@code MPI_Comm_dup}). */
  @Override
  public Object clone() throws MPIException {
    return new Comm(Communicators.duplicate(handle));
  }

  /** Frees the communicator. Pending requests still complete ({@code MPI_Comm_free}). */
  public void Free() throws MPIException {
    Communicators.free(handle);
    handle = Handles.NULL;
  }

  /** Returns whether this has been freed, or is {@link MPI#COMM_NULL}. */
  public boolean Is_null() throws MPIException {
    return handle == Handles.NULL;
  }

  /** Returns whether this is an intercommunicator ({@code MPI_Comm_test_inter}). */
  public boolean Test_inter() throws MPIException {
    return Communicators.isInter(handle);
  }

  /**
   * Joins {@code local_comm} with a remote group, whose leader has its rank in this communicator
   * ({@code MPI_Intercomm_create}).
   */
  public Intercomm Create_intercomm(Comm local_comm, int local_leader, int remote_leader, int tag)
      throws MPIException {
    return new Intercomm(
        Communicators.intercommCreate(
            Handles.of(local_comm), local_leader, handle, remote_leader, tag));
  }

  /** Returns GRAPH, CART or UNDEFINED ({@code MPI_Topo_test}). */
  public int Topo_test() throws MPIException {
    int kind = Topology.kind(handle);
    return kind == Numbering.CART ? MPI.CART : kind == Numbering.GRAPH ? MPI.GRAPH : MPI.UNDEFINED;
  }

  /** Returns the value of TAG_UB, HOST or IO, or 0 if it is unset ({@code MPI_Attr_get}). */
  public int Attr_get(int keyval) throws MPIException {
    Integer own = attributes.get(key(keyval));
    if (own != null) {
      return own;
    }
    int[] value = Environment.attribute(keyval);
    return value.length == 0 ? 0 : Binding.fromRank(value[0]);
  }

  /** Sets what {@link #Attr_get} answers on this communicator ({@code MPI_Attr_put}). */
  public void Attr_put(int keyval, int value) throws MPIException {
    attributes.put(key(keyval), value);
  }

  /** Unsets an attribute on this communicator ({@code MPI_Attr_delete}). */
  public void Attr_delete(int keyval) throws MPIException {
    attributes.put(key(keyval), 0);
  }

  /**
   * Sets what errors do, here and on communicators made from this one ({@code MPI_Errhandler_set}).
   */
  public void Errhandler_set(Errhandler errhandler) throws MPIException {
    Communicators.setFatal(handle, Errors.require(errhandler, "errhandler").fatal);
  }

  /** The specification's name for {@link #Errhandler_set}. */
  public void Errorhandler_set(Errhandler errhandler) throws MPIException {
    Errhandler_set(errhandler);
  }

  /** Returns what errors do ({@code MPI_Errhandler_get}). */
  public Errhandler Errorhandler_get() throws MPIException {
    return Communicators.isFatal(handle) ? MPI.ERRORS_ARE_FATAL : MPI.ERRORS_RETURN;
  }

  /** Ends every rank of the job, which exits with this status ({@code MPI_Abort}). */
  public void Abort(int errorcode) throws MPIException {
    Lifecycle.abort(errorcode);
  }

  /** Sends as the library sees fit ({@code MPI_Send}). */
  public void Send(Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    Call.of(SEND, handle)
        .send(buf, offset, count, type(datatype))
        .to(Binding.toDestination(dest), tag)
        .run();
  }

  /** Sends from a copy, without waiting for the receiver ({@code MPI_Bsend}). */
  public void Bsend(Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    Call.of(BSEND, handle)
        .send(buf, offset, count, type(datatype))
        .to(Binding.toDestination(dest), tag)
        .run();
  }

  /** Sends and completes once the receive has started ({@code MPI_Ssend}). */
  public void Ssend(Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    Call.of(SSEND, handle)
        .send(buf, offset, count, type(datatype))
        .to(Binding.toDestination(dest), tag)
        .run();
  }

  /** Sends as {@link #Send} does, whether or not the receiver is ready ({@code MPI_Rsend}). */
  public void Rsend(Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    Call.of(SEND, handle)
        .send(buf, offset, count, type(datatype))
        .to(Binding.toDestination(dest), tag)
        .named("Rsend")
        .run();
  }

  /** Starts a {@link #Send}. An array is free for reuse at once ({@code MPI_Isend}). */
  public Request Isend(Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return Call.of(SEND, handle)
        .send(buf, offset, count, type(datatype))
        .to(Binding.toDestination(dest), tag)
        .start(new Request());
  }

  /** Starts a {@link #Bsend}. An array is free for reuse at once ({@code MPI_Ibsend}). */
  public Request Ibsend(Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return Call.of(BSEND, handle)
        .send(buf, offset, count, type(datatype))
        .to(Binding.toDestination(dest), tag)
        .start(new Request());
  }

  /** Starts a {@link #Ssend}. An array is free for reuse at once ({@code MPI_Issend}). */
  public Request Issend(Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return Call.of(SSEND, handle)
        .send(buf, offset, count, type(datatype))
        .to(Binding.toDestination(dest), tag)
        .start(new Request());
  }

  /** Starts a {@link #Rsend}. An array is free for reuse at once ({@code MPI_Irsend}). */
  public Request Irsend(Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return Call.of(SEND, handle)
        .send(buf, offset, count, type(datatype))
        .to(Binding.toDestination(dest), tag)
        .named("Irsend")
        .start(new Request());
  }

  /** Prepares a {@link #Send} for repeated use ({@code MPI_Send_init}). */
  public Prequest Send_init(Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return Call.of(SEND, handle)
        .send(buf, offset, count, type(datatype))
        .to(Binding.toDestination(dest), tag)
        .init(new Prequest());
  }

  /** Prepares a {@link #Bsend} for repeated use ({@code MPI_Bsend_init}). */
  public Prequest Bsend_init(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    return Call.of(BSEND, handle)
        .send(buf, offset, count, type(datatype))
        .to(Binding.toDestination(dest), tag)
        .init(new Prequest());
  }

  /** Prepares a {@link #Ssend} for repeated use ({@code MPI_Ssend_init}). */
  public Prequest Ssend_init(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    return Call.of(SSEND, handle)
        .send(buf, offset, count, type(datatype))
        .to(Binding.toDestination(dest), tag)
        .init(new Prequest());
  }

  /** Prepares a {@link #Rsend} for repeated use ({@code MPI_Rsend_init}). */
  public Prequest Rsend_init(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    return Call.of(SEND, handle)
        .send(buf, offset, count, type(datatype))
        .to(Binding.toDestination(dest), tag)
        .named("Rsend_init")
        .init(new Prequest());
  }

  /** Receives a message of at most {@code count} items ({@code MPI_Recv}). */
  public Status Recv(Object buf, int offset, int count, Datatype datatype, int source, int tag)
      throws MPIException {
    return Call.of(RECV, handle)
        .receive(buf, offset, count, type(datatype))
        .from(Binding.toRank(source), Binding.toTag(tag))
        .run(Status.FACTORY);
  }

  /**
   * Starts a receive. The data are in the buffer once it has been completed ({@code MPI_Irecv}).
   */
  public Request Irecv(Object buf, int offset, int count, Datatype datatype, int source, int tag)
      throws MPIException {
    return Call.of(RECV, handle)
        .receive(buf, offset, count, type(datatype))
        .from(Binding.toRank(source), Binding.toTag(tag))
        .start(new Request());
  }

  /** Prepares a receive for repeated use ({@code MPI_Recv_init}). */
  public Prequest Recv_init(
      Object buf, int offset, int count, Datatype datatype, int source, int tag)
      throws MPIException {
    return Call.of(RECV, handle)
        .receive(buf, offset, count, type(datatype))
        .from(Binding.toRank(source), Binding.toTag(tag))
        .init(new Prequest());
  }

  /** Sends and receives at once. The buffers may overlap ({@code MPI_Sendrecv}). */
  public Status Sendrecv(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      int dest,
      int sendtag,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int source,
      int recvtag)
      throws MPIException {
    return Call.of(SENDRECV, handle)
        .send(sendbuf, sendoffset, sendcount, type(sendtype))
        .to(Binding.toDestination(dest), sendtag)
        .receive(recvbuf, recvoffset, recvcount, type(recvtype))
        .from(Binding.toRank(source), Binding.toTag(recvtag))
        .run(Status.FACTORY);
  }

  /** Sends a buffer and receives into it ({@code MPI_Sendrecv_replace}). */
  public Status Sendrecv_replace(
      Object buf,
      int offset,
      int count,
      Datatype datatype,
      int dest,
      int sendtag,
      int source,
      int recvtag)
      throws MPIException {
    try (Span span = Span.of("Sendrecv_replace")) {
      return Sendrecv(
          buf, offset, count, datatype, dest, sendtag, buf, offset, count, datatype, source,
          recvtag);
    }
  }

  /** Waits for a message, without receiving it ({@code MPI_Probe}). */
  public Status Probe(int source, int tag) throws MPIException {
    return Status.probed(probe(source, tag).run(Status.FACTORY));
  }

  /** Returns the status of a message that waits, or null ({@code MPI_Iprobe}). */
  public Status Iprobe(int source, int tag) throws MPIException {
    return Status.probed(probe(source, tag).test(Status.FACTORY));
  }

  /** Packs data at a byte position, and returns the position behind them ({@code MPI_Pack}). */
  public int Pack(
      Object inbuf, int offset, int incount, Datatype datatype, byte[] outbuf, int position)
      throws MPIException {
    return (int)
        Call.of(PACK, handle)
            .send(inbuf, offset, incount, type(datatype))
            .receive(outbuf, position, 0, null)
            .run();
  }

  /**
   * Unpacks data from a byte position, and returns the position behind them ({@code MPI_Unpack}).
   */
  public int Unpack(
      byte[] inbuf, int position, Object outbuf, int offset, int outcount, Datatype datatype)
      throws MPIException {
    return (int)
        Call.of(UNPACK, handle)
            .send(inbuf, position, 0, null)
            .receive(outbuf, offset, outcount, type(datatype))
            .run();
  }

  /**
   * Returns the bytes that packing takes. For objects it is only nominal ({@code MPI_Pack_size}).
   */
  public int Pack_size(int incount, Datatype datatype) throws MPIException {
    return Datatypes.packSize(handle, incount, type(datatype));
  }

  private Call probe(int source, int tag) {
    return Call.of(PROBE, handle).from(Binding.toRank(source), Binding.toTag(tag));
  }

  private boolean isFinalizedWorld() {
    return handle == Handles.WORLD && Lifecycle.isFinalized();
  }

  private int key(int keyval) {
    Communicators.size(handle);
    if (keyval < Numbering.TAG_UB || keyval > Numbering.IO) {
      throw Errors.raise(handle, ErrorClass.KEYVAL, keyval + " is not TAG_UB, HOST or IO", null);
    }
    return keyval;
  }
}
