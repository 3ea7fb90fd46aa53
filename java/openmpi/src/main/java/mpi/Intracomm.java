package mpi;

import static mpi.Datatype.type;
import static mpi4j.internal.Operation.ALLGATHER;
import static mpi4j.internal.Operation.EXSCAN;
import static mpi4j.internal.Operation.GATHER;
import static mpi4j.internal.Operation.SCAN;

import java.nio.Buffer;
import java.util.Arrays;
import java.util.List;
import mpi4j.internal.Communicators;
import mpi4j.internal.Errors;
import mpi4j.internal.Processes;
import mpi4j.internal.Topology;

/**
 * A communicator within one group. On ranks that a constructor leaves out, its result {@link
 * #isNull}.
 */
public class Intracomm extends Comm {
  Intracomm(long handle) {
    super(handle);
  }

  @Override
  Comm wrap(long duplicate) {
    return new Intracomm(duplicate);
  }

  @Override
  public Intracomm dup() throws MPIException {
    return (Intracomm) super.dup();
  }

  @Override
  public Intracomm dupWithInfo(Info info) throws MPIException {
    return (Intracomm) super.dupWithInfo(info);
  }

  @Override
  public Intracomm iDup() throws MPIException {
    return (Intracomm) super.iDup();
  }

  @Override
  public Intracomm clone() {
    return dup();
  }

  /**
   * Returns the ranks of this colour in order of key. UNDEFINED stays out ({@code MPI_Comm_split}).
   */
  public final Intracomm split(int colour, int key) throws MPIException {
    return new Intracomm(Communicators.split(handle, colour, key));
  }

  /**
   * Returns the ranks that share memory with this one, for {@link #TYPE_SHARED}. UNDEFINED stays
   * out ({@code MPI_Comm_split_type}).
   */
  public final Intracomm splitType(int splitType, int key, Info info) throws MPIException {
    if (splitType != TYPE_SHARED && splitType != MPI.UNDEFINED) {
      throw Errors.raise(
          handle, MPI.ERR_ARG, "type " + splitType + " is not TYPE_SHARED or UNDEFINED", null);
    }
    return new Intracomm(
        Communicators.splitShared(handle, splitType == TYPE_SHARED, key, Info.entries(info)));
  }

  /** Returns the communicator of a group. All ranks call this ({@code MPI_Comm_create}). */
  public final Intracomm create(Group group) throws MPIException {
    return new Intracomm(Communicators.create(handle, Group.core(group)));
  }

  /**
   * As {@link #create}, but only the group's members need call it ({@code MPI_Comm_create_group}).
   */
  public final Intracomm createGroup(Group group, int tag) throws MPIException {
    return new Intracomm(Communicators.createGroup(handle, Group.core(group), tag));
  }

  /** Returns a grid of ranks ({@code MPI_Cart_create}). */
  public final CartComm createCart(int[] dims, boolean[] periods, boolean reorder)
      throws MPIException {
    return new CartComm(Topology.createCart(handle, dims, periods, reorder));
  }

  /** Returns a graph of ranks, as {@link GraphParms} describes it ({@code MPI_Graph_create}). */
  public final GraphComm createGraph(int[] index, int[] edges, boolean reorder)
      throws MPIException {
    return new GraphComm(Topology.createGraph(handle, index, edges, reorder));
  }

  /**
   * Returns a graph of which each rank names any edges, with their weights ({@code
   * MPI_Dist_graph_create}).
   */
  public final GraphComm createDistGraph(
      int[] sources, int[] degrees, int[] destinations, int[] weights, Info info, boolean reorder)
      throws MPIException {
    return new GraphComm(
        Topology.createDistGraph(
            handle, sources, degrees, destinations, weights, Info.entries(info), reorder));
  }

