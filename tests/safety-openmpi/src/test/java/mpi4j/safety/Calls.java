package mpi4j.safety;

import mpi.CartComm;
import mpi.Comm;
import mpi.Datatype;
import mpi.Group;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import mpi.UserFunction;

/** The calls of the shared scenarios, in Open MPI's API. */
final class Calls {
  static final Intracomm WORLD = MPI.COMM_WORLD;
  static final Intracomm SELF = MPI.COMM_SELF;

  /** Whether a buffer may be an {@link At}. */
  static final boolean HAS_OFFSETS = false;

  private Calls() {}

  /** Starts MPI for any number of threads. */
  static void init() {
    MPI.InitThread(new String[0], MPI.THREAD_MULTIPLE);
  }

  static void finish() {
    MPI.Finalize();
  }

  static void abort(int status) {
    WORLD.abort(status);
  }

  static int rank() {
    return WORLD.getRank();
  }

  static int size(Comm comm) {
    return comm.getSize();
  }

  static Intracomm split(Intracomm comm, int colour) {
    return comm.split(colour, 0);
  }

  static void free(Comm comm) {
    comm.free();
  }

  static void send(Comm comm, Object buf, int count, Datatype type, int dest, int tag) {
    comm.send(buf, count, type, dest, tag);
  }

  static void bsend(Comm comm, Object buf, int count, Datatype type, int dest, int tag) {
    comm.bSend(buf, count, type, dest, tag);
  }

  static void sendObject(Comm comm, Object object, int dest, int tag) {
    comm.sendObject(object, dest, tag);
  }

  static Object recvObject(Comm comm, int source, int tag) {
    return comm.recvObject(Object.class, source, tag);
  }

  static Request isend(Comm comm, Object buf, int count, Datatype type, int dest, int tag) {
    return comm.iSend(buf, count, type, dest, tag);
  }

  static Request issend(Comm comm, Object buf, int count, Datatype type, int dest, int tag) {
    return comm.isSend(buf, count, type, dest, tag);
  }

  static Status recv(Comm comm, Object buf, int count, Datatype type, int source, int tag) {
    return comm.recv(buf, count, type, source, tag);
  }

  static Request irecv(Comm comm, Object buf, int count, Datatype type, int source, int tag) {
    return comm.iRecv(buf, count, type, source, tag);
  }

  static Prequest recvInit(Comm comm, Object buf, int count, Datatype type, int source, int tag) {
    return comm.recvInit(buf, count, type, source, tag);
  }

  static void sendrecv(Comm comm, Side from, Side to, int peer, int tag) {
    comm.sendRecv(
        from.buffer(),
        from.count(),
        from.type(),
        peer,
        tag,
        to.buffer(),
        to.count(),
        to.type(),
        peer,
        tag);
  }

  static int probeTag(Comm comm, int source) {
    return comm.probe(source, MPI.ANY_TAG).getTag();
  }

  static boolean hasMessage(Comm comm) {
    return comm.iProbe(MPI.ANY_SOURCE, MPI.ANY_TAG) != null;
  }

  static int count(Status status, Datatype type) {
    return status.getCount(type);
  }

  static void start(Prequest request) {
    request.start();
  }

  static void await(Request request) {
    request.waitFor();
  }

  static void awaitAll(Request... requests) {
    Request.waitAll(requests);
  }

  static void cancel(Request request) {
    request.cancel();
  }

  static void free(Request request) {
    request.free();
  }

  static int pack(Side from, byte[] packed, int position) {
    return WORLD.pack(from.buffer(), from.count(), from.type(), packed, position);
  }

  static int unpack(byte[] packed, int position, Side to) {
    return WORLD.unpack(packed, position, to.buffer(), to.count(), to.type());
  }

  static void barrier(Intracomm comm) {
    comm.barrier();
  }

  static void bcast(Intracomm comm, Side both, int root) {
    comm.bcast(both.buffer(), both.count(), both.type(), root);
  }

  static void gather(Intracomm comm, Side from, Side to, int root) {
    comm.gather(from.buffer(), from.count(), from.type(), to.buffer(), to.count(), to.type(), root);
  }

  static void gatherv(Intracomm comm, Side from, Blocks to, int root) {
    comm.gatherv(
        from.buffer(),
        from.count(),
        from.type(),
        to.buffer(),
        to.counts(),
        to.starts(),
        to.type(),
        root);
  }

