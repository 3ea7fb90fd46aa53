package mpi;

import static mpi.Datatype.type;
import static mpi4j.internal.Operation.ALLGATHER;
import static mpi4j.internal.Operation.ALLGATHERV;
import static mpi4j.internal.Operation.ALLREDUCE;
import static mpi4j.internal.Operation.ALLTOALL;
import static mpi4j.internal.Operation.ALLTOALLV;
import static mpi4j.internal.Operation.ALLTOALLW;
import static mpi4j.internal.Operation.BARRIER;
import static mpi4j.internal.Operation.BCAST;
import static mpi4j.internal.Operation.BSEND;
import static mpi4j.internal.Operation.GATHER;
import static mpi4j.internal.Operation.GATHERV;
import static mpi4j.internal.Operation.NEIGHBOR_ALLGATHER;
import static mpi4j.internal.Operation.NEIGHBOR_ALLGATHERV;
import static mpi4j.internal.Operation.NEIGHBOR_ALLTOALL;
import static mpi4j.internal.Operation.NEIGHBOR_ALLTOALLV;
import static mpi4j.internal.Operation.PACK;
import static mpi4j.internal.Operation.PROBE;
import static mpi4j.internal.Operation.RECV;
import static mpi4j.internal.Operation.REDUCE;
import static mpi4j.internal.Operation.REDUCE_LOCAL;
import static mpi4j.internal.Operation.REDUCE_SCATTER;
import static mpi4j.internal.Operation.REDUCE_SCATTER_BLOCK;
import static mpi4j.internal.Operation.SCATTER;
import static mpi4j.internal.Operation.SCATTERV;
import static mpi4j.internal.Operation.SEND;
import static mpi4j.internal.Operation.SENDRECV;
import static mpi4j.internal.Operation.SSEND;
import static mpi4j.internal.Operation.UNPACK;

import java.nio.Buffer;
import mpi4j.Communicator;
import mpi4j.internal.Call;
import mpi4j.internal.Communicators;
import mpi4j.internal.Datatypes;
import mpi4j.internal.Environment;
import mpi4j.internal.Errors;
import mpi4j.internal.Handles;
import mpi4j.internal.Lifecycle;
import mpi4j.internal.Numbering;
import mpi4j.internal.Processes;
import mpi4j.internal.Topology;

/**
 * A communicator: ranks, and a context in which their messages match.
 *
 * <p>A collective with one buffer where its full form has two works in place. A non-blocking call
 * has a form for buffers and one that takes arrays too; what an array receives is in it once the
 * request has been completed. Displacements are in extents of the datatype, unless said otherwise.
 */
public class Comm implements Freeable, Cloneable, AutoCloseable, Communicator {
  /** Splits by the ranks that can share memory. */
  public static final int TYPE_SHARED = 0;

  long handle;
  final Attributes attributes;
  private Request request;

  Comm(long handle) {
    this.handle = handle;
    String name =
        handle == Handles.WORLD ? "MPI_COMM_WORLD" : handle == Handles.SELF ? "MPI_COMM_SELF" : "";
    attributes = new Attributes(Comm.class, name);
  }

  /** Returns an object of this one's class for a duplicate's handle. */
  Comm wrap(long duplicate) {
    return new Comm(duplicate);
  }

  @Override
  public final long engineHandle() {
    return handle;
  }

  // Facts and lifetime

  /** Returns the number of ranks in the local group ({@code MPI_Comm_size}). */
  public final int getSize() throws MPIException {
    return Communicators.size(handle);
  }

  /** Returns this process's rank ({@code MPI_Comm_rank}). */
  public final int getRank() throws MPIException {
    return Communicators.rank(handle);
  }

  /** Returns the local group ({@code MPI_Comm_group}). */
  public final Group getGroup() throws MPIException {
    return new Group(Communicators.group(handle));
  }

  /** Returns whether this is an intercommunicator ({@code MPI_Comm_test_inter}). */
  public final boolean isInter() throws MPIException {
    return Communicators.isInter(handle);
  }

  /** Returns CART, GRAPH, DIST_GRAPH or UNDEFINED ({@code MPI_Topo_test}). */
  public final int getTopology() throws MPIException {
    return Topology.kind(handle);
  }

  /** Returns IDENT, CONGRUENT, SIMILAR or UNEQUAL ({@code MPI_Comm_compare}). */
  public static int compare(Comm comm1, Comm comm2) throws MPIException {
    return Communicators.compare(Handles.of(comm1), Handles.of(comm2));
  }

  /** Returns a duplicate of the same class, with the attributes ({@code MPI_Comm_dup}). */
  public Comm dup() throws MPIException {
    return duplicate(Communicators.duplicate(handle));
  }

  /** As {@link #dup}, with other hints ({@code MPI_Comm_dup_with_info}). */
  public Comm dupWithInfo(Info info) throws MPIException {
    return duplicate(Communicators.duplicateWithInfo(handle, Info.entries(info)));
  }

  /**
   * Returns a duplicate that is usable once its {@link #getRequest} is complete ({@code
   * MPI_Comm_idup}).
   */
  public Comm iDup() throws MPIException {
    Request started = new Request();
    Comm duplicate = duplicate(Communicators.startDuplicate(handle, started));
    duplicate.request = started;
    return duplicate;
  }

  /** Acts as {@link #dup}. */
  @Override
  public Comm clone() {
    return dup();
  }

  /** Returns the request of the {@link #iDup} that made this, or else null. */
  public final Request getRequest() {
    return request;
  }

