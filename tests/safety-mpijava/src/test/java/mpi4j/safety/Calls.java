package mpi4j.safety;

import mpi.Cartcomm;
import mpi.Comm;
import mpi.Datatype;
import mpi.Group;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import mpi.User_function;

/** The calls of the shared scenarios, in the mpiJava API. */
final class Calls {
  static final Intracomm WORLD = MPI.COMM_WORLD;
  static final Intracomm SELF = (Intracomm) MPI.COMM_SELF;

  /** Whether a buffer may be an {@link At}. */
  static final boolean HAS_OFFSETS = true;

  private Calls() {}

  /** Starts MPI for any number of threads. */
  static void init() {
    MPI.Init(new String[0]);
  }

  static void finish() {
    MPI.Finalize();
  }

  static void abort(int status) {
    WORLD.Abort(status);
  }

  static int rank() {
    return WORLD.Rank();
  }

  static int size(Comm comm) {
    return comm.Size();
  }

  static Intracomm split(Intracomm comm, int colour) {
    return comm.Split(colour, 0);
  }

  static void free(Comm comm) {
    comm.Free();
  }

  static void send(Comm comm, Object buf, int count, Datatype type, int dest, int tag) {
    comm.Send(At.storage(buf), At.offset(buf), count, type, dest, tag);
  }

  static void bsend(Comm comm, Object buf, int count, Datatype type, int dest, int tag) {
    comm.Bsend(At.storage(buf), At.offset(buf), count, type, dest, tag);
  }

  static void sendObject(Comm comm, Object object, int dest, int tag) {
    comm.Send(new Object[] {object}, 0, 1, MPI.OBJECT, dest, tag);
  }

  static Object recvObject(Comm comm, int source, int tag) {
    Object[] slot = new Object[1];
    comm.Recv(slot, 0, 1, MPI.OBJECT, source, tag);
    return slot[0];
  }

  static Request isend(Comm comm, Object buf, int count, Datatype type, int dest, int tag) {
    return comm.Isend(At.storage(buf), At.offset(buf), count, type, dest, tag);
  }

  static Request issend(Comm comm, Object buf, int count, Datatype type, int dest, int tag) {
    return comm.Issend(At.storage(buf), At.offset(buf), count, type, dest, tag);
  }

  static Status recv(Comm comm, Object buf, int count, Datatype type, int source, int tag) {
    return comm.Recv(At.storage(buf), At.offset(buf), count, type, source, tag);
  }

  static Request irecv(Comm comm, Object buf, int count, Datatype type, int source, int tag) {
    return comm.Irecv(At.storage(buf), At.offset(buf), count, type, source, tag);
  }

  static Prequest recvInit(Comm comm, Object buf, int count, Datatype type, int source, int tag) {
    return comm.Recv_init(At.storage(buf), At.offset(buf), count, type, source, tag);
  }

  static void sendrecv(Comm comm, Side from, Side to, int peer, int tag) {
    comm.Sendrecv(
        At.storage(from.buffer()),
        At.offset(from.buffer()),
        from.count(),
        from.type(),
        peer,
        tag,
        At.storage(to.buffer()),
        At.offset(to.buffer()),
        to.count(),
        to.type(),
        peer,
        tag);
  }

  static int probeTag(Comm comm, int source) {
    return comm.Probe(source, MPI.ANY_TAG).tag;
  }

  static boolean hasMessage(Comm comm) {
    return comm.Iprobe(MPI.ANY_SOURCE, MPI.ANY_TAG) != null;
  }

  static int count(Status status, Datatype type) {
    return status.Get_count(type);
  }

  static void start(Prequest request) {
    request.Start();
  }

  static void await(Request request) {
    request.Wait();
  }

  static void awaitAll(Request... requests) {
    Request.Waitall(requests);
  }

  static void cancel(Request request) {
    request.Cancel();
  }

  static void free(Request request) {
    request.Free();
  }

  static int pack(Side from, byte[] packed, int position) {
    return WORLD.Pack(
        At.storage(from.buffer()),
        At.offset(from.buffer()),
        from.count(),
        from.type(),
        packed,
        position);
  }

  static int unpack(byte[] packed, int position, Side to) {
    return WORLD.Unpack(
        packed, position, At.storage(to.buffer()), At.offset(to.buffer()), to.count(), to.type());
  }

  static void barrier(Intracomm comm) {
    comm.Barrier();
  }

  static void bcast(Intracomm comm, Side both, int root) {
    comm.Bcast(
        At.storage(both.buffer()), At.offset(both.buffer()), both.count(), both.type(), root);
  }

  static void gather(Intracomm comm, Side from, Side to, int root) {
    comm.Gather(
        At.storage(from.buffer()),
        At.offset(from.buffer()),
        from.count(),
        from.type(),
        At.storage(to.buffer()),
        At.offset(to.buffer()),
        to.count(),
        to.type(),
        root);
  }

  static void gatherv(Intracomm comm, Side from, Blocks to, int root) {
    comm.Gatherv(
        At.storage(from.buffer()),
        At.offset(from.buffer()),
        from.count(),
        from.type(),
        At.storage(to.buffer()),
        At.offset(to.buffer()),
        to.counts(),
        to.starts(),
        to.type(),
        root);
  }