  /** Returns such a graph without weights ({@code MPI_Dist_graph_create}). */
  public final GraphComm createDistGraph(
      int[] sources, int[] degrees, int[] destinations, Info info, boolean reorder)
      throws MPIException {
    return createDistGraph(sources, degrees, destinations, null, info, reorder);
  }

  /**
   * Returns a graph of which each rank names its own edges, with their weights ({@code
   * MPI_Dist_graph_create_adjacent}).
   */
  public final GraphComm createDistGraphAdjacent(
      int[] sources,
      int[] sourceWeights,
      int[] destinations,
      int[] destWeights,
      Info info,
      boolean reorder)
      throws MPIException {
    return new GraphComm(
        Topology.createDistGraphAdjacent(
            handle,
            sources,
            sourceWeights,
            destinations,
            destWeights,
            Info.entries(info),
            reorder));
  }

  /** Returns such a graph without weights ({@code MPI_Dist_graph_create_adjacent}). */
  public final GraphComm createDistGraphAdjacent(
      int[] sources, int[] destinations, Info info, boolean reorder) throws MPIException {
    return createDistGraphAdjacent(sources, null, destinations, null, info, reorder);
  }

  // Scans. In the blocking ones a null send buffer means in place too.

  /** Combines the items of ranks 0 to this one ({@code MPI_Scan}). */
  public final void scan(Object sendbuf, Object recvbuf, long count, Datatype type, Op op)
      throws MPIException {
    Reductions.orInPlace(SCAN, handle, sendbuf, recvbuf, count, type, op, 0).run();
  }