  /**
   * Joins {@code localComm} with a remote group, whose leader has its rank in this communicator
   * ({@code MPI_Intercomm_create}).
   */
  public final Intercomm createIntercomm(Comm localComm, int localLeader, int remoteLeader, int tag)
      throws MPIException {
    return new Intercomm(
        Communicators.intercommCreate(
            Handles.of(localComm), localLeader, handle, remoteLeader, tag));
  }

  /** Makes this null. Pending requests still complete ({@code MPI_Comm_free}). */
  @Override
  public final void free() throws MPIException {
    Communicators.free(handle);
    handle = Handles.NULL;
  }

  /** Waits for pending messages, and makes this null on all ranks ({@code MPI_Comm_disconnect}). */
  public final void disconnect() throws MPIException {
    Processes.disconnect(handle);
    handle = Handles.NULL;
  }

  /** Frees this, unless it is null. */
  @Override
  public final void close() throws MPIException {
    if (!isNull()) {
      free();
    }
  }

  /** Returns whether this has been freed, or this rank was left out of it. */
  public final boolean isNull() {
    return handle == Handles.NULL;
  }

  /** Returns a copy of the hints in use ({@code MPI_Comm_get_info}). */
  public final Info getInfo() throws MPIException {
    return new Info(Communicators.info(handle));
  }

  /** Sets hints ({@code MPI_Comm_set_info}). */
  public final void setInfo(Info info) throws MPIException {
    Communicators.setInfo(handle, Info.entries(info));
  }

  // Names and attributes

  /** Returns the name ({@code MPI_Comm_get_name}). */
  public final String getName() throws MPIException {
    return attributes().name();
  }

  /** Sets the name ({@code MPI_Comm_set_name}). */
  public final void setName(String name) throws MPIException {
    attributes().rename(name);
    Communicators.rename(handle, getName());
  }

  /** Returns a new key for attributes of communicators ({@code MPI_Comm_create_keyval}). */
  public static int createKeyval() throws MPIException {
    return Attributes.createKeyval(Comm.class);
  }

  /** Frees such a key ({@code MPI_Comm_free_keyval}). */
  public static void freeKeyval(int keyval) throws MPIException {
    Attributes.freeKeyval(Comm.class, keyval);
  }

  /** Stores a serialized copy of a value ({@code MPI_Comm_set_attr}). */
  public final void setAttr(int keyval, Object value) throws MPIException {
    attributes().set(handle, keyval, value);
  }

  /**
   * Returns a new copy of an attribute, or null if it is unset. Predefined ones are Integers, but
   * WTIME_IS_GLOBAL is a Boolean ({@code MPI_Comm_get_attr}).
   */
  public final Object getAttr(int keyval) throws MPIException {
    Attributes own = attributes();
    if (keyval < Numbering.TAG_UB || keyval > Numbering.UNIVERSE_SIZE) {
      return own.get(handle, keyval);
    }
    int[] value = Environment.attribute(keyval);
    if (value.length == 0) {
      return null;
    }
    return keyval == Numbering.WTIME_IS_GLOBAL ? (Object) (value[0] != 0) : value[0];
  }

  /** Unsets an attribute ({@code MPI_Comm_delete_attr}). */
  public final void deleteAttr(int keyval) throws MPIException {
    attributes().delete(handle, keyval);
  }

  // Errors

  /**
   * Sets what errors do, here and on communicators made from this one ({@code
   * MPI_Comm_set_errhandler}).
   */
  public final void setErrhandler(Errhandler errhandler) throws MPIException {
    Communicators.setErrhandler(handle, Errors.require(errhandler, "errhandler").kind);
  }

  /** Returns a new object for what errors do ({@code MPI_Comm_get_errhandler}). */
  public final Errhandler getErrhandler() throws MPIException {
    return new Errhandler(Communicators.errhandler(handle));
  }

  /**
   * Throws the error under the default handler, ends the job under a fatal one, and returns under
   * {@link MPI#ERRORS_RETURN} ({@code MPI_Comm_call_errhandler}).
   */
  public void callErrhandler(int errorCode) throws MPIException {
    getErrhandler().call(handle, errorCode);
  }

  /** Ends every rank of the job, which exits with this status ({@code MPI_Abort}). */
  public final void abort(int errorcode) throws MPIException {
    Lifecycle.ensureRunning();
    Lifecycle.abort(errorcode);
  }

  // Point-to-point

  /** Sends as the library sees fit ({@code MPI_Send}). */
  public final void send(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    Call.of(SEND, handle).send(buf, 0, count, type(type)).to(dest, tag).run();
  }

