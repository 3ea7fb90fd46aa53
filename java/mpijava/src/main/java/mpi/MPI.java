package mpi;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import mpi4j.internal.Environment;
import mpi4j.internal.Handles;
import mpi4j.internal.Lifecycle;
import mpi4j.internal.Numbering;
import mpi4j.internal.Requests;
import mpi4j.internal.Settings;
import mpi4j.internal.loader.Host;

/** Starts and ends MPI, and holds its constants. */
public class MPI {

  /** All ranks of the job. */
  public static Intracomm COMM_WORLD = new Intracomm(Handles.WORLD);

  /** This rank alone. It is an {@link Intracomm}. */
  public static Comm COMM_SELF = new Intracomm(Handles.SELF);

  /** No communicator. Constructors return Java's null instead. */
  public static Comm COMM_NULL = new Comm(Handles.NULL);

  public static Group GROUP_EMPTY = new Group(mpi4j.internal.Group.EMPTY);
  public static Group GROUP_NULL = new Group(null);
  public static Request REQUEST_NULL = new Request();
  public static Status EMPTY_STATUS = new Status();

  public static Datatype BYTE = new Datatype(mpi4j.internal.Datatype.BYTE);
  public static Datatype CHAR = new Datatype(mpi4j.internal.Datatype.CHAR);
  public static Datatype SHORT = new Datatype(mpi4j.internal.Datatype.SHORT);
  public static Datatype BOOLEAN = new Datatype(mpi4j.internal.Datatype.BOOLEAN);
  public static Datatype INT = new Datatype(mpi4j.internal.Datatype.INT);
  public static Datatype LONG = new Datatype(mpi4j.internal.Datatype.LONG);
  public static Datatype FLOAT = new Datatype(mpi4j.internal.Datatype.FLOAT);
  public static Datatype DOUBLE = new Datatype(mpi4j.internal.Datatype.DOUBLE);
  public static Datatype PACKED = new Datatype(mpi4j.internal.Datatype.PACKED);
  public static Datatype LB = new Datatype(mpi4j.internal.Datatype.LB);
  public static Datatype UB = new Datatype(mpi4j.internal.Datatype.UB);
  public static Datatype NULL = new Datatype(null);

  /** Serializable objects, in any array of references. */
  public static Datatype OBJECT = new Datatype(mpi4j.internal.Datatype.OBJECT);

  // Pairs of value and location, for MINLOC and MAXLOC: two adjacent elements of the base type.
  public static Datatype SHORT2 = new Datatype(mpi4j.internal.Datatype.SHORT2);
  public static Datatype INT2 = new Datatype(mpi4j.internal.Datatype.INT2);
  public static Datatype LONG2 = new Datatype(mpi4j.internal.Datatype.LONG2);
  public static Datatype FLOAT2 = new Datatype(mpi4j.internal.Datatype.FLOAT2);
  public static Datatype DOUBLE2 = new Datatype(mpi4j.internal.Datatype.DOUBLE2);

  public static Op MAX = new Op(mpi4j.internal.Op.MAX);
  public static Op MIN = new Op(mpi4j.internal.Op.MIN);
  public static Op SUM = new Op(mpi4j.internal.Op.SUM);
  public static Op PROD = new Op(mpi4j.internal.Op.PROD);
  public static Op LAND = new Op(mpi4j.internal.Op.LAND);
  public static Op BAND = new Op(mpi4j.internal.Op.BAND);
  public static Op LOR = new Op(mpi4j.internal.Op.LOR);
  public static Op BOR = new Op(mpi4j.internal.Op.BOR);
  public static Op LXOR = new Op(mpi4j.internal.Op.LXOR);
  public static Op BXOR = new Op(mpi4j.internal.Op.BXOR);
  public static Op MINLOC = new Op(mpi4j.internal.Op.MINLOC);
  public static Op MAXLOC = new Op(mpi4j.internal.Op.MAXLOC);

  /** Errors throw {@link MPIException}. This is the default. */
  public static Errhandler ERRORS_RETURN = new Errhandler(false);

  /** Errors end the job. */
  public static Errhandler ERRORS_ARE_FATAL = new Errhandler(true);

  public static int ANY_SOURCE = Binding.ANY;
  public static int ANY_TAG = Binding.ANY;
  public static int PROC_NULL = Binding.PROC_NULL;
  public static int UNDEFINED = Binding.UNDEFINED;
  public static int GRAPH = 1;
  public static int CART = 2;
  public static int TAG_UB = Numbering.TAG_UB;
  public static int HOST = Numbering.HOST;
  public static int IO = Numbering.IO;
  public static int BSEND_OVERHEAD = 0;
  public static int THREAD_SINGLE = 1;
  public static int THREAD_FUNNELED = 2;
  public static int THREAD_SERIALIZED = 3;
  public static int THREAD_MULTIPLE = 4;