  static void scatter(Intracomm comm, Side from, Side to, int root) {
    comm.scatter(
        from.buffer(), from.count(), from.type(), to.buffer(), to.count(), to.type(), root);
  }

  static void scatterv(Intracomm comm, Blocks from, Side to, int root) {
    comm.scatterv(
        from.buffer(),
        from.counts(),
        from.starts(),
        from.type(),
        to.buffer(),
        to.count(),
        to.type(),
        root);
  }

  static void allgather(Intracomm comm, Side from, Side to) {
    comm.allGather(from.buffer(), from.count(), from.type(), to.buffer(), to.count(), to.type());
  }

  static void allgatherv(Intracomm comm, Side from, Blocks to) {
    comm.allGatherv(
        from.buffer(), from.count(), from.type(), to.buffer(), to.counts(), to.starts(), to.type());
  }

  static void alltoall(Intracomm comm, Side from, Side to) {
    comm.allToAll(from.buffer(), from.count(), from.type(), to.buffer(), to.count(), to.type());
  }

  static void alltoallv(Intracomm comm, Blocks from, Blocks to) {
    comm.allToAllv(
        from.buffer(),
        from.counts(),
        from.starts(),
        from.type(),
        to.buffer(),
        to.counts(),
        to.starts(),
        to.type());
  }

  static void reduce(Intracomm comm, Object from, Side to, Op op, int root) {
    comm.reduce(from, to.buffer(), to.count(), to.type(), op, root);
  }

  static void allreduce(Intracomm comm, Object from, Side to, Op op) {
    comm.allReduce(from, to.buffer(), to.count(), to.type(), op);
  }

  static void scan(Intracomm comm, Object from, Side to, Op op) {
    comm.scan(from, to.buffer(), to.count(), to.type(), op);
  }

  static void reduceScatter(
      Intracomm comm, Object from, Object to, int[] counts, Datatype type, Op op) {
    comm.reduceScatter(from, to, counts, type, op);
  }

  static Datatype contiguous(int count, Datatype old) {
    return committed(Datatype.createContiguous(count, old));
  }

  static Datatype vector(int count, int length, int stride, Datatype old) {
    return committed(Datatype.createVector(count, length, stride, old));
  }

  static Datatype hvector(int count, int length, int stride, Datatype old) {
    return committed(Datatype.createHVector(count, length, stride, old));
  }

  static Datatype indexed(int[] lengths, int[] starts, Datatype old) {
    return committed(Datatype.createIndexed(lengths, starts, old));
  }

  static Datatype struct(int[] lengths, int[] starts, Datatype[] olds) {
    return committed(Datatype.createStruct(lengths, starts, olds));
  }

  static Group group(Comm comm) {
    return comm.getGroup();
  }

  static int size(Group group) {
    return group.getSize();
  }

  static Group include(Group group, int[] ranks) {
    return group.incl(ranks);
  }

  static Group excludeRanges(Group group, int[][] ranges) {
    return group.rangeExcl(ranges);
  }

  static int[] translate(Group group, int[] ranks, Group other) {
    return Group.translateRanks(group, ranks, other);
  }

  static Intracomm create(Intracomm comm, Group group) {
    return comm.create(group);
  }

  static Intracomm cart(Intracomm comm, int[] dims, boolean[] periods) {
    return comm.createCart(dims, periods, false);
  }

  static int cartRank(Intracomm cart, int[] coords) {
    return ((CartComm) cart).getRank(coords);
  }

  static void cartShift(Intracomm cart, int direction, int steps) {
    ((CartComm) cart).shift(direction, steps);
  }

  static Intracomm cartSub(Intracomm cart, boolean[] remain) {
    return ((CartComm) cart).sub(remain);
  }

  static void dims(int nodes, int[] dims) {
    CartComm.createDims(nodes, dims);
  }

  static Intracomm graph(Intracomm comm, int[] index, int[] edges) {
    return comm.createGraph(index, edges, false);
  }

  /** Returns an operation that runs an action, and leaves its operands as they are. */
  static Op operation(Runnable action) {
    return new Op(
        new UserFunction() {
          @Override
          public void call(Object in, Object inOut, int count, Datatype type) {
            action.run();
          }
        },
        true);
  }

  private static Datatype committed(Datatype type) {
    type.commit();
    return type;
  }
}
