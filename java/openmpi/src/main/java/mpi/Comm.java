package mpi;

import static mpi.Collective.RUN;
import static mpi.Collective.START;
import static mpi4j.Movement.ALL_GATHER;
import static mpi4j.Movement.ALL_TO_ALL;
import static mpi4j.Movement.BARRIER;
import static mpi4j.Movement.BCAST;
import static mpi4j.Movement.GATHER;
import static mpi4j.Movement.NEIGHBOR_ALL_GATHER;
import static mpi4j.Movement.NEIGHBOR_ALL_TO_ALL;
import static mpi4j.Movement.SCATTER;
import static mpi4j.Reduction.ALL_REDUCE;
import static mpi4j.Reduction.LOCAL;
import static mpi4j.Reduction.REDUCE;
import static mpi4j.Reduction.REDUCE_SCATTER;
import static mpi4j.Reduction.REDUCE_SCATTER_BLOCK;
import static mpi4j.SendMode.BUFFERED;
import static mpi4j.SendMode.STANDARD;
import static mpi4j.SendMode.SYNCHRONOUS;
import static mpi4j.Storage.IN_PLACE;

import java.nio.Buffer;
import mpi4j.Communicator;
import mpi4j.Communicators;
import mpi4j.Environment;
import mpi4j.Errors;
import mpi4j.Handles;
import mpi4j.Lifecycle;
import mpi4j.Numbering;
import mpi4j.Packing;
import mpi4j.PointToPoint;
import mpi4j.Processes;
import mpi4j.Topology;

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
    return duplicate(Communicators.duplicateWithInfo(handle, Info.hints(info)));
  }

  /**
   * Returns a duplicate that is usable once its {@link #getRequest} is complete ({@code
   * MPI_Comm_idup}).
   */
  public Comm iDup() throws MPIException {
    Communicators.Duplication started = Communicators.startDuplicate(handle);
    Comm duplicate = duplicate(started.comm());
    duplicate.request = new Request(started.operation());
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
        Communicators.join(Handles.of(localComm), localLeader, handle, remoteLeader, tag));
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
    Communicators.setInfo(handle, Info.hints(info));
  }

  // Names and attributes

  /** Returns the name ({@code MPI_Comm_get_name}). */
  public final String getName() throws MPIException {
    return attributes().name();
  }

  /** Sets the name ({@code MPI_Comm_set_name}). */
  public final void setName(String name) throws MPIException {
    attributes().rename(name);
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
    Communicators.setFatal(handle, Errors.require(errhandler, "errhandler").fatal);
  }

  /** Returns a new object for what errors do ({@code MPI_Comm_get_errhandler}). */
  public final Errhandler getErrhandler() throws MPIException {
    return new Errhandler(Communicators.isFatal(handle));
  }

  /** Ends the job if errors are fatal, and otherwise returns ({@code MPI_Comm_call_errhandler}). */
  public void callErrhandler(int errorCode) throws MPIException {
    Errhandler.call(live(), errorCode);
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
    PointToPoint.send(handle, buf, 0, count, Datatype.type(type), dest, tag, STANDARD);
  }

  /** Starts {@link #send} ({@code MPI_Isend}). */
  public final Request iSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return iSend((Object) buf, count, type, dest, tag);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return new Request(
        PointToPoint.startSend(handle, buf, 0, count, Datatype.type(type), dest, tag, STANDARD));
  }

  /** Prepares {@link #send} for repeated use ({@code MPI_Send_init}). */
  public final Prequest sendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return sendInit((Object) buf, count, type, dest, tag);
  }

  /** As the form for buffers, with arrays too. */
  public final Prequest sendInit(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return new Prequest(
        PointToPoint.prepareSend(handle, buf, 0, count, Datatype.type(type), dest, tag, STANDARD));
  }

  /** Sends from a copy, without waiting for the receiver ({@code MPI_Bsend}). */
  public final void bSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    PointToPoint.send(handle, buf, 0, count, Datatype.type(type), dest, tag, BUFFERED);
  }

  /** Starts {@link #bSend} ({@code MPI_Ibsend}). */
  public final Request ibSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return ibSend((Object) buf, count, type, dest, tag);
  }

  /** As the form for buffers, with arrays too. */
  public final Request ibSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return new Request(
        PointToPoint.startSend(handle, buf, 0, count, Datatype.type(type), dest, tag, BUFFERED));
  }

  /** Prepares {@link #bSend} for repeated use ({@code MPI_Bsend_init}). */
  public final Prequest bSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return bSendInit((Object) buf, count, type, dest, tag);
  }

  /** As the form for buffers, with arrays too. */
  public final Prequest bSendInit(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return new Prequest(
        PointToPoint.prepareSend(handle, buf, 0, count, Datatype.type(type), dest, tag, BUFFERED));
  }

  /** Sends, and completes once the receive has started ({@code MPI_Ssend}). */
  public final void sSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    PointToPoint.send(handle, buf, 0, count, Datatype.type(type), dest, tag, SYNCHRONOUS);
  }

  /** Starts {@link #sSend} ({@code MPI_Issend}). */
  public final Request isSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return isSend((Object) buf, count, type, dest, tag);
  }

  /** As the form for buffers, with arrays too. */
  public final Request isSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return new Request(
        PointToPoint.startSend(handle, buf, 0, count, Datatype.type(type), dest, tag, SYNCHRONOUS));
  }

  /** Prepares {@link #sSend} for repeated use ({@code MPI_Ssend_init}). */
  public final Prequest sSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return sSendInit((Object) buf, count, type, dest, tag);
  }

  /** As the form for buffers, with arrays too. */
  public final Prequest sSendInit(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return new Prequest(
        PointToPoint.prepareSend(
            handle, buf, 0, count, Datatype.type(type), dest, tag, SYNCHRONOUS));
  }

  /** Acts as {@link #send}, whether or not the receiver is ready ({@code MPI_Rsend}). */
  public final void rSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    PointToPoint.send(handle, buf, 0, count, Datatype.type(type), dest, tag, STANDARD);
  }

  /** Starts {@link #rSend} ({@code MPI_Irsend}). */
  public final Request irSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return irSend((Object) buf, count, type, dest, tag);
  }

  /** As the form for buffers, with arrays too. */
  public final Request irSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return new Request(
        PointToPoint.startSend(handle, buf, 0, count, Datatype.type(type), dest, tag, STANDARD));
  }

  /** Prepares {@link #rSend} for repeated use ({@code MPI_Rsend_init}). */
  public final Prequest rSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return rSendInit((Object) buf, count, type, dest, tag);
  }

  /** As the form for buffers, with arrays too. */
  public final Prequest rSendInit(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return new Prequest(
        PointToPoint.prepareSend(handle, buf, 0, count, Datatype.type(type), dest, tag, STANDARD));
  }

  /** Receives a message of at most {@code count} items ({@code MPI_Recv}). */
  public final Status recv(Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return PointToPoint.receive(
        handle, buf, 0, count, Datatype.type(type), source, tag, Status.FACTORY);
  }

  /** Starts {@link #recv} ({@code MPI_Irecv}). */
  public final Request iRecv(Buffer buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return iRecv((Object) buf, count, type, source, tag);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iRecv(Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return new Request(
        PointToPoint.startReceive(handle, buf, 0, count, Datatype.type(type), source, tag));
  }

  /** Prepares {@link #recv} for repeated use ({@code MPI_Recv_init}). */
  public final Prequest recvInit(Buffer buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return recvInit((Object) buf, count, type, source, tag);
  }

  /** As the form for buffers, with arrays too. */
  public final Prequest recvInit(Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return new Prequest(
        PointToPoint.prepareReceive(handle, buf, 0, count, Datatype.type(type), source, tag));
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
    return PointToPoint.sendReceive(
        handle,
        sendbuf,
        0,
        sendcount,
        Datatype.type(sendtype),
        dest,
        sendtag,
        recvbuf,
        0,
        recvcount,
        Datatype.type(recvtype),
        source,
        recvtag,
        Status.FACTORY);
  }

  /** Sends a buffer and receives into it ({@code MPI_Sendrecv_replace}). */
  public final Status sendRecvReplace(
      Object buf, int count, Datatype type, int dest, int sendtag, int source, int recvtag)
      throws MPIException {
    return sendRecv(buf, count, type, dest, sendtag, buf, count, type, source, recvtag);
  }

  /** Waits for a message, without receiving it ({@code MPI_Probe}). */
  public final Status probe(int source, int tag) throws MPIException {
    return PointToPoint.probe(handle, source, tag, true, false).status(Status.FACTORY);
  }

  /** Returns the status of a message that waits, or null ({@code MPI_Iprobe}). */
  public final Status iProbe(int source, int tag) throws MPIException {
    PointToPoint.Found found = PointToPoint.probe(handle, source, tag, false, false);
    return found == null ? null : found.status(Status.FACTORY);
  }

  /** Sends a serializable object, or null, as one message. */
  public final void sendObject(Object object, int dest, int tag) throws MPIException {
    ObjectCalls.send(handle, object, dest, tag);
  }

  /**
   * Receives from {@link #sendObject}. An object of another class is an error, and PROC_NULL gives
   * null. To learn the sender, use {@link Message#mRecvObject}.
   */
  public final <T> T recvObject(Class<T> type, int source, int tag) throws MPIException {
    return ObjectCalls.receive(handle, type, source, tag);
  }

  // Packing

  /** Packs data at a byte position, and returns the position behind them ({@code MPI_Pack}). */
  public final int pack(Object inbuf, int incount, Datatype type, byte[] outbuf, int position)
      throws MPIException {
    return Packing.pack(handle, inbuf, 0, incount, Datatype.type(type), outbuf, position);
  }

  /**
   * Unpacks data from a byte position, and returns the position behind them ({@code MPI_Unpack}).
   */
  public final int unpack(byte[] inbuf, int position, Object outbuf, int outcount, Datatype type)
      throws MPIException {
    return Packing.unpack(handle, inbuf, position, outbuf, 0, outcount, Datatype.type(type));
  }

  /** Returns the bytes that packing takes ({@code MPI_Pack_size}). */
  public final int packSize(int incount, Datatype type) throws MPIException {
    return Packing.size(handle, incount, Datatype.type(type));
  }

  // Collectives that move data

  /** Waits until all ranks have come here ({@code MPI_Barrier}). */
  public final void barrier() throws MPIException {
    RUN.move(handle, BARRIER, null, 0, null, null, 0, null, 0);
  }

  /** Starts {@link #barrier} ({@code MPI_Ibarrier}). */
  public final Request iBarrier() throws MPIException {
    return START.move(handle, BARRIER, null, 0, null, null, 0, null, 0);
  }

  /** Copies the root's buffer to all ranks ({@code MPI_Bcast}). */
  public final void bcast(Object buf, int count, Datatype type, int root) throws MPIException {
    RUN.move(handle, BCAST, null, 0, null, buf, count, type, root);
  }

  /** Starts {@link #bcast} ({@code MPI_Ibcast}). */
  public final Request iBcast(Buffer buf, int count, Datatype type, int root) throws MPIException {
    return iBcast((Object) buf, count, type, root);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iBcast(Object buf, int count, Datatype type, int root) throws MPIException {
    return START.move(handle, BCAST, null, 0, null, buf, count, type, root);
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
    RUN.move(handle, GATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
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
    return START.move(
        handle, GATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
  }

  /**
   * Gathers in place: the root's buffer has its block in its slot, and the others' at index 0
   * ({@code MPI_Gather}).
   */
  public final void gather(Object buf, int count, Datatype type, int root) throws MPIException {
    RUN.move(handle, GATHER, IN_PLACE, 0, null, buf, count, type, root);
  }

  /** Starts the like form of {@code gather} ({@code MPI_Igather}). */
  public final Request iGather(Buffer buf, int count, Datatype type, int root) throws MPIException {
    return iGather((Object) buf, count, type, root);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iGather(Object buf, int count, Datatype type, int root) throws MPIException {
    return START.move(handle, GATHER, IN_PLACE, 0, null, buf, count, type, root);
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
    RUN.gatherv(
        handle, GATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, displs, recvtype, root);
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
    return START.gatherv(
        handle, GATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, displs, recvtype, root);
  }

  /** Gathers in place, for the root, whose block is in its slot ({@code MPI_Gatherv}). */
  public final void gatherv(
      Object recvbuf, int[] recvcount, int[] displs, Datatype recvtype, int root)
      throws MPIException {
    RUN.gatherv(handle, GATHER, IN_PLACE, 0, null, recvbuf, recvcount, displs, recvtype, root);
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
    return START.gatherv(
        handle, GATHER, IN_PLACE, 0, null, recvbuf, recvcount, displs, recvtype, root);
  }

  /** Gives a block, for the ranks other than the root ({@code MPI_Gatherv}). */
  public final void gatherv(Object sendbuf, int sendcount, Datatype sendtype, int root)
      throws MPIException {
    RUN.gatherv(handle, GATHER, sendbuf, sendcount, sendtype, null, null, null, null, root);
  }

  /** Starts the like form of {@code gatherv} ({@code MPI_Igatherv}). */
  public final Request iGatherv(Buffer sendbuf, int sendcount, Datatype sendtype, int root)
      throws MPIException {
    return iGatherv((Object) sendbuf, sendcount, sendtype, root);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iGatherv(Object sendbuf, int sendcount, Datatype sendtype, int root)
      throws MPIException {
    return START.gatherv(
        handle, GATHER, sendbuf, sendcount, sendtype, null, null, null, null, root);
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
    RUN.move(handle, SCATTER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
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
    return START.move(
        handle, SCATTER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
  }

  /**
   * Scatters in place: the root's block stays in its slot, and the others' go to index 0 ({@code
   * MPI_Scatter}).
   */
  public final void scatter(Object buf, int count, Datatype type, int root) throws MPIException {
    RUN.move(handle, SCATTER, buf, count, type, IN_PLACE, 0, null, root);
  }

  /** Starts the like form of {@code scatter} ({@code MPI_Iscatter}). */
  public final Request iScatter(Buffer buf, int count, Datatype type, int root)
      throws MPIException {
    return iScatter((Object) buf, count, type, root);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iScatter(Object buf, int count, Datatype type, int root)
      throws MPIException {
    return START.move(handle, SCATTER, buf, count, type, IN_PLACE, 0, null, root);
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
    RUN.scatterv(handle, sendbuf, sendcount, displs, sendtype, recvbuf, recvcount, recvtype, root);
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
    return START.scatterv(
        handle, sendbuf, sendcount, displs, sendtype, recvbuf, recvcount, recvtype, root);
  }

  /** Scatters in place, for the root, whose block stays in its slot ({@code MPI_Scatterv}). */
  public final void scatterv(
      Object sendbuf, int[] sendcount, int[] displs, Datatype sendtype, int root)
      throws MPIException {
    RUN.scatterv(handle, sendbuf, sendcount, displs, sendtype, IN_PLACE, 0, null, root);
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
    return START.scatterv(handle, sendbuf, sendcount, displs, sendtype, IN_PLACE, 0, null, root);
  }

  /** Takes a block, for the ranks other than the root ({@code MPI_Scatterv}). */
  public final void scatterv(Object recvbuf, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    RUN.scatterv(handle, null, null, null, null, recvbuf, recvcount, recvtype, root);
  }

  /** Starts the like form of {@code scatterv} ({@code MPI_Iscatterv}). */
  public final Request iScatterv(Buffer recvbuf, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    return iScatterv((Object) recvbuf, recvcount, recvtype, root);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iScatterv(Object recvbuf, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    return START.scatterv(handle, null, null, null, null, recvbuf, recvcount, recvtype, root);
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
    RUN.move(handle, ALL_GATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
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
    return START.move(
        handle, ALL_GATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
  }

  /** Gathers on all ranks in place: each rank's block is in its slot ({@code MPI_Allgather}). */
  public final void allGather(Object buf, int count, Datatype type) throws MPIException {
    RUN.move(handle, ALL_GATHER, IN_PLACE, 0, null, buf, count, type, 0);
  }

  /** Starts the like form of {@code allGather} ({@code MPI_Iallgather}). */
  public final Request iAllGather(Buffer buf, int count, Datatype type) throws MPIException {
    return iAllGather((Object) buf, count, type);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iAllGather(Object buf, int count, Datatype type) throws MPIException {
    return START.move(handle, ALL_GATHER, IN_PLACE, 0, null, buf, count, type, 0);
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
    RUN.gatherv(
        handle, ALL_GATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, displs, recvtype, 0);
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
    return START.gatherv(
        handle, ALL_GATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, displs, recvtype, 0);
  }

  /** Gathers such blocks in place: each rank's is in its slot ({@code MPI_Allgatherv}). */
  public final void allGatherv(Object recvbuf, int[] recvcount, int[] displs, Datatype recvtype)
      throws MPIException {
    RUN.gatherv(handle, ALL_GATHER, IN_PLACE, 0, null, recvbuf, recvcount, displs, recvtype, 0);
  }

  /** Starts the like form of {@code allGatherv} ({@code MPI_Iallgatherv}). */
  public final Request iAllGatherv(Buffer recvbuf, int[] recvcount, int[] displs, Datatype recvtype)
      throws MPIException {
    return iAllGatherv((Object) recvbuf, recvcount, displs, recvtype);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iAllGatherv(Object recvbuf, int[] recvcount, int[] displs, Datatype recvtype)
      throws MPIException {
    return START.gatherv(
        handle, ALL_GATHER, IN_PLACE, 0, null, recvbuf, recvcount, displs, recvtype, 0);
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
    RUN.move(handle, ALL_TO_ALL, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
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
    return START.move(
        handle, ALL_TO_ALL, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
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
    RUN.allToAllv(
        handle,
        ALL_TO_ALL,
        sendbuf,
        sendcount,
        sdispls,
        sendtype,
        recvbuf,
        recvcount,
        rdispls,
        recvtype);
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
    return START.allToAllv(
        handle,
        ALL_TO_ALL,
        sendbuf,
        sendcount,
        sdispls,
        sendtype,
        recvbuf,
        recvcount,
        rdispls,
        recvtype);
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
    RUN.allToAllw(
        handle, sendBuf, sendCount, sDispls, sendTypes, recvBuf, recvCount, rDispls, recvTypes);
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
    return START.allToAllw(
        handle, sendBuf, sendCount, sDispls, sendTypes, recvBuf, recvCount, rDispls, recvTypes);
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
    RUN.move(
        handle, NEIGHBOR_ALL_GATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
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
    return START.move(
        handle, NEIGHBOR_ALL_GATHER, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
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
    RUN.gatherv(
        handle,
        NEIGHBOR_ALL_GATHER,
        sendbuf,
        sendcount,
        sendtype,
        recvbuf,
        recvcount,
        displs,
        recvtype,
        0);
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
    return START.gatherv(
        handle,
        NEIGHBOR_ALL_GATHER,
        sendbuf,
        sendcount,
        sendtype,
        recvbuf,
        recvcount,
        displs,
        recvtype,
        0);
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
    RUN.move(
        handle, NEIGHBOR_ALL_TO_ALL, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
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
    return START.move(
        handle, NEIGHBOR_ALL_TO_ALL, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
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
    RUN.allToAllv(
        handle,
        NEIGHBOR_ALL_TO_ALL,
        sendbuf,
        sendcount,
        sdispls,
        sendtype,
        recvbuf,
        recvcount,
        rdispls,
        recvtype);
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
    return START.allToAllv(
        handle,
        NEIGHBOR_ALL_TO_ALL,
        sendbuf,
        sendcount,
        sdispls,
        sendtype,
        recvbuf,
        recvcount,
        rdispls,
        recvtype);
  }

  // Reductions. In the blocking ones a null send buffer means in place too.

  /** Combines all ranks' items at the root ({@code MPI_Reduce}). */
  public final void reduce(
      Object sendbuf, Object recvbuf, int count, Datatype type, Op op, int root)
      throws MPIException {
    RUN.reduce(handle, REDUCE, sendbuf, recvbuf, count, null, type, op, root);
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
    return START.reduce(handle, REDUCE, sendbuf, recvbuf, count, null, type, op, root);
  }

  /**
   * Reduces in place: all give their buffer, and the root's gets the result ({@code MPI_Reduce}).
   */
  public final void reduce(Object buf, int count, Datatype type, Op op, int root)
      throws MPIException {
    RUN.reduce(handle, REDUCE, IN_PLACE, buf, count, null, type, op, root);
  }

  /** Starts the like form of {@code reduce} ({@code MPI_Ireduce}). */
  public final Request iReduce(Buffer buf, int count, Datatype type, Op op, int root)
      throws MPIException {
    return iReduce((Object) buf, count, type, op, root);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iReduce(Object buf, int count, Datatype type, Op op, int root)
      throws MPIException {
    return START.reduce(handle, REDUCE, IN_PLACE, buf, count, null, type, op, root);
  }

  /** Combines all ranks' items on all ranks ({@code MPI_Allreduce}). */
  public final void allReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    RUN.reduce(handle, ALL_REDUCE, sendbuf, recvbuf, count, null, type, op, 0);
  }

  /** Starts the like form of {@code allReduce} ({@code MPI_Iallreduce}). */
  public final Request iAllReduce(Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    return iAllReduce((Object) sendbuf, (Object) recvbuf, count, type, op);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iAllReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    return START.reduce(handle, ALL_REDUCE, sendbuf, recvbuf, count, null, type, op, 0);
  }

  /** Reduces on all ranks, and replaces the input ({@code MPI_Allreduce}). */
  public final void allReduce(Object buf, int count, Datatype type, Op op) throws MPIException {
    RUN.reduce(handle, ALL_REDUCE, IN_PLACE, buf, count, null, type, op, 0);
  }

  /** Starts the like form of {@code allReduce} ({@code MPI_Iallreduce}). */
  public final Request iAllReduce(Buffer buf, int count, Datatype type, Op op) throws MPIException {
    return iAllReduce((Object) buf, count, type, op);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iAllReduce(Object buf, int count, Datatype type, Op op) throws MPIException {
    return START.reduce(handle, ALL_REDUCE, IN_PLACE, buf, count, null, type, op, 0);
  }

  /** Reduces, and deals each rank its count of the result ({@code MPI_Reduce_scatter}). */
  public final void reduceScatter(
      Object sendbuf, Object recvbuf, int[] recvcounts, Datatype type, Op op) throws MPIException {
    RUN.reduce(handle, REDUCE_SCATTER, sendbuf, recvbuf, 0, recvcounts, type, op, 0);
  }

  /** Starts the like form of {@code reduceScatter} ({@code MPI_Ireduce_scatter}). */
  public final Request iReduceScatter(
      Buffer sendbuf, Buffer recvbuf, int[] recvcounts, Datatype type, Op op) throws MPIException {
    return iReduceScatter((Object) sendbuf, (Object) recvbuf, recvcounts, type, op);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iReduceScatter(
      Object sendbuf, Object recvbuf, int[] recvcounts, Datatype type, Op op) throws MPIException {
    return START.reduce(handle, REDUCE_SCATTER, sendbuf, recvbuf, 0, recvcounts, type, op, 0);
  }

  /**
   * Reduces the whole buffer, and leaves this rank's share at index 0 ({@code MPI_Reduce_scatter}).
   */
  public final void reduceScatter(Object buf, int[] counts, Datatype type, Op op)
      throws MPIException {
    RUN.reduce(handle, REDUCE_SCATTER, IN_PLACE, buf, 0, counts, type, op, 0);
  }

  /** Starts the like form of {@code reduceScatter} ({@code MPI_Ireduce_scatter}). */
  public final Request iReduceScatter(Buffer buf, int[] counts, Datatype type, Op op)
      throws MPIException {
    return iReduceScatter((Object) buf, counts, type, op);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iReduceScatter(Object buf, int[] counts, Datatype type, Op op)
      throws MPIException {
    return START.reduce(handle, REDUCE_SCATTER, IN_PLACE, buf, 0, counts, type, op, 0);
  }

  /** Reduces, and deals each rank an equal share ({@code MPI_Reduce_scatter_block}). */
  public final void reduceScatterBlock(
      Object sendbuf, Object recvbuf, int recvcount, Datatype type, Op op) throws MPIException {
    RUN.reduce(handle, REDUCE_SCATTER_BLOCK, sendbuf, recvbuf, recvcount, null, type, op, 0);
  }

  /** Starts the like form of {@code reduceScatterBlock} ({@code MPI_Ireduce_scatter_block}). */
  public final Request iReduceScatterBlock(
      Buffer sendbuf, Buffer recvbuf, int recvcount, Datatype type, Op op) throws MPIException {
    return iReduceScatterBlock((Object) sendbuf, (Object) recvbuf, recvcount, type, op);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iReduceScatterBlock(
      Object sendbuf, Object recvbuf, int recvcount, Datatype type, Op op) throws MPIException {
    return START.reduce(
        handle, REDUCE_SCATTER_BLOCK, sendbuf, recvbuf, recvcount, null, type, op, 0);
  }

  /**
   * Reduces a block for each rank, and leaves this rank's at index 0 ({@code
   * MPI_Reduce_scatter_block}).
   */
  public final void reduceScatterBlock(Object buf, int count, Datatype type, Op op)
      throws MPIException {
    RUN.reduce(handle, REDUCE_SCATTER_BLOCK, IN_PLACE, buf, count, null, type, op, 0);
  }

  /** Starts the like form of {@code reduceScatterBlock} ({@code MPI_Ireduce_scatter_block}). */
  public final Request iReduceScatterBlock(Buffer buf, int count, Datatype type, Op op)
      throws MPIException {
    return iReduceScatterBlock((Object) buf, count, type, op);
  }

  /** As the form for buffers, with arrays too. */
  public final Request iReduceScatterBlock(Object buf, int count, Datatype type, Op op)
      throws MPIException {
    return START.reduce(handle, REDUCE_SCATTER_BLOCK, IN_PLACE, buf, count, null, type, op, 0);
  }

  /**
   * Leaves {@code in op inOut} in the second buffer, on this rank alone ({@code MPI_Reduce_local}).
   */
  public static void reduceLocal(Object inBuf, Object inOutBuf, int count, Datatype type, Op op)
      throws MPIException {
    RUN.reduce(Handles.WORLD, LOCAL, inBuf, inOutBuf, count, null, type, op, 0);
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