  /** Starts {@link #send} ({@code MPI_Isend}). */
  public final Request iSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return iSend((Object) buf, count, type, dest, tag);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return Call.of(SEND, handle).send(buf, 0, count, type(type)).to(dest, tag).start(new Request());
  }

  /** Prepares {@link #send} for repeated use ({@code MPI_Send_init}). */
  public final Prequest sendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return sendInit((Object) buf, count, type, dest, tag);
  }

  /** As the form for buffers, with arrays too. */
  public final Prequest sendInit(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return Call.of(SEND, handle).send(buf, 0, count, type(type)).to(dest, tag).init(new Prequest());
  }

  /** Sends from a copy, without waiting for the receiver ({@code MPI_Bsend}). */
  public final void bSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    Call.of(BSEND, handle).send(buf, 0, count, type(type)).to(dest, tag).run();
  }

  /** Starts {@link #bSend} ({@code MPI_Ibsend}). */
  public final Request ibSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return ibSend((Object) buf, count, type, dest, tag);
  }

  /** As the form for buffers, with arrays too. */
  public final Request ibSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return Call.of(BSEND, handle)
        .send(buf, 0, count, type(type))
        .to(dest, tag)
        .start(new Request());
  }

  /** Prepares {@link #bSend} for repeated use ({@code MPI_Bsend_init}). */
  public final Prequest bSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return bSendInit((Object) buf, count, type, dest, tag);
  }

  /** As the form for buffers, with arrays too. */
  public final Prequest bSendInit(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return Call.of(BSEND, handle)
        .send(buf, 0, count, type(type))
        .to(dest, tag)
        .init(new Prequest());
  }

  /** Sends, and completes once the receive has started ({@code MPI_Ssend}). */
  public final void sSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    Call.of(SSEND, handle).send(buf, 0, count, type(type)).to(dest, tag).run();
  }

  /** Starts {@link #sSend} ({@code MPI_Issend}). */
  public final Request isSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return isSend((Object) buf, count, type, dest, tag);
  }

  /** As the form for buffers, with arrays too. */
  public final Request isSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return Call.of(SSEND, handle)
        .send(buf, 0, count, type(type))
        .to(dest, tag)
        .start(new Request());
  }

  /** Prepares {@link #sSend} for repeated use ({@code MPI_Ssend_init}). */
  public final Prequest sSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return sSendInit((Object) buf, count, type, dest, tag);
  }

  /** As the form for buffers, with arrays too. */
  public final Prequest sSendInit(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return Call.of(SSEND, handle)
        .send(buf, 0, count, type(type))
        .to(dest, tag)
        .init(new Prequest());
  }

  /** Acts as {@link #send}, whether or not the receiver is ready ({@code MPI_Rsend}). */
  public final void rSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    Call.of(SEND, handle).send(buf, 0, count, type(type)).to(dest, tag).run();
  }

  /** Starts {@link #rSend} ({@code MPI_Irsend}). */
  public final Request irSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return irSend((Object) buf, count, type, dest, tag);
  }

  /** As the form for buffers, with arrays too. */
  public final Request irSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return Call.of(SEND, handle).send(buf, 0, count, type(type)).to(dest, tag).start(new Request());
  }

  /** Prepares {@link #rSend} for repeated use ({@code MPI_Rsend_init}). */
  public final Prequest rSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return rSendInit((Object) buf, count, type, dest, tag);
  }

  /** As the form for buffers, with arrays too. */
  public final Prequest rSendInit(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return Call.of(SEND, handle).send(buf, 0, count, type(type)).to(dest, tag).init(new Prequest());
  }

  /** Receives a message of at most {@code count} items ({@code MPI_Recv}). */
  public final Status recv(Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return Call.of(RECV, handle)
        .receive(buf, 0, count, type(type))
        .from(source, tag)
        .run(Status.FACTORY);
  }

  /** Starts {@link #recv} ({@code MPI_Irecv}). */
  public final Request iRecv(Buffer buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return iRecv((Object) buf, count, type, source, tag);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iRecv(Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return Call.of(RECV, handle)
        .receive(buf, 0, count, type(type))
        .from(source, tag)
        .start(new Request());
  }

  /** Prepares {@link #recv} for repeated use ({@code MPI_Recv_init}). */
  public final Prequest recvInit(Buffer buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return recvInit((Object) buf, count, type, source, tag);
  }

  /** As the form for buffers, with arrays too. */
  public final Prequest recvInit(Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return Call.of(RECV, handle)
        .receive(buf, 0, count, type(type))
        .from(source, tag)
        .init(new Prequest());
  }

  /** Sends and receives at once. The buffers may overlap ({@code MPI_Sendrecv}). */
  public final Status sendRecv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      int dest,
      int sendtag,
      Object recvbuf,
      int recvcount,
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
      Object buf, int count, Datatype type, int dest, int sendtag, int source, int recvtag)
      throws MPIException {
    return sendRecv(buf, count, type, dest, sendtag, buf, count, type, source, recvtag);
  }

  /** Waits for a message, without receiving it ({@code MPI_Probe}). */
  public final Status probe(int source, int tag) throws MPIException {
    return Call.of(PROBE, handle).from(source, tag).run(Status.FACTORY);
  }

  /** Returns the status of a message that waits, or null ({@code MPI_Iprobe}). */
  public final Status iProbe(int source, int tag) throws MPIException {
    return Call.of(PROBE, handle).from(source, tag).test(Status.FACTORY);
  }

  /** Sends a serializable object, or null, as one message. */
  public final void sendObject(Object object, int dest, int tag) throws MPIException {
    SingleObjects.send(handle, object, dest, tag);
  }

  /**
   * Receives from {@link #sendObject}. An object of another class is an error, and PROC_NULL gives
   * null. To learn the sender, use {@link Message#mRecvObject}.
   */
  public final <T> T recvObject(Class<T> type, int source, int tag) throws MPIException {
    return SingleObjects.receive(handle, type, source, tag);
  }

  // Packing

  /** Packs data at a byte position, and returns the position behind them ({@code MPI_Pack}). */
  public final int pack(Object inbuf, int incount, Datatype type, byte[] outbuf, int position)
      throws MPIException {
    return (int)
        Call.of(PACK, handle)
            .send(inbuf, 0, incount, type(type))
            .receive(outbuf, position, 0, null)
            .run();
  }

  /**
   * Unpacks data from a byte position, and returns the position behind them ({@code MPI_Unpack}).
   */
  public final int unpack(byte[] inbuf, int position, Object outbuf, int outcount, Datatype type)
      throws MPIException {
    return (int)
        Call.of(UNPACK, handle)
            .send(inbuf, position, 0, null)
            .receive(outbuf, 0, outcount, type(type))
            .run();
  }

  /** Returns the bytes that packing takes ({@code MPI_Pack_size}). */
  public final int packSize(int incount, Datatype type) throws MPIException {
    return Datatypes.packSize(handle, incount, type(type));
  }

  // Collectives that move data

  /** Waits until all ranks have come here ({@code MPI_Barrier}). */
  public final void barrier() throws MPIException {
    Call.of(BARRIER, handle).run();
  }

  /** Starts {@link #barrier} ({@code MPI_Ibarrier}). */
  public final Request iBarrier() throws MPIException {
    return Call.of(BARRIER, handle).start(new Request());
  }

  /** Copies the root's buffer to all ranks ({@code MPI_Bcast}). */
  public final void bcast(Object buf, int count, Datatype type, int root) throws MPIException {
    Call.of(BCAST, handle).receive(buf, 0, count, type(type)).root(root).run();
  }

  /** Starts {@link #bcast} ({@code MPI_Ibcast}). */
  public final Request iBcast(Buffer buf, int count, Datatype type, int root) throws MPIException {
    return iBcast((Object) buf, count, type, root);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iBcast(Object buf, int count, Datatype type, int root) throws MPIException {
    return Call.of(BCAST, handle)
        .receive(buf, 0, count, type(type))
        .root(root)
        .start(new Request());
  }

  /** Collects {@code recvcount} items from each rank at the root ({@code MPI_Gather}). */
  public final void gather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    Call.of(GATHER, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .receive(recvbuf, 0, recvcount, type(recvtype))
        .root(root)
        .run();
  }

  /** Starts the like form of {@code gather} ({@code MPI_Igather}). */
  public final Request iGather(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return iGather(
        (Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype, root);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iGather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return Call.of(GATHER, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .receive(recvbuf, 0, recvcount, type(recvtype))
        .root(root)
        .start(new Request());
  }

  /**
   * Gathers in place: the root's buffer has its block in its slot, and the others' at index 0
   * ({@code MPI_Gather}).
   */
  public final void gather(Object buf, int count, Datatype type, int root) throws MPIException {
    Call.of(GATHER, handle).inPlace().receive(buf, 0, count, type(type)).root(root).run();
  }

  /** Starts the like form of {@code gather} ({@code MPI_Igather}). */
  public final Request iGather(Buffer buf, int count, Datatype type, int root) throws MPIException {
    return iGather((Object) buf, count, type, root);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iGather(Object buf, int count, Datatype type, int root) throws MPIException {
    return Call.of(GATHER, handle)
        .inPlace()
        .receive(buf, 0, count, type(type))
        .root(root)
        .start(new Request());
  }

  /** Collects blocks of differing size at the root ({@code MPI_Gatherv}). */
  public final void gatherv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] displs,
      Datatype recvtype,
      int root)
      throws MPIException {
    Call.of(GATHERV, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .receive(recvbuf, 0, recvcount, displs, type(recvtype))
        .root(root)
        .run();
  }

  /** Starts the like form of {@code gatherv} ({@code MPI_Igatherv}). */
  public final Request iGatherv(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int[] recvcount,
      int[] displs,
      Datatype recvtype,
      int root)
      throws MPIException {
    return iGatherv(
        (Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, displs, recvtype, root);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iGatherv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] displs,
      Datatype recvtype,
      int root)
      throws MPIException {
    return Call.of(GATHERV, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .receive(recvbuf, 0, recvcount, displs, type(recvtype))
        .root(root)
        .start(new Request());
  }

  /** Gathers in place, for the root, whose block is in its slot ({@code MPI_Gatherv}). */
  public final void gatherv(
      Object recvbuf, int[] recvcount, int[] displs, Datatype recvtype, int root)
      throws MPIException {
    Call.of(GATHERV, handle)
        .inPlace()
        .receive(recvbuf, 0, recvcount, displs, type(recvtype))
        .root(root)
        .run();
  }

  /** Starts the like form of {@code gatherv} ({@code MPI_Igatherv}). */
  public final Request iGatherv(
      Buffer recvbuf, int[] recvcount, int[] displs, Datatype recvtype, int root)
      throws MPIException {
    return iGatherv((Object) recvbuf, recvcount, displs, recvtype, root);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iGatherv(
      Object recvbuf, int[] recvcount, int[] displs, Datatype recvtype, int root)
      throws MPIException {
    return Call.of(GATHERV, handle)
        .inPlace()
        .receive(recvbuf, 0, recvcount, displs, type(recvtype))
        .root(root)
        .start(new Request());
  }

  /** Gives a block, for the ranks other than the root ({@code MPI_Gatherv}). */
  public final void gatherv(Object sendbuf, int sendcount, Datatype sendtype, int root)
      throws MPIException {
    Call.of(GATHERV, handle).send(sendbuf, 0, sendcount, type(sendtype)).root(root).run();
  }

  /** Starts the like form of {@code gatherv} ({@code MPI_Igatherv}). */
  public final Request iGatherv(Buffer sendbuf, int sendcount, Datatype sendtype, int root)
      throws MPIException {
    return iGatherv((Object) sendbuf, sendcount, sendtype, root);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iGatherv(Object sendbuf, int sendcount, Datatype sendtype, int root)
      throws MPIException {
    return Call.of(GATHERV, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .root(root)
        .start(new Request());
  }

  /** Deals {@code sendcount} items from the root to each rank ({@code MPI_Scatter}). */
  public final void scatter(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    Call.of(SCATTER, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .receive(recvbuf, 0, recvcount, type(recvtype))
        .root(root)
        .run();
  }

  /** Starts the like form of {@code scatter} ({@code MPI_Iscatter}). */
  public final Request iScatter(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return iScatter(
        (Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype, root);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iScatter(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return Call.of(SCATTER, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .receive(recvbuf, 0, recvcount, type(recvtype))
        .root(root)
        .start(new Request());
  }

  /**
   * Scatters in place: the root's block stays in its slot, and the others' go to index 0 ({@code
   * MPI_Scatter}).
   */
  public final void scatter(Object buf, int count, Datatype type, int root) throws MPIException {
    Call.of(SCATTER, handle).inPlace().receive(buf, 0, count, type(type)).root(root).run();
  }

  /** Starts the like form of {@code scatter} ({@code MPI_Iscatter}). */
  public final Request iScatter(Buffer buf, int count, Datatype type, int root)
      throws MPIException {
    return iScatter((Object) buf, count, type, root);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iScatter(Object buf, int count, Datatype type, int root)
      throws MPIException {
    return Call.of(SCATTER, handle)
        .inPlace()
        .receive(buf, 0, count, type(type))
        .root(root)
        .start(new Request());
  }

  /** Deals blocks of differing size from the root ({@code MPI_Scatterv}). */
  public final void scatterv(
      Object sendbuf,
      int[] sendcount,
      int[] displs,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    Call.of(SCATTERV, handle)
        .send(sendbuf, 0, sendcount, displs, type(sendtype))
        .receive(recvbuf, 0, recvcount, type(recvtype))
        .root(root)
        .run();
  }

  /** Starts the like form of {@code scatterv} ({@code MPI_Iscatterv}). */
  public final Request iScatterv(
      Buffer sendbuf,
      int[] sendcount,
      int[] displs,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return iScatterv(
        (Object) sendbuf, sendcount, displs, sendtype, (Object) recvbuf, recvcount, recvtype, root);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iScatterv(
      Object sendbuf,
      int[] sendcount,
      int[] displs,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return Call.of(SCATTERV, handle)
        .send(sendbuf, 0, sendcount, displs, type(sendtype))
        .receive(recvbuf, 0, recvcount, type(recvtype))
        .root(root)
        .start(new Request());
  }

  /** Scatters in place, for the root, whose block stays in its slot ({@code MPI_Scatterv}). */
  public final void scatterv(
      Object sendbuf, int[] sendcount, int[] displs, Datatype sendtype, int root)
      throws MPIException {
    Call.of(SCATTERV, handle)
        .inPlace()
        .receive(sendbuf, 0, sendcount, displs, type(sendtype))
        .root(root)
        .run();
  }

  /** Starts the like form of {@code scatterv} ({@code MPI_Iscatterv}). */
  public final Request iScatterv(
      Buffer sendbuf, int[] sendcount, int[] displs, Datatype sendtype, int root)
      throws MPIException {
    return iScatterv((Object) sendbuf, sendcount, displs, sendtype, root);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iScatterv(
      Object sendbuf, int[] sendcount, int[] displs, Datatype sendtype, int root)
      throws MPIException {
    return Call.of(SCATTERV, handle)
        .inPlace()
        .receive(sendbuf, 0, sendcount, displs, type(sendtype))
        .root(root)
        .start(new Request());
  }

  /** Takes a block, for the ranks other than the root ({@code MPI_Scatterv}). */
  public final void scatterv(Object recvbuf, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    Call.of(SCATTERV, handle).receive(recvbuf, 0, recvcount, type(recvtype)).root(root).run();
  }

  /** Starts the like form of {@code scatterv} ({@code MPI_Iscatterv}). */
  public final Request iScatterv(Buffer recvbuf, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    return iScatterv((Object) recvbuf, recvcount, recvtype, root);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iScatterv(Object recvbuf, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    return Call.of(SCATTERV, handle)
        .receive(recvbuf, 0, recvcount, type(recvtype))
        .root(root)
        .start(new Request());
  }

  /** Collects a block from each rank on all ranks ({@code MPI_Allgather}). */
  public final void allGather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    Call.of(ALLGATHER, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .receive(recvbuf, 0, recvcount, type(recvtype))
        .run();
  }

  /** Starts the like form of {@code allGather} ({@code MPI_Iallgather}). */
  public final Request iAllGather(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return iAllGather((Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iAllGather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return Call.of(ALLGATHER, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .receive(recvbuf, 0, recvcount, type(recvtype))
        .start(new Request());
  }

  /** Gathers on all ranks in place: each rank's block is in its slot ({@code MPI_Allgather}). */
  public final void allGather(Object buf, int count, Datatype type) throws MPIException {
    Call.of(ALLGATHER, handle).inPlace().receive(buf, 0, count, type(type)).run();
  }

  /** Starts the like form of {@code allGather} ({@code MPI_Iallgather}). */
  public final Request iAllGather(Buffer buf, int count, Datatype type) throws MPIException {
    return iAllGather((Object) buf, count, type);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iAllGather(Object buf, int count, Datatype type) throws MPIException {
    return Call.of(ALLGATHER, handle)
        .inPlace()
        .receive(buf, 0, count, type(type))
        .start(new Request());
  }

  /** Collects blocks of differing size on all ranks ({@code MPI_Allgatherv}). */
  public final void allGatherv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] displs,
      Datatype recvtype)
      throws MPIException {
    Call.of(ALLGATHERV, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .receive(recvbuf, 0, recvcount, displs, type(recvtype))
        .run();
  }

  /** Starts the like form of {@code allGatherv} ({@code MPI_Iallgatherv}). */
  public final Request iAllGatherv(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int[] recvcount,
      int[] displs,
      Datatype recvtype)
      throws MPIException {
    return iAllGatherv(
        (Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, displs, recvtype);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iAllGatherv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] displs,
      Datatype recvtype)
      throws MPIException {
    return Call.of(ALLGATHERV, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .receive(recvbuf, 0, recvcount, displs, type(recvtype))
        .start(new Request());
  }

  /** Gathers such blocks in place: each rank's is in its slot ({@code MPI_Allgatherv}). */
  public final void allGatherv(Object recvbuf, int[] recvcount, int[] displs, Datatype recvtype)
      throws MPIException {
    Call.of(ALLGATHERV, handle)
        .inPlace()
        .receive(recvbuf, 0, recvcount, displs, type(recvtype))
        .run();
  }

  /** Starts the like form of {@code allGatherv} ({@code MPI_Iallgatherv}). */
  public final Request iAllGatherv(Buffer recvbuf, int[] recvcount, int[] displs, Datatype recvtype)
      throws MPIException {
    return iAllGatherv((Object) recvbuf, recvcount, displs, recvtype);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iAllGatherv(Object recvbuf, int[] recvcount, int[] displs, Datatype recvtype)
      throws MPIException {
    return Call.of(ALLGATHERV, handle)
        .inPlace()
        .receive(recvbuf, 0, recvcount, displs, type(recvtype))
        .start(new Request());
  }

  /** Sends a block from each rank to each rank ({@code MPI_Alltoall}). */
  public final void allToAll(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    Call.of(ALLTOALL, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .receive(recvbuf, 0, recvcount, type(recvtype))
        .run();
  }

  /** Starts {@link #allToAll} ({@code MPI_Ialltoall}). */
  public final Request iAllToAll(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return iAllToAll((Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iAllToAll(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return Call.of(ALLTOALL, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .receive(recvbuf, 0, recvcount, type(recvtype))
        .start(new Request());
  }

  /** Exchanges blocks of differing size among all ranks ({@code MPI_Alltoallv}). */
  public final void allToAllv(
      Object sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    Call.of(ALLTOALLV, handle)
        .send(sendbuf, 0, sendcount, sdispls, type(sendtype))
        .receive(recvbuf, 0, recvcount, rdispls, type(recvtype))
        .run();
  }

  /** Starts {@link #allToAllv} ({@code MPI_Ialltoallv}). */
  public final Request iAllToAllv(
      Buffer sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype sendtype,
      Buffer recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    return iAllToAllv(
        (Object) sendbuf,
        sendcount,
        sdispls,
        sendtype,
        (Object) recvbuf,
        recvcount,
        rdispls,
        recvtype);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iAllToAllv(
      Object sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    return Call.of(ALLTOALLV, handle)
        .send(sendbuf, 0, sendcount, sdispls, type(sendtype))
        .receive(recvbuf, 0, recvcount, rdispls, type(recvtype))
        .start(new Request());
  }

  /** Exchanges blocks of differing type, at displacements in bytes ({@code MPI_Alltoallw}). */
  public final void allToAllw(
      Object sendBuf,
      int[] sendCount,
      int[] sDispls,
      Datatype[] sendTypes,
      Object recvBuf,
      int[] recvCount,
      int[] rDispls,
      Datatype[] recvTypes)
      throws MPIException {
    Call.of(ALLTOALLW, handle)
        .send(sendBuf, sendCount, sDispls, Datatype.types(sendTypes, "sendTypes"))
        .receive(recvBuf, recvCount, rDispls, Datatype.types(recvTypes, "recvTypes"))
        .run();
  }

  /** As the form for any buffer. Programs compiled against Open MPI 4 link to this one. */
  public final void allToAllw(
      Buffer sendBuf,
      int[] sendCount,
      int[] sDispls,
      Datatype[] sendTypes,
      Buffer recvBuf,
      int[] recvCount,
      int[] rDispls,
      Datatype[] recvTypes)
      throws MPIException {
    allToAllw(
        (Object) sendBuf,
        sendCount,
        sDispls,
        sendTypes,
        (Object) recvBuf,
        recvCount,
        rDispls,
        recvTypes);
  }

  /** Starts {@link #allToAllw} ({@code MPI_Ialltoallw}). */
  public final Request iAllToAllw(
      Buffer sendBuf,
      int[] sendCount,
      int[] sDispls,
      Datatype[] sendTypes,
      Buffer recvBuf,
      int[] recvCount,
      int[] rDispls,
      Datatype[] recvTypes)
      throws MPIException {
    return iAllToAllw(
        (Object) sendBuf,
        sendCount,
        sDispls,
        sendTypes,
        (Object) recvBuf,
        recvCount,
        rDispls,
        recvTypes);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iAllToAllw(
      Object sendBuf,
      int[] sendCount,
      int[] sDispls,
      Datatype[] sendTypes,
      Object recvBuf,
      int[] recvCount,
      int[] rDispls,
      Datatype[] recvTypes)
      throws MPIException {
    return Call.of(ALLTOALLW, handle)
        .send(sendBuf, sendCount, sDispls, Datatype.types(sendTypes, "sendTypes"))
        .receive(recvBuf, recvCount, rDispls, Datatype.types(recvTypes, "recvTypes"))
        .start(new Request());
  }

  // Collectives among the neighbours in a topology

  /** Sends one block to all neighbours, and collects theirs ({@code MPI_Neighbor_allgather}). */
  public final void neighborAllGather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    Call.of(NEIGHBOR_ALLGATHER, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .receive(recvbuf, 0, recvcount, type(recvtype))
        .run();
  }

  /** Starts {@link #neighborAllGather} ({@code MPI_Ineighbor_allgather}). */
  public final Request iNeighborAllGather(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return iNeighborAllGather(
        (Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iNeighborAllGather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return Call.of(NEIGHBOR_ALLGATHER, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .receive(recvbuf, 0, recvcount, type(recvtype))
        .start(new Request());
  }

  /** Collects blocks of differing size from the neighbours ({@code MPI_Neighbor_allgatherv}). */
  public final void neighborAllGatherv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] displs,
      Datatype recvtype)
      throws MPIException {
    Call.of(NEIGHBOR_ALLGATHERV, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .receive(recvbuf, 0, recvcount, displs, type(recvtype))
        .run();
  }

  /** Starts {@link #neighborAllGatherv} ({@code MPI_Ineighbor_allgatherv}). */
  public final Request iNeighborAllGatherv(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int[] recvcount,
      int[] displs,
      Datatype recvtype)
      throws MPIException {
    return iNeighborAllGatherv(
        (Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, displs, recvtype);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iNeighborAllGatherv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] displs,
      Datatype recvtype)
      throws MPIException {
    return Call.of(NEIGHBOR_ALLGATHERV, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .receive(recvbuf, 0, recvcount, displs, type(recvtype))
        .start(new Request());
  }

  /** Exchanges a block with each neighbour ({@code MPI_Neighbor_alltoall}). */
  public final void neighborAllToAll(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    Call.of(NEIGHBOR_ALLTOALL, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .receive(recvbuf, 0, recvcount, type(recvtype))
        .run();
  }

  /** Starts {@link #neighborAllToAll} ({@code MPI_Ineighbor_alltoall}). */
  public final Request iNeighborAllToAll(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return iNeighborAllToAll(
        (Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iNeighborAllToAll(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return Call.of(NEIGHBOR_ALLTOALL, handle)
        .send(sendbuf, 0, sendcount, type(sendtype))
        .receive(recvbuf, 0, recvcount, type(recvtype))
        .start(new Request());
  }

  /** Exchanges blocks of differing size with the neighbours ({@code MPI_Neighbor_alltoallv}). */
  public final void neighborAllToAllv(
      Object sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    Call.of(NEIGHBOR_ALLTOALLV, handle)
        .send(sendbuf, 0, sendcount, sdispls, type(sendtype))
        .receive(recvbuf, 0, recvcount, rdispls, type(recvtype))
        .run();
  }

  /** Starts {@link #neighborAllToAllv} ({@code MPI_Ineighbor_alltoallv}). */
  public final Request iNeighborAllToAllv(
      Buffer sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype sendtype,
      Buffer recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    return iNeighborAllToAllv(
        (Object) sendbuf,
        sendcount,
        sdispls,
        sendtype,
        (Object) recvbuf,
        recvcount,
        rdispls,
        recvtype);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iNeighborAllToAllv(
      Object sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    return Call.of(NEIGHBOR_ALLTOALLV, handle)
        .send(sendbuf, 0, sendcount, sdispls, type(sendtype))
        .receive(recvbuf, 0, recvcount, rdispls, type(recvtype))
        .start(new Request());
  }

  // Reductions. In the blocking ones a null send buffer means in place too.

  /** Combines all ranks' items at the root ({@code MPI_Reduce}). */
  public final void reduce(
      Object sendbuf, Object recvbuf, int count, Datatype type, Op op, int root)
      throws MPIException {
    Reductions.orInPlace(REDUCE, handle, sendbuf, recvbuf, count, type, op, root).run();
  }

  /** Starts the like form of {@code reduce} ({@code MPI_Ireduce}). */
  public final Request iReduce(
      Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op, int root)
      throws MPIException {
    return iReduce((Object) sendbuf, (Object) recvbuf, count, type, op, root);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iReduce(
      Object sendbuf, Object recvbuf, int count, Datatype type, Op op, int root)
      throws MPIException {
    return Reductions.of(REDUCE, handle, sendbuf, recvbuf, count, type, op, root)
        .start(new Request());
  }

  /**
   * Reduces in place: all give their buffer, and the root's gets the result ({@code MPI_Reduce}).
   */
  public final void reduce(Object buf, int count, Datatype type, Op op, int root)
      throws MPIException {
    Call.of(REDUCE, handle)
        .inPlace()
        .receive(buf, 0, count, type(type))
        .op(Op.core(op, type))
        .root(root)
        .run();
  }

  /** Starts the like form of {@code reduce} ({@code MPI_Ireduce}). */
  public final Request iReduce(Buffer buf, int count, Datatype type, Op op, int root)
      throws MPIException {
    return iReduce((Object) buf, count, type, op, root);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iReduce(Object buf, int count, Datatype type, Op op, int root)
      throws MPIException {
    return Call.of(REDUCE, handle)
        .inPlace()
        .receive(buf, 0, count, type(type))
        .op(Op.core(op, type))
        .root(root)
        .start(new Request());
  }

  /** Combines all ranks' items on all ranks ({@code MPI_Allreduce}). */
  public final void allReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    Reductions.orInPlace(ALLREDUCE, handle, sendbuf, recvbuf, count, type, op, 0).run();
  }

  /** Starts the like form of {@code allReduce} ({@code MPI_Iallreduce}). */
  public final Request iAllReduce(Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    return iAllReduce((Object) sendbuf, (Object) recvbuf, count, type, op);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iAllReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    return Reductions.of(ALLREDUCE, handle, sendbuf, recvbuf, count, type, op, 0)
        .start(new Request());
  }

  /** Reduces on all ranks, and replaces the input ({@code MPI_Allreduce}). */
  public final void allReduce(Object buf, int count, Datatype type, Op op) throws MPIException {
    Call.of(ALLREDUCE, handle)
        .inPlace()
        .receive(buf, 0, count, type(type))
        .op(Op.core(op, type))
        .run();
  }

  /** Starts the like form of {@code allReduce} ({@code MPI_Iallreduce}). */
  public final Request iAllReduce(Buffer buf, int count, Datatype type, Op op) throws MPIException {
    return iAllReduce((Object) buf, count, type, op);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iAllReduce(Object buf, int count, Datatype type, Op op) throws MPIException {
    return Call.of(ALLREDUCE, handle)
        .inPlace()
        .receive(buf, 0, count, type(type))
        .op(Op.core(op, type))
        .start(new Request());
  }

  /** Reduces, and deals each rank its count of the result ({@code MPI_Reduce_scatter}). */
  public final void reduceScatter(
      Object sendbuf, Object recvbuf, int[] recvcounts, Datatype type, Op op) throws MPIException {
    Reductions.orInPlace(REDUCE_SCATTER, handle, sendbuf, recvbuf, 0, type, op, 0)
        .receive(recvbuf, 0, recvcounts, null, type(type))
        .run();
  }

  /** Starts the like form of {@code reduceScatter} ({@code MPI_Ireduce_scatter}). */
  public final Request iReduceScatter(
      Buffer sendbuf, Buffer recvbuf, int[] recvcounts, Datatype type, Op op) throws MPIException {
    return iReduceScatter((Object) sendbuf, (Object) recvbuf, recvcounts, type, op);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iReduceScatter(
      Object sendbuf, Object recvbuf, int[] recvcounts, Datatype type, Op op) throws MPIException {
    return Reductions.of(REDUCE_SCATTER, handle, sendbuf, recvbuf, 0, type, op, 0)
        .receive(recvbuf, 0, recvcounts, null, type(type))
        .start(new Request());
  }

  /**
   * Reduces the whole buffer, and leaves this rank's share at index 0 ({@code MPI_Reduce_scatter}).
   */
  public final void reduceScatter(Object buf, int[] counts, Datatype type, Op op)
      throws MPIException {
    Call.of(REDUCE_SCATTER, handle)
        .inPlace()
        .receive(buf, 0, counts, null, type(type))
        .op(Op.core(op, type))
        .run();
  }

  /** Starts the like form of {@code reduceScatter} ({@code MPI_Ireduce_scatter}). */
  public final Request iReduceScatter(Buffer buf, int[] counts, Datatype type, Op op)
      throws MPIException {
    return iReduceScatter((Object) buf, counts, type, op);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iReduceScatter(Object buf, int[] counts, Datatype type, Op op)
      throws MPIException {
    return Call.of(REDUCE_SCATTER, handle)
        .inPlace()
        .receive(buf, 0, counts, null, type(type))
        .op(Op.core(op, type))
        .start(new Request());
  }

  /** Reduces, and deals each rank an equal share ({@code MPI_Reduce_scatter_block}). */
  public final void reduceScatterBlock(
      Object sendbuf, Object recvbuf, int recvcount, Datatype type, Op op) throws MPIException {
    Reductions.orInPlace(REDUCE_SCATTER_BLOCK, handle, sendbuf, recvbuf, recvcount, type, op, 0)
        .run();
  }

  /** Starts the like form of {@code reduceScatterBlock} ({@code MPI_Ireduce_scatter_block}). */
  public final Request iReduceScatterBlock(
      Buffer sendbuf, Buffer recvbuf, int recvcount, Datatype type, Op op) throws MPIException {
    return iReduceScatterBlock((Object) sendbuf, (Object) recvbuf, recvcount, type, op);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iReduceScatterBlock(
      Object sendbuf, Object recvbuf, int recvcount, Datatype type, Op op) throws MPIException {
    return Reductions.of(REDUCE_SCATTER_BLOCK, handle, sendbuf, recvbuf, recvcount, type, op, 0)
        .start(new Request());
  }

  /**
   * Reduces a block for each rank, and leaves this rank's at index 0 ({@code
   * MPI_Reduce_scatter_block}).
   */
  public final void reduceScatterBlock(Object buf, int count, Datatype type, Op op)
      throws MPIException {
    Call.of(REDUCE_SCATTER_BLOCK, handle)
        .inPlace()
        .receive(buf, 0, count, type(type))
        .op(Op.core(op, type))
        .run();
  }

  /** Starts the like form of {@code reduceScatterBlock} ({@code MPI_Ireduce_scatter_block}). */
  public final Request iReduceScatterBlock(Buffer buf, int count, Datatype type, Op op)
      throws MPIException {
    return iReduceScatterBlock((Object) buf, count, type, op);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iReduceScatterBlock(Object buf, int count, Datatype type, Op op)
      throws MPIException {
    return Call.of(REDUCE_SCATTER_BLOCK, handle)
        .inPlace()
        .receive(buf, 0, count, type(type))
        .op(Op.core(op, type))
        .start(new Request());
  }

  /**
   * Leaves {@code in op inOut} in the second buffer, on this rank alone ({@code MPI_Reduce_local}).
   */
  public static void reduceLocal(Object inBuf, Object inOutBuf, int count, Datatype type, Op op)
      throws MPIException {
    Reductions.of(REDUCE_LOCAL, Handles.WORLD, inBuf, inOutBuf, count, type, op, 0).run();
  }

  private Comm duplicate(long duplicate) {
    Comm comm = wrap(duplicate);
    attributes.copyTo(comm.attributes);
    return comm;
  }

  /** Returns the handle, unless it is unusable. */
  private long live() {
    Communicators.size(handle);
    return handle;
  }

  private Attributes attributes() {
    live();
    return attributes;
  }
}