  // Class files compiled against MPJ Express embed these values.
  public static final int IDENT = 0;
  public static final int SIMILAR = 1;
  public static final int UNEQUAL = 2;
  public static final int CONGRUENT = 3;

  /** The cores of this host. */
  public static final int NUM_OF_PROCESSORS = Host.cores();

  /** MPJ Express's launcher, and ours in its place, put this many arguments in front. */
  private static final int LAUNCHER_ARGUMENTS = 3;

  /** What MPJ Express's guide has users type in their place under a plain mpirun. */
  private static final List<String> NATIVE_ARGUMENTS = List.of("0", "0", "native");

  private static final double NANOSECOND = 1e-9;

  private static volatile byte[] attached;

  /** Makes an object with no state. All members are static. */
  public MPI() {}

  /**
   * Starts MPI, and returns the program's own arguments ({@code MPI_Init_thread}). Any number of
   * threads may call MPI at once, unless {@code -Dmpi4j.threadLevel} asks for less.
   */
  public static String[] Init(String[] args) throws MPIException {
    Lifecycle.init(Settings.threadLevel());
    if (args == null) {
      return new String[0];
    }
    return Arrays.copyOfRange(args, isPrefixed(args) ? LAUNCHER_ARGUMENTS : 0, args.length);
  }

  private static boolean isPrefixed(String[] args) {
    return args.length >= LAUNCHER_ARGUMENTS
        && (Settings.mpjArguments()
            || NATIVE_ARGUMENTS.equals(Arrays.asList(args).subList(0, LAUNCHER_ARGUMENTS)));
  }

  /**
   * Acts as {@link #Init}, whatever the levels are. MPJ Express does not hold a program to the
   * level that it names, so its threads may call MPI at once all the same.
   */
  public static String[] initThread(int required, int provided, String[] args) throws MPIException {
    return Init(args);
  }

  /** Ends MPI, once all ranks have come here ({@code MPI_Finalize}). */
  public static void Finalize() throws MPIException {
    Lifecycle.finish();
  }

  /** Returns whether Init has been called and Finalize has not. */
  public static boolean Initialized() throws MPIException {
    return Lifecycle.isRunning();
  }

  /** Returns the thread level that the library provides ({@code MPI_Query_thread}). */
  public static int queryThread() throws MPIException {
    return THREAD_SINGLE + Lifecycle.threadLevel();
  }

  /** Returns whether this is the thread that called Init ({@code MPI_Is_thread_main}). */
  public static boolean isMainThread() throws MPIException {
    return Lifecycle.isMainThread();
  }

  /** Returns the name of this host ({@code MPI_Get_processor_name}). */
  public static String Get_processor_name() throws MPIException {
    return Environment.processorName();
  }

  /** Returns seconds since some time in the past. It works before Init and after Finalize too. */
  public static double Wtime() throws MPIException {
    return System.nanoTime() * NANOSECOND;
  }

  /** Returns the resolution of {@link #Wtime}, in seconds. */
  public static double Wtick() throws MPIException {
    return NANOSECOND;
  }

  /**
   * Notes a buffer for buffered sends. They never lack room, whatever its size ({@code
   * MPI_Buffer_attach}).
   */
  public static void Buffer_attach(byte[] buffer) throws MPIException {
    attached = buffer;
  }

  /** As {@link #Buffer_attach(byte[])}. */
  public static void Buffer_attach(ByteBuffer buffer) throws MPIException {
    attached = null;
  }

  /**
   * Waits for the buffered sends, and returns the attached array, or null ({@code
   * MPI_Buffer_detach}).
   */
  public static byte[] Buffer_detach() throws MPIException {
    Requests.flushBufferedSends();
    byte[] buffer = attached;
    attached = null;
    return buffer;
  }

  /** Sets what errors on {@link #COMM_WORLD} do. */
  public static void Errorhandler_set(Errhandler errhandler) throws MPIException {
    COMM_WORLD.Errhandler_set(errhandler);
  }

  /** Returns what errors on {@link #COMM_WORLD} do. */
  public static Errhandler Errorhandler_get() throws MPIException {
    return COMM_WORLD.Errorhandler_get();
  }
}