  static void scatter(Intracomm comm, Side from, Side to, int root) {
    comm.Scatter(
        At.storage(from.buffer()),
        At.offset(from.buffer()),
        from.count(),
        from.type(),
        At.storage(to.buffer()),
        At.offset(to.buffer()),
        to.count(),
        to.type(),
        root);
  }

  static void scatterv(Intracomm comm, Blocks from, Side to, int root) {
    comm.Scatterv(
        At.storage(from.buffer()),
        At.offset(from.buffer()),
        from.counts(),
        from.starts(),
        from.type(),
        At.storage(to.buffer()),
        At.offset(to.buffer()),
        to.count(),
        to.type(),
        root);
  }

  static void allgather(Intracomm comm, Side from, Side to) {
    comm.Allgather(
        At.storage(from.buffer()),
        At.offset(from.buffer()),
        from.count(),
        from.type(),
        At.storage(to.buffer()),
        At.offset(to.buffer()),
        to.count(),
        to.type());
  }

  static void allgatherv(Intracomm comm, Side from, Blocks to) {
    comm.Allgatherv(
        At.storage(from.buffer()),
        At.offset(from.buffer()),
        from.count(),
        from.type(),
        At.storage(to.buffer()),
        At.offset(to.buffer()),
        to.counts(),
        to.starts(),
        to.type());
  }

  static void alltoall(Intracomm comm, Side from, Side to) {
    comm.Alltoall(
        At.storage(from.buffer()),
        At.offset(from.buffer()),
        from.count(),
        from.type(),
        At.storage(to.buffer()),
        At.offset(to.buffer()),
        to.count(),
        to.type());
  }

  static void alltoallv(Intracomm comm, Blocks from, Blocks to) {
    comm.Alltoallv(
        At.storage(from.buffer()),
        At.offset(from.buffer()),
        from.counts(),
        from.starts(),
        from.type(),
        At.storage(to.buffer()),
        At.offset(to.buffer()),
        to.counts(),
        to.starts(),
        to.type());
  }

  static void reduce(Intracomm comm, Object from, Side to, Op op, int root) {
    comm.Reduce(
        At.storage(from),
        At.offset(from),
        At.storage(to.buffer()),
        At.offset(to.buffer()),
        to.count(),
        to.type(),
        op,
        root);
  }

  static void allreduce(Intracomm comm, Object from, Side to, Op op) {
    comm.Allreduce(
        At.storage(from),
        At.offset(from),
        At.storage(to.buffer()),
        At.offset(to.buffer()),
        to.count(),
        to.type(),
        op);
  }

  static void scan(Intracomm comm, Object from, Side to, Op op) {
    comm.Scan(
        At.storage(from),
        At.offset(from),
        At.storage(to.buffer()),
        At.offset(to.buffer()),
        to.count(),
        to.type(),
        op);
  }

  static void reduceScatter(
      Intracomm comm, Object from, Object to, int[] counts, Datatype type, Op op) {
    comm.Reduce_scatter(
        At.storage(from), At.offset(from), At.storage(to), At.offset(to), counts, type, op);
  }

  static Datatype contiguous(int count, Datatype old) {
    return committed(Datatype.Contiguous(count, old));
  }

  static Datatype vector(int count, int length, int stride, Datatype old) {
    return committed(Datatype.Vector(count, length, stride, old));
  }

  static Datatype hvector(int count, int length, int stride, Datatype old) {
    return committed(Datatype.Hvector(count, length, stride, old));
  }

  static Datatype indexed(int[] lengths, int[] starts, Datatype old) {
    return committed(Datatype.Indexed(lengths, starts, old));
  }

  static Datatype struct(int[] lengths, int[] starts, Datatype[] olds) {
    return committed(Datatype.Struct(lengths, starts, olds));
  }

  static Group group(Comm comm) {
    return comm.Group();
  }

  static int size(Group group) {
    return group.Size();
  }

  static Group include(Group group, int[] ranks) {
    return group.Incl(ranks);
  }

  static Group excludeRanges(Group group, int[][] ranges) {
    return group.Range_excl(ranges);
  }

  static int[] translate(Group group, int[] ranks, Group other) {
    return Group.Translate_ranks(group, ranks, other);
  }

  static Intracomm create(Intracomm comm, Group group) {
    return comm.Create(group);
  }

  static Intracomm cart(Intracomm comm, int[] dims, boolean[] periods) {
    return comm.Create_cart(dims, periods, false);
  }

  static int cartRank(Intracomm cart, int[] coords) {
    return ((Cartcomm) cart).Rank(coords);
  }

  static void cartShift(Intracomm cart, int direction, int steps) {
    ((Cartcomm) cart).Shift(direction, steps);
  }

  static Intracomm cartSub(Intracomm cart, boolean[] remain) {
    return ((Cartcomm) cart).Sub(remain);
  }

  static void dims(int nodes, int[] dims) {
    Cartcomm.Dims_create(nodes, dims);
  }

  static Intracomm graph(Intracomm comm, int[] index, int[] edges) {
    return comm.Create_graph(index, edges, false);
  }

  /** Returns an operation that runs an action, and leaves its operands as they are. */
  static Op operation(Runnable action) {
    return new Op(
        new User_function() {
          @Override
          public void Call(
              Object in, int inOffset, Object inOut, int offset, int count, Datatype type) {
            action.run();
          }
        },
        true);
  }

  private static Datatype committed(Datatype type) {
    type.Commit();
    return type;
  }
}
