package mpi;

import static mpi.Datatype.type;
import static mpi4j.internal.Operation.BARRIER;
import static mpi4j.internal.Operation.PACK;
import static mpi4j.internal.Operation.PROBE;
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
 * <p>The general form of each call with buffers is in {@link CommMessages}, {@link CommCollectives}
 * or {@link CommReductions}. It takes any kind of buffer, and counts beyond an int.
 */
public class Comm extends CommReductions
    implements Freeable, Cloneable, AutoCloseable, Communicator {
  /** Splits by the ranks that can share memory. */
  public static final int TYPE_SHARED = 0;

  final Attributes attributes;
  private Request request;

  Comm(long handle) {
    super(handle);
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

  // Calls without buffers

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

  /** Waits until all ranks have come here ({@code MPI_Barrier}). */
  public final void barrier() throws MPIException {
    Call.of(BARRIER, handle).run();
  }

  /** Starts {@link #barrier} ({@code MPI_Ibarrier}). */
  public final Request iBarrier() throws MPIException {
    return Call.of(BARRIER, handle).start(new Request());
  }

  /** Prepares {@link #barrier} for repeated use ({@code MPI_Barrier_init}). */
  public final Prequest barrierInit() throws MPIException {
    return Call.of(BARRIER, handle).init(new Prequest());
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

  // The forms with int counts, to which programs for Open MPI's own bindings link

  /** As the general form of {@code send}. */
  public final void send(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    send(buf, (long) count, type, dest, tag);
  }

  /** As the general form of {@code iSend}. */
  public final Request iSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return iSend(buf, (long) count, type, dest, tag);
  }

  /** As the general form of {@code iSend}. */
  public final Request iSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return iSend(buf, (long) count, type, dest, tag);
  }

  /** As the general form of {@code sendInit}. */
  public final Prequest sendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return sendInit(buf, (long) count, type, dest, tag);
  }

  /** As the general form of {@code sendInit}. */
  public final Prequest sendInit(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return sendInit(buf, (long) count, type, dest, tag);
  }

  /** As the general form of {@code bSend}. */
  public final void bSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    bSend(buf, (long) count, type, dest, tag);
  }

  /** As the general form of {@code ibSend}. */
  public final Request ibSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return ibSend(buf, (long) count, type, dest, tag);
  }

  /** As the general form of {@code ibSend}. */
  public final Request ibSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return ibSend(buf, (long) count, type, dest, tag);
  }

  /** As the general form of {@code bSendInit}. */
  public final Prequest bSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return bSendInit(buf, (long) count, type, dest, tag);
  }

  /** As the general form of {@code bSendInit}. */
  public final Prequest bSendInit(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return bSendInit(buf, (long) count, type, dest, tag);
  }

  /** As the general form of {@code sSend}. */
  public final void sSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    sSend(buf, (long) count, type, dest, tag);
  }

  /** As the general form of {@code isSend}. */
  public final Request isSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return isSend(buf, (long) count, type, dest, tag);
  }

  /** As the general form of {@code isSend}. */
  public final Request isSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return isSend(buf, (long) count, type, dest, tag);
  }

  /** As the general form of {@code sSendInit}. */
  public final Prequest sSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return sSendInit(buf, (long) count, type, dest, tag);
  }

  /** As the general form of {@code sSendInit}. */
  public final Prequest sSendInit(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return sSendInit(buf, (long) count, type, dest, tag);
  }

  /** As the general form of {@code rSend}. */
  public final void rSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    rSend(buf, (long) count, type, dest, tag);
  }

  /** As the general form of {@code irSend}. */
  public final Request irSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return irSend(buf, (long) count, type, dest, tag);
  }

  /** As the general form of {@code irSend}. */
  public final Request irSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return irSend(buf, (long) count, type, dest, tag);
  }

  /** As the general form of {@code rSendInit}. */
  public final Prequest rSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return rSendInit(buf, (long) count, type, dest, tag);
  }

  /** As the general form of {@code rSendInit}. */
  public final Prequest rSendInit(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return rSendInit(buf, (long) count, type, dest, tag);
  }

  /** As the general form of {@code recv}. */
  public final Status recv(Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return recv(buf, (long) count, type, source, tag);
  }

  /** As the general form of {@code iRecv}. */
  public final Request iRecv(Buffer buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return iRecv(buf, (long) count, type, source, tag);
  }

  /** As the general form of {@code iRecv}. */
  public final Request iRecv(Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return iRecv(buf, (long) count, type, source, tag);
  }

  /** As the general form of {@code recvInit}. */
  public final Prequest recvInit(Buffer buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return recvInit(buf, (long) count, type, source, tag);
  }

  /** As the general form of {@code recvInit}. */
  public final Prequest recvInit(Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return recvInit(buf, (long) count, type, source, tag);
  }

  /** As the general form of {@code sendRecv}. */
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
    return sendRecv(
        sendbuf,
        (long) sendcount,
        sendtype,
        dest,
        sendtag,
        recvbuf,
        recvcount,
        recvtype,
        source,
        recvtag);
  }

  /** As the general form of {@code sendRecvReplace}. */
  public final Status sendRecvReplace(
      Object buf, int count, Datatype type, int dest, int sendtag, int source, int recvtag)
      throws MPIException {
    return sendRecvReplace(buf, (long) count, type, dest, sendtag, source, recvtag);
  }

  /** As the general form of {@code bcast}. */
  public final void bcast(Object buf, int count, Datatype type, int root) throws MPIException {
    bcast(buf, (long) count, type, root);
  }

  /** As the general form of {@code iBcast}. */
  public final Request iBcast(Buffer buf, int count, Datatype type, int root) throws MPIException {
    return iBcast(buf, (long) count, type, root);
  }

  /** As the general form of {@code iBcast}. */
  public final Request iBcast(Object buf, int count, Datatype type, int root) throws MPIException {
    return iBcast(buf, (long) count, type, root);
  }

  /** As the general form of {@code gather}. */
  public final void gather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    gather(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, recvtype, root);
  }

  /** As the general form of {@code iGather}. */
  public final Request iGather(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return iGather(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, recvtype, root);
  }

  /** As the general form of {@code iGather}. */
  public final Request iGather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return iGather(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, recvtype, root);
  }

  /** As the general form of {@code gather}. */
  public final void gather(Object buf, int count, Datatype type, int root) throws MPIException {
    gather(buf, (long) count, type, root);
  }

  /** As the general form of {@code iGather}. */
  public final Request iGather(Buffer buf, int count, Datatype type, int root) throws MPIException {
    return iGather(buf, (long) count, type, root);
  }

  /** As the general form of {@code iGather}. */
  public final Request iGather(Object buf, int count, Datatype type, int root) throws MPIException {
    return iGather(buf, (long) count, type, root);
  }

  /** As the general form of {@code gatherv}. */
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
    gatherv(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, displs, recvtype, root);
  }

  /** As the general form of {@code iGatherv}. */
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
        sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, displs, recvtype, root);
  }

  /** As the general form of {@code iGatherv}. */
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
    return iGatherv(
        sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, displs, recvtype, root);
  }

  /** As the general form of {@code gatherv}. */
  public final void gatherv(
      Object recvbuf, int[] recvcount, int[] displs, Datatype recvtype, int root)
      throws MPIException {
    gatherv(recvbuf, (Object) recvcount, displs, recvtype, root);
  }

  /** As the general form of {@code iGatherv}. */
  public final Request iGatherv(
      Buffer recvbuf, int[] recvcount, int[] displs, Datatype recvtype, int root)
      throws MPIException {
    return iGatherv(recvbuf, (Object) recvcount, displs, recvtype, root);
  }

  /** As the general form of {@code iGatherv}. */
  public final Request iGatherv(
      Object recvbuf, int[] recvcount, int[] displs, Datatype recvtype, int root)
      throws MPIException {
    return iGatherv(recvbuf, (Object) recvcount, displs, recvtype, root);
  }

  /** As the general form of {@code gatherv}. */
  public final void gatherv(Object sendbuf, int sendcount, Datatype sendtype, int root)
      throws MPIException {
    gatherv(sendbuf, (long) sendcount, sendtype, root);
  }

  /** As the general form of {@code iGatherv}. */
  public final Request iGatherv(Buffer sendbuf, int sendcount, Datatype sendtype, int root)
      throws MPIException {
    return iGatherv(sendbuf, (long) sendcount, sendtype, root);
  }

  /** As the general form of {@code iGatherv}. */
  public final Request iGatherv(Object sendbuf, int sendcount, Datatype sendtype, int root)
      throws MPIException {
    return iGatherv(sendbuf, (long) sendcount, sendtype, root);
  }

  /** As the general form of {@code scatter}. */
  public final void scatter(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    scatter(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, recvtype, root);
  }

  /** As the general form of {@code iScatter}. */
  public final Request iScatter(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return iScatter(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, recvtype, root);
  }

  /** As the general form of {@code iScatter}. */
  public final Request iScatter(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return iScatter(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, recvtype, root);
  }

  /** As the general form of {@code scatter}. */
  public final void scatter(Object buf, int count, Datatype type, int root) throws MPIException {
    scatter(buf, (long) count, type, root);
  }

  /** As the general form of {@code iScatter}. */
  public final Request iScatter(Buffer buf, int count, Datatype type, int root)
      throws MPIException {
    return iScatter(buf, (long) count, type, root);
  }

  /** As the general form of {@code iScatter}. */
  public final Request iScatter(Object buf, int count, Datatype type, int root)
      throws MPIException {
    return iScatter(buf, (long) count, type, root);
  }

  /** As the general form of {@code scatterv}. */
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
    scatterv(sendbuf, sendcount, displs, sendtype, recvbuf, (long) recvcount, recvtype, root);
  }

  /** As the general form of {@code iScatterv}. */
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
        sendbuf, sendcount, displs, sendtype, recvbuf, (long) recvcount, recvtype, root);
  }

  /** As the general form of {@code iScatterv}. */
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
    return iScatterv(
        sendbuf, sendcount, displs, sendtype, recvbuf, (long) recvcount, recvtype, root);
  }

  /** As the general form of {@code scatterv}. */
  public final void scatterv(
      Object sendbuf, int[] sendcount, int[] displs, Datatype sendtype, int root)
      throws MPIException {
    scatterv(sendbuf, (Object) sendcount, displs, sendtype, root);
  }

  /** As the general form of {@code iScatterv}. */
  public final Request iScatterv(
      Buffer sendbuf, int[] sendcount, int[] displs, Datatype sendtype, int root)
      throws MPIException {
    return iScatterv(sendbuf, (Object) sendcount, displs, sendtype, root);
  }

  /** As the general form of {@code iScatterv}. */
  public final Request iScatterv(
      Object sendbuf, int[] sendcount, int[] displs, Datatype sendtype, int root)
      throws MPIException {
    return iScatterv(sendbuf, (Object) sendcount, displs, sendtype, root);
  }

  /** As the general form of {@code scatterv}. */
  public final void scatterv(Object recvbuf, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    scatterv(recvbuf, (long) recvcount, recvtype, root);
  }

  /** As the general form of {@code iScatterv}. */
  public final Request iScatterv(Buffer recvbuf, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    return iScatterv(recvbuf, (long) recvcount, recvtype, root);
  }

  /** As the general form of {@code iScatterv}. */
  public final Request iScatterv(Object recvbuf, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    return iScatterv(recvbuf, (long) recvcount, recvtype, root);
  }

  /** As the general form of {@code allGather}. */
  public final void allGather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    allGather(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** As the general form of {@code iAllGather}. */
  public final Request iAllGather(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return iAllGather(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** As the general form of {@code iAllGather}. */
  public final Request iAllGather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return iAllGather(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** As the general form of {@code allGather}. */
  public final void allGather(Object buf, int count, Datatype type) throws MPIException {
    allGather(buf, (long) count, type);
  }

  /** As the general form of {@code iAllGather}. */
  public final Request iAllGather(Buffer buf, int count, Datatype type) throws MPIException {
    return iAllGather(buf, (long) count, type);
  }

  /** As the general form of {@code iAllGather}. */
  public final Request iAllGather(Object buf, int count, Datatype type) throws MPIException {
    return iAllGather(buf, (long) count, type);
  }

  /** As the general form of {@code allGatherv}. */
  public final void allGatherv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] displs,
      Datatype recvtype)
      throws MPIException {
    allGatherv(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, displs, recvtype);
  }

  /** As the general form of {@code iAllGatherv}. */
  public final Request iAllGatherv(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int[] recvcount,
      int[] displs,
      Datatype recvtype)
      throws MPIException {
    return iAllGatherv(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, displs, recvtype);
  }

  /** As the general form of {@code iAllGatherv}. */
  public final Request iAllGatherv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] displs,
      Datatype recvtype)
      throws MPIException {
    return iAllGatherv(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, displs, recvtype);
  }

  /** As the general form of {@code allGatherv}. */
  public final void allGatherv(Object recvbuf, int[] recvcount, int[] displs, Datatype recvtype)
      throws MPIException {
    allGatherv(recvbuf, (Object) recvcount, displs, recvtype);
  }

  /** As the general form of {@code iAllGatherv}. */
  public final Request iAllGatherv(Buffer recvbuf, int[] recvcount, int[] displs, Datatype recvtype)
      throws MPIException {
    return iAllGatherv(recvbuf, (Object) recvcount, displs, recvtype);
  }

  /** As the general form of {@code iAllGatherv}. */
  public final Request iAllGatherv(Object recvbuf, int[] recvcount, int[] displs, Datatype recvtype)
      throws MPIException {
    return iAllGatherv(recvbuf, (Object) recvcount, displs, recvtype);
  }

  /** As the general form of {@code allToAll}. */
  public final void allToAll(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    allToAll(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** As the general form of {@code iAllToAll}. */
  public final Request iAllToAll(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return iAllToAll(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** As the general form of {@code iAllToAll}. */
  public final Request iAllToAll(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return iAllToAll(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** As the general form of {@code allToAllv}. */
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
    allToAllv(
        sendbuf, (Object) sendcount, sdispls, sendtype, recvbuf, recvcount, rdispls, recvtype);
  }

  /** As the general form of {@code iAllToAllv}. */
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
        sendbuf, (Object) sendcount, sdispls, sendtype, recvbuf, recvcount, rdispls, recvtype);
  }

  /** As the general form of {@code iAllToAllv}. */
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
    return iAllToAllv(
        sendbuf, (Object) sendcount, sdispls, sendtype, recvbuf, recvcount, rdispls, recvtype);
  }

  /** As the general form of {@code allToAllw}. */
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
    allToAllw(
        sendBuf, (Object) sendCount, sDispls, sendTypes, recvBuf, recvCount, rDispls, recvTypes);
  }

  /** As the general form of {@code allToAllw}. */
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
        sendBuf, (Object) sendCount, sDispls, sendTypes, recvBuf, recvCount, rDispls, recvTypes);
  }

  /** As the general form of {@code iAllToAllw}. */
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
        sendBuf, (Object) sendCount, sDispls, sendTypes, recvBuf, recvCount, rDispls, recvTypes);
  }

  /** As the general form of {@code iAllToAllw}. */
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
    return iAllToAllw(
        sendBuf, (Object) sendCount, sDispls, sendTypes, recvBuf, recvCount, rDispls, recvTypes);
  }

  /** As the general form of {@code neighborAllGather}. */
  public final void neighborAllGather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    neighborAllGather(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** As the general form of {@code iNeighborAllGather}. */
  public final Request iNeighborAllGather(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return iNeighborAllGather(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** As the general form of {@code iNeighborAllGather}. */
  public final Request iNeighborAllGather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return iNeighborAllGather(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** As the general form of {@code neighborAllGatherv}. */
  public final void neighborAllGatherv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] displs,
      Datatype recvtype)
      throws MPIException {
    neighborAllGatherv(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, displs, recvtype);
  }

  /** As the general form of {@code iNeighborAllGatherv}. */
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
        sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, displs, recvtype);
  }

  /** As the general form of {@code iNeighborAllGatherv}. */
  public final Request iNeighborAllGatherv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] displs,
      Datatype recvtype)
      throws MPIException {
    return iNeighborAllGatherv(
        sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, displs, recvtype);
  }

  /** As the general form of {@code neighborAllToAll}. */
  public final void neighborAllToAll(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    neighborAllToAll(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** As the general form of {@code iNeighborAllToAll}. */
  public final Request iNeighborAllToAll(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return iNeighborAllToAll(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** As the general form of {@code iNeighborAllToAll}. */
  public final Request iNeighborAllToAll(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return iNeighborAllToAll(sendbuf, (long) sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** As the general form of {@code neighborAllToAllv}. */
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
    neighborAllToAllv(
        sendbuf, (Object) sendcount, sdispls, sendtype, recvbuf, recvcount, rdispls, recvtype);
  }

  /** As the general form of {@code iNeighborAllToAllv}. */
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
        sendbuf, (Object) sendcount, sdispls, sendtype, recvbuf, recvcount, rdispls, recvtype);
  }

  /** As the general form of {@code iNeighborAllToAllv}. */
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
    return iNeighborAllToAllv(
        sendbuf, (Object) sendcount, sdispls, sendtype, recvbuf, recvcount, rdispls, recvtype);
  }

  /** As the general form of {@code reduce}. */
  public final void reduce(
      Object sendbuf, Object recvbuf, int count, Datatype type, Op op, int root)
      throws MPIException {
    reduce(sendbuf, recvbuf, (long) count, type, op, root);
  }

  /** As the general form of {@code iReduce}. */
  public final Request iReduce(
      Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op, int root)
      throws MPIException {
    return iReduce(sendbuf, recvbuf, (long) count, type, op, root);
  }

  /** As the general form of {@code iReduce}. */
  public final Request iReduce(
      Object sendbuf, Object recvbuf, int count, Datatype type, Op op, int root)
      throws MPIException {
    return iReduce(sendbuf, recvbuf, (long) count, type, op, root);
  }

  /** As the general form of {@code reduce}. */
  public final void reduce(Object buf, int count, Datatype type, Op op, int root)
      throws MPIException {
    reduce(buf, (long) count, type, op, root);
  }

  /** As the general form of {@code iReduce}. */
  public final Request iReduce(Buffer buf, int count, Datatype type, Op op, int root)
      throws MPIException {
    return iReduce(buf, (long) count, type, op, root);
  }

  /** As the general form of {@code iReduce}. */
  public final Request iReduce(Object buf, int count, Datatype type, Op op, int root)
      throws MPIException {
    return iReduce(buf, (long) count, type, op, root);
  }

  /** As the general form of {@code allReduce}. */
  public final void allReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    allReduce(sendbuf, recvbuf, (long) count, type, op);
  }

  /** As the general form of {@code iAllReduce}. */
  public final Request iAllReduce(Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    return iAllReduce(sendbuf, recvbuf, (long) count, type, op);
  }

  /** As the general form of {@code iAllReduce}. */
  public final Request iAllReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    return iAllReduce(sendbuf, recvbuf, (long) count, type, op);
  }

  /** As the general form of {@code allReduce}. */
  public final void allReduce(Object buf, int count, Datatype type, Op op) throws MPIException {
    allReduce(buf, (long) count, type, op);
  }

  /** As the general form of {@code iAllReduce}. */
  public final Request iAllReduce(Buffer buf, int count, Datatype type, Op op) throws MPIException {
    return iAllReduce(buf, (long) count, type, op);
  }

  /** As the general form of {@code iAllReduce}. */
  public final Request iAllReduce(Object buf, int count, Datatype type, Op op) throws MPIException {
    return iAllReduce(buf, (long) count, type, op);
  }

  /** As the general form of {@code reduceScatter}. */
  public final void reduceScatter(
      Object sendbuf, Object recvbuf, int[] recvcounts, Datatype type, Op op) throws MPIException {
    reduceScatter(sendbuf, recvbuf, (Object) recvcounts, type, op);
  }

  /** As the general form of {@code iReduceScatter}. */
  public final Request iReduceScatter(
      Buffer sendbuf, Buffer recvbuf, int[] recvcounts, Datatype type, Op op) throws MPIException {
    return iReduceScatter(sendbuf, recvbuf, (Object) recvcounts, type, op);
  }

  /** As the general form of {@code iReduceScatter}. */
  public final Request iReduceScatter(
      Object sendbuf, Object recvbuf, int[] recvcounts, Datatype type, Op op) throws MPIException {
    return iReduceScatter(sendbuf, recvbuf, (Object) recvcounts, type, op);
  }

  /** As the general form of {@code reduceScatter}. */
  public final void reduceScatter(Object buf, int[] counts, Datatype type, Op op)
      throws MPIException {
    reduceScatter(buf, (Object) counts, type, op);
  }

  /** As the general form of {@code iReduceScatter}. */
  public final Request iReduceScatter(Buffer buf, int[] counts, Datatype type, Op op)
      throws MPIException {
    return iReduceScatter(buf, (Object) counts, type, op);
  }

  /** As the general form of {@code iReduceScatter}. */
  public final Request iReduceScatter(Object buf, int[] counts, Datatype type, Op op)
      throws MPIException {
    return iReduceScatter(buf, (Object) counts, type, op);
  }

  /** As the general form of {@code reduceScatterBlock}. */
  public final void reduceScatterBlock(
      Object sendbuf, Object recvbuf, int recvcount, Datatype type, Op op) throws MPIException {
    reduceScatterBlock(sendbuf, recvbuf, (long) recvcount, type, op);
  }

  /** As the general form of {@code iReduceScatterBlock}. */
  public final Request iReduceScatterBlock(
      Buffer sendbuf, Buffer recvbuf, int recvcount, Datatype type, Op op) throws MPIException {
    return iReduceScatterBlock(sendbuf, recvbuf, (long) recvcount, type, op);
  }

  /** As the general form of {@code iReduceScatterBlock}. */
  public final Request iReduceScatterBlock(
      Object sendbuf, Object recvbuf, int recvcount, Datatype type, Op op) throws MPIException {
    return iReduceScatterBlock(sendbuf, recvbuf, (long) recvcount, type, op);
  }

  /** As the general form of {@code reduceScatterBlock}. */
  public final void reduceScatterBlock(Object buf, int count, Datatype type, Op op)
      throws MPIException {
    reduceScatterBlock(buf, (long) count, type, op);
  }

  /** As the general form of {@code iReduceScatterBlock}. */
  public final Request iReduceScatterBlock(Buffer buf, int count, Datatype type, Op op)
      throws MPIException {
    return iReduceScatterBlock(buf, (long) count, type, op);
  }

  /** As the general form of {@code iReduceScatterBlock}. */
  public final Request iReduceScatterBlock(Object buf, int count, Datatype type, Op op)
      throws MPIException {
    return iReduceScatterBlock(buf, (long) count, type, op);
  }

  /** As the general form of {@code reduceLocal}. */
  public static void reduceLocal(Object inBuf, Object inOutBuf, int count, Datatype type, Op op)
      throws MPIException {
    reduceLocal(inBuf, inOutBuf, (long) count, type, op);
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