  /** As the general form of {@code scan}. */
  public final void scan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    scan(sendbuf, recvbuf, (long) count, type, op);
  }

  /** As the general form of {@code iScan}. */
  public final Request iScan(Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    return iScan(sendbuf, recvbuf, (long) count, type, op);
  }

  /** Starts the like form of {@code scan} ({@code MPI_Iscan}). */
  public final Request iScan(Object sendbuf, Object recvbuf, long count, Datatype type, Op op)
      throws MPIException {
    return Reductions.of(SCAN, handle, sendbuf, recvbuf, count, type, op, 0).start(new Request());
  }

  /** Prepares the like form of {@code scan} for repeated use ({@code MPI_Scan_init}). */
  public final Prequest scanInit(Object sendbuf, Object recvbuf, long count, Datatype type, Op op)
      throws MPIException {
    return Reductions.of(SCAN, handle, sendbuf, recvbuf, count, type, op, 0).init(new Prequest());
  }

  /** As the general form of {@code iScan}. */
  public final Request iScan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    return iScan(sendbuf, recvbuf, (long) count, type, op);
  }

  /** Scans, and replaces the input ({@code MPI_Scan}). */
  public final void scan(Object buf, long count, Datatype type, Op op) throws MPIException {
    Reductions.inPlace(SCAN, handle, buf, count, type, op).run();
  }

  /** As the general form of {@code scan}. */
  public final void scan(Object buf, int count, Datatype type, Op op) throws MPIException {
    scan(buf, (long) count, type, op);
  }

  /** As the general form of {@code iScan}. */
  public final Request iScan(Buffer buf, int count, Datatype type, Op op) throws MPIException {
    return iScan(buf, (long) count, type, op);
  }

  /** Starts the like form of {@code scan} ({@code MPI_Iscan}). */
  public final Request iScan(Object buf, long count, Datatype type, Op op) throws MPIException {
    return Reductions.inPlace(SCAN, handle, buf, count, type, op).start(new Request());
  }

  /** Prepares the like form of {@code scan} for repeated use ({@code MPI_Scan_init}). */
  public final Prequest scanInit(Object buf, long count, Datatype type, Op op) throws MPIException {
    return Reductions.inPlace(SCAN, handle, buf, count, type, op).init(new Prequest());
  }

  /** As the general form of {@code iScan}. */
  public final Request iScan(Object buf, int count, Datatype type, Op op) throws MPIException {
    return iScan(buf, (long) count, type, op);
  }

  /**
   * Combines the items of the ranks before this one. Rank 0's buffer is left as it is ({@code
   * MPI_Exscan}).
   */
  public final void exScan(Object sendbuf, Object recvbuf, long count, Datatype type, Op op)
      throws MPIException {
    Reductions.orInPlace(EXSCAN, handle, sendbuf, recvbuf, count, type, op, 0).run();
  }

  /** As the general form of {@code exScan}. */
  public final void exScan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    exScan(sendbuf, recvbuf, (long) count, type, op);
  }

  /** As the general form of {@code iExScan}. */
  public final Request iExScan(Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    return iExScan(sendbuf, recvbuf, (long) count, type, op);
  }

  /** Starts the like form of {@code exScan} ({@code MPI_Iexscan}). */
  public final Request iExScan(Object sendbuf, Object recvbuf, long count, Datatype type, Op op)
      throws MPIException {
    return Reductions.of(EXSCAN, handle, sendbuf, recvbuf, count, type, op, 0).start(new Request());
  }

  /** Prepares the like form of {@code exScan} for repeated use ({@code MPI_Exscan_init}). */
  public final Prequest exScanInit(Object sendbuf, Object recvbuf, long count, Datatype type, Op op)
      throws MPIException {
    return Reductions.of(EXSCAN, handle, sendbuf, recvbuf, count, type, op, 0).init(new Prequest());
  }

  /** As the general form of {@code iExScan}. */
  public final Request iExScan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    return iExScan(sendbuf, recvbuf, (long) count, type, op);
  }

  /** Scans exclusively, and replaces the input except on rank 0 ({@code MPI_Exscan}). */
  public final void exScan(Object buf, long count, Datatype type, Op op) throws MPIException {
    Reductions.inPlace(EXSCAN, handle, buf, count, type, op).run();
  }

  /** As the general form of {@code exScan}. */
  public final void exScan(Object buf, int count, Datatype type, Op op) throws MPIException {
    exScan(buf, (long) count, type, op);
  }

  /** As the general form of {@code iExScan}. */
  public final Request iExScan(Buffer buf, int count, Datatype type, Op op) throws MPIException {
    return iExScan(buf, (long) count, type, op);
  }

  /** Starts the like form of {@code exScan} ({@code MPI_Iexscan}). */
  public final Request iExScan(Object buf, long count, Datatype type, Op op) throws MPIException {
    return Reductions.inPlace(EXSCAN, handle, buf, count, type, op).start(new Request());
  }

  /** Prepares the like form of {@code exScan} for repeated use ({@code MPI_Exscan_init}). */
  public final Prequest exScanInit(Object buf, long count, Datatype type, Op op)
      throws MPIException {
    return Reductions.inPlace(EXSCAN, handle, buf, count, type, op).init(new Prequest());
  }

  /** As the general form of {@code iExScan}. */
  public final Request iExScan(Object buf, int count, Datatype type, Op op) throws MPIException {
    return iExScan(buf, (long) count, type, op);
  }

  // Collectives on serializable objects. All ranks must name the same type.

  /** Returns the root's object: itself there, and a copy on the other ranks. */
  public final <T> T bcastObject(T object, int root) throws MPIException {
    return SingleObjects.broadcast(handle, object, root);
  }

  /** Returns a copy of each rank's object at the root, and an empty list elsewhere. */
  public final <T> List<T> gatherObjects(T object, int root) throws MPIException {
    return SingleObjects.gather(handle, GATHER, object, root);
  }

  /** Returns a copy of each rank's object, in order of rank. */
  public final <T> List<T> allGatherObjects(T object) throws MPIException {
    return SingleObjects.gather(handle, ALLGATHER, object, 0);
  }

  /** Returns a copy of this rank's entry in the root's list, which has one for each rank. */
  public final <T> T scatterObjects(List<? extends T> objects, int root) throws MPIException {
    return SingleObjects.scatter(handle, objects, root);
  }

  // Other processes. Commands, ports and hints matter only at the root.

  /**
   * Starts processes, and returns the communicator to them. For Java ones the command is {@code
   * java}, with the class path and class in {@code argv}. {@code argv} and {@code errcodes} may be
   * null ({@code MPI_Comm_spawn}).
   */
  public final Intercomm spawn(
      String command, String[] argv, int maxprocs, Info info, int root, int[] errcodes)
      throws MPIException {
    return spawnMultiple(
        new String[] {command},
        new String[][] {argv},
        new int[] {maxprocs},
        new Info[] {info},
        root,
        errcodes);
  }

  /** As {@link #spawn}, for several programs in one world ({@code MPI_Comm_spawn_multiple}). */
  public final Intercomm spawnMultiple(
      String[] commands, String[][] argv, int[] maxprocs, Info[] info, int root, int[] errcodes)
      throws MPIException {
    String[][] entries =
        info == null ? null : Arrays.stream(info).map(Info::entries).toArray(String[][]::new);
    return new Intercomm(
        Processes.spawn(handle, commands, argv, maxprocs, entries, root, errcodes));
  }

  /** Waits for another group to connect to a port ({@code MPI_Comm_accept}). */
  public final Intercomm accept(String port, int root) throws MPIException {
    return accept(port, MPI.INFO_NULL, root);
  }

  /** Waits for another group to connect to a port, with hints ({@code MPI_Comm_accept}). */
  public final Intercomm accept(String port, Info info, int root) throws MPIException {
    return new Intercomm(Processes.accept(handle, port, Info.entries(info), root));
  }

  /** Connects to a group that accepts on a port ({@code MPI_Comm_connect}). */
  public final Intercomm connect(String port, int root) throws MPIException {
    return connect(port, MPI.INFO_NULL, root);
  }

  /** Connects to a group that accepts on a port, with hints ({@code MPI_Comm_connect}). */
  public final Intercomm connect(String port, Info info, int root) throws MPIException {
    return new Intercomm(Processes.connect(handle, port, Info.entries(info), root));
  }

  /** Returns the name of a new port ({@code MPI_Open_port}). */
  public static String openPort() throws MPIException {
    return openPort(MPI.INFO_NULL);
  }

  /** Returns the name of a new port, with hints ({@code MPI_Open_port}). */
  public static String openPort(Info info) throws MPIException {
    return Processes.openPort(Info.entries(info));
  }

  /** Closes a port ({@code MPI_Close_port}). */
  public static void closePort(String name) throws MPIException {
    Processes.closePort(name);
  }

  /** Makes a port known under a service's name ({@code MPI_Publish_name}). */
  public static void publishName(String service, String port) throws MPIException {
    publishName(service, MPI.INFO_NULL, port);
  }

  /** Makes a port known under a service's name, with hints ({@code MPI_Publish_name}). */
  public static void publishName(String service, Info info, String port) throws MPIException {
    Processes.publish(service, Info.entries(info), port, true);
  }

  /** Withdraws a service's name ({@code MPI_Unpublish_name}). */
  public static void unpublishName(String service, String port) throws MPIException {
    unpublishName(service, MPI.INFO_NULL, port);
  }

  /** Withdraws a service's name, with hints ({@code MPI_Unpublish_name}). */
  public static void unpublishName(String service, Info info, String port) throws MPIException {
    Processes.publish(service, Info.entries(info), port, false);
  }

  /** Returns the port of a service ({@code MPI_Lookup_name}). */
  public static String lookupName(String service) throws MPIException {
    return lookupName(service, MPI.INFO_NULL);
  }

  /** Returns the port of a service, with hints ({@code MPI_Lookup_name}). */
  public static String lookupName(String service, Info info) throws MPIException {
    return Processes.lookup(service, Info.entries(info));
  }
}
