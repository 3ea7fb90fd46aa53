package mpi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import mpi4j.internal.Environment;
import mpi4j.internal.Errors;
import mpi4j.internal.Handles;
import mpi4j.internal.Library;
import mpi4j.internal.Lifecycle;
import mpi4j.internal.Numbering;
import mpi4j.internal.Requests;

/**
 * Starts and ends MPI, makes buffers, and holds the constants. These have the same values on every
 * MPI library, except {@link #VERSION} and {@link #SUBVERSION}.
 */
public final class MPI {
  /** All ranks of the job. */
  public static final Intracomm COMM_WORLD = new Intracomm(Handles.WORLD);

  /** This rank alone. */
  public static final Intracomm COMM_SELF = new Intracomm(Handles.SELF);

  public static final Group GROUP_EMPTY = new Group(mpi4j.internal.Group.EMPTY);
  public static final Request REQUEST_NULL = new Request();
  public static final Info INFO_NULL = new Info(null);

  /** What the launcher tells of the job. */
  public static final Info INFO_ENV = new Info(null);

  /** Errors throw {@link MPIException}. This is the default. */
  public static final Errhandler ERRORS_RETURN = new Errhandler(false);

  /** Errors end the job. */
  public static final Errhandler ERRORS_ARE_FATAL = new Errhandler(true);

  /** Errors end the job, as with {@link #ERRORS_ARE_FATAL}. */
  public static final Errhandler ERRORS_ABORT = new Errhandler(true);

  public static final Datatype DATATYPE_NULL = new Datatype(null);
  public static final Datatype BYTE = new Datatype(mpi4j.internal.Datatype.BYTE, "MPI_UINT8_T");
  public static final Datatype BOOLEAN =
      new Datatype(mpi4j.internal.Datatype.BOOLEAN, "MPI_UINT8_T");
  public static final Datatype CHAR = new Datatype(mpi4j.internal.Datatype.CHAR, "MPI_UINT16_T");
  public static final Datatype SHORT = new Datatype(mpi4j.internal.Datatype.SHORT, "MPI_INT16_T");
  public static final Datatype INT = new Datatype(mpi4j.internal.Datatype.INT, "MPI_INT32_T");
  public static final Datatype LONG = new Datatype(mpi4j.internal.Datatype.LONG, "MPI_INT64_T");
  public static final Datatype FLOAT = new Datatype(mpi4j.internal.Datatype.FLOAT, "MPI_FLOAT");
  public static final Datatype DOUBLE = new Datatype(mpi4j.internal.Datatype.DOUBLE, "MPI_DOUBLE");
  public static final Datatype PACKED = new Datatype(mpi4j.internal.Datatype.PACKED, "MPI_PACKED");
  public static final Datatype FLOAT_COMPLEX =
      new Datatype(mpi4j.internal.Datatype.FLOAT_COMPLEX, "MPI_C_COMPLEX");
  public static final Datatype DOUBLE_COMPLEX =
      new Datatype(mpi4j.internal.Datatype.DOUBLE_COMPLEX, "MPI_C_DOUBLE_COMPLEX");

  // Pairs of a value and an index in C's layout, for MINLOC and MAXLOC, and their accessors.
  public static final Datatype INT2 = new Datatype(mpi4j.internal.Datatype.INT_INT, "MPI_2INT");
  public static final Datatype SHORT_INT =
      new Datatype(mpi4j.internal.Datatype.SHORT_INT, "MPI_SHORT_INT");
  public static final Datatype LONG_INT =
      new Datatype(mpi4j.internal.Datatype.LONG_INT, "MPI_LONG_INT");
  public static final Datatype FLOAT_INT =
      new Datatype(mpi4j.internal.Datatype.FLOAT_INT, "MPI_FLOAT_INT");
  public static final Datatype DOUBLE_INT =
      new Datatype(mpi4j.internal.Datatype.DOUBLE_INT, "MPI_DOUBLE_INT");
  public static final Int2 int2 = new Int2();
  public static final ShortInt shortInt = new ShortInt();
  public static final LongInt longInt = new LongInt();
  public static final FloatInt floatInt = new FloatInt();
  public static final DoubleInt doubleInt = new DoubleInt();

  public static final Op MAX = new Op(mpi4j.internal.Op.MAX);
  public static final Op MIN = new Op(mpi4j.internal.Op.MIN);
  public static final Op SUM = new Op(mpi4j.internal.Op.SUM);
  public static final Op PROD = new Op(mpi4j.internal.Op.PROD);
  public static final Op LAND = new Op(mpi4j.internal.Op.LAND);
  public static final Op BAND = new Op(mpi4j.internal.Op.BAND);
  public static final Op LOR = new Op(mpi4j.internal.Op.LOR);
  public static final Op BOR = new Op(mpi4j.internal.Op.BOR);
  public static final Op LXOR = new Op(mpi4j.internal.Op.LXOR);
  public static final Op BXOR = new Op(mpi4j.internal.Op.BXOR);
  public static final Op MINLOC = new Op(mpi4j.internal.Op.MINLOC);
  public static final Op MAXLOC = new Op(mpi4j.internal.Op.MAXLOC);
  public static final Op REPLACE = new Op(mpi4j.internal.Op.REPLACE);
  public static final Op NO_OP = new Op(mpi4j.internal.Op.NO_OP);

  // Special ranks, tags and results.
  public static final int ANY_SOURCE = field(Numbering.ANY_SOURCE);
  public static final int ANY_TAG = field(Numbering.ANY_TAG);
  public static final int PROC_NULL = field(Numbering.PROC_NULL);
  public static final int ROOT = field(Numbering.ROOT);
  public static final int UNDEFINED = field(Numbering.UNDEFINED);
  public static final int IDENT = field(Numbering.IDENT);
  public static final int CONGRUENT = field(Numbering.CONGRUENT);
  public static final int SIMILAR = field(Numbering.SIMILAR);
  public static final int UNEQUAL = field(Numbering.UNEQUAL);
  public static final int CART = field(Numbering.CART);
  public static final int GRAPH = field(Numbering.GRAPH);
  public static final int DIST_GRAPH = field(Numbering.DIST_GRAPH);

  // Thread levels.
  public static final int THREAD_SINGLE = field(Numbering.THREAD_SINGLE);
  public static final int THREAD_FUNNELED = field(Numbering.THREAD_FUNNELED);
  public static final int THREAD_SERIALIZED = field(Numbering.THREAD_SERIALIZED);
  public static final int THREAD_MULTIPLE = field(Numbering.THREAD_MULTIPLE);

  // Keys of predefined attributes.
  public static final int KEYVAL_INVALID = field(-1);
  public static final int TAG_UB = field(Numbering.TAG_UB);
  public static final int HOST = field(Numbering.HOST);
  public static final int IO = field(Numbering.IO);
  public static final int WTIME_IS_GLOBAL = field(Numbering.WTIME_IS_GLOBAL);
  public static final int APPNUM = field(Numbering.APPNUM);
  public static final int LASTUSEDCODE = field(Numbering.LASTUSEDCODE);
  public static final int UNIVERSE_SIZE = field(Numbering.UNIVERSE_SIZE);
  public static final int WIN_BASE = field(7);
  public static final int WIN_SIZE = field(8);
  public static final int WIN_DISP_UNIT = field(9);

  // Sizes in bytes. Those of strings count C's final NUL.
  public static final int BSEND_OVERHEAD = field(128);
  public static final int MAX_DATAREP_STRING = field(128);
  public static final int MAX_INFO_KEY = field(36);
  public static final int MAX_INFO_VAL = field(256);
  public static final int MAX_OBJECT_NAME = field(64);
  public static final int MAX_PORT_NAME = field(1024);

  // Layouts of arrays.
  public static final int ORDER_C = field(0);
  public static final int ORDER_FORTRAN = field(1);
  public static final int DISTRIBUTE_BLOCK = field(0);
  public static final int DISTRIBUTE_CYCLIC = field(1);
  public static final int DISTRIBUTE_NONE = field(2);
  public static final int DISTRIBUTE_DFLT_DARG = field(-1);

  // Files.
  public static final int MODE_CREATE = field(1);
  public static final int MODE_RDONLY = field(2);
  public static final int MODE_WRONLY = field(4);
  public static final int MODE_RDWR = field(8);
  public static final int MODE_DELETE_ON_CLOSE = field(16);
  public static final int MODE_UNIQUE_OPEN = field(32);
  public static final int MODE_EXCL = field(64);
  public static final int MODE_APPEND = field(128);
  public static final int MODE_SEQUENTIAL = field(256);
  public static final int DISPLACEMENT_CURRENT = field(-54278278);
  public static final int SEEK_SET = field(600);
  public static final int SEEK_CUR = field(602);
  public static final int SEEK_END = field(604);

  // Windows.
  public static final int MODE_NOCHECK = field(1);
  public static final int MODE_NOPRECEDE = field(2);
  public static final int MODE_NOPUT = field(4);
  public static final int MODE_NOSTORE = field(8);
  public static final int MODE_NOSUCCEED = field(16);
  public static final int LOCK_EXCLUSIVE = field(1);
  public static final int LOCK_SHARED = field(2);

  // Error classes.
  public static final int SUCCESS = field(0);
  public static final int ERR_BUFFER = field(1);
  public static final int ERR_COUNT = field(2);
  public static final int ERR_TYPE = field(3);
  public static final int ERR_TAG = field(4);
  public static final int ERR_COMM = field(5);
  public static final int ERR_RANK = field(6);
  public static final int ERR_REQUEST = field(7);
  public static final int ERR_ROOT = field(8);
  public static final int ERR_GROUP = field(9);
  public static final int ERR_OP = field(10);
  public static final int ERR_TOPOLOGY = field(11);
  public static final int ERR_DIMS = field(12);
  public static final int ERR_ARG = field(13);
  public static final int ERR_UNKNOWN = field(14);
  public static final int ERR_TRUNCATE = field(15);
  public static final int ERR_OTHER = field(16);
  public static final int ERR_INTERN = field(17);
  public static final int ERR_IN_STATUS = field(18);
  public static final int ERR_PENDING = field(19);
  public static final int ERR_ACCESS = field(20);
  public static final int ERR_AMODE = field(21);
  public static final int ERR_ASSERT = field(22);
  public static final int ERR_BAD_FILE = field(23);
  public static final int ERR_BASE = field(24);
  public static final int ERR_CONVERSION = field(25);
  public static final int ERR_DISP = field(26);
  public static final int ERR_DUP_DATAREP = field(27);
  public static final int ERR_FILE_EXISTS = field(28);
  public static final int ERR_FILE_IN_USE = field(29);
  public static final int ERR_FILE = field(30);
  public static final int ERR_INFO_KEY = field(31);
  public static final int ERR_INFO_NOKEY = field(32);
  public static final int ERR_INFO_VALUE = field(33);
  public static final int ERR_INFO = field(34);
  public static final int ERR_IO = field(35);
  public static final int ERR_KEYVAL = field(36);
  public static final int ERR_LOCKTYPE = field(37);
  public static final int ERR_NAME = field(38);
  public static final int ERR_NO_MEM = field(39);
  public static final int ERR_NOT_SAME = field(40);
  public static final int ERR_NO_SPACE = field(41);
  public static final int ERR_NO_SUCH_FILE = field(42);
  public static final int ERR_PORT = field(43);
  public static final int ERR_QUOTA = field(44);
  public static final int ERR_READ_ONLY = field(45);
  public static final int ERR_RMA_CONFLICT = field(46);
  public static final int ERR_RMA_SYNC = field(47);
  public static final int ERR_SERVICE = field(48);
  public static final int ERR_SIZE = field(49);
  public static final int ERR_SPAWN = field(50);
  public static final int ERR_UNSUPPORTED_DATAREP = field(51);
  public static final int ERR_UNSUPPORTED_OPERATION = field(52);
  public static final int ERR_WIN = field(53);
  public static final int ERR_RMA_RANGE = field(68);
  public static final int ERR_RMA_ATTACH = field(69);
  public static final int ERR_RMA_FLAVOR = field(70);
  public static final int ERR_RMA_SHARED = field(71);
  public static final int ERR_PROC_ABORTED = field(74);
  public static final int ERR_SYSRESOURCE = field(91);
  public static final int ERR_LASTCODE = field(92);

  private static final Version STANDARD = standard();

  /** The version of the standard that the library implements, or 0 if none can be loaded. */
  public static final int VERSION = STANDARD.getVersion();

  /** The number after the dot in that version. */
  public static final int SUBVERSION = STANDARD.getSubVersion();

  private static volatile byte[] attached;

  /** Makes an object with no state. All members are static. */
  public MPI() {}

  /** Starts MPI for one thread, and returns a copy of the arguments ({@code MPI_Init}). */
  public static String[] Init(String[] args) throws MPIException {
    Lifecycle.init(THREAD_SINGLE);
    return args == null ? new String[0] : args.clone();
  }

  /** Starts MPI, and returns the thread level that it provides ({@code MPI_Init_thread}). */
  public static int InitThread(String[] args, int required) throws MPIException {
    return Lifecycle.init(required);
  }

  /** Ends MPI ({@code MPI_Finalize}). */
  public static void Finalize() throws MPIException {
    Lifecycle.finish();
  }

  /** Returns whether Init has been called, also after Finalize ({@code MPI_Initialized}). */
  public static boolean isInitialized() throws MPIException {
    return Lifecycle.isInitialized();
  }

  /** Returns whether Finalize has been called ({@code MPI_Finalized}). */
  public static boolean isFinalized() throws MPIException {
    return Lifecycle.isFinalized();
  }

  /** Returns the thread level that Init provided ({@code MPI_Query_thread}). */
  public static int queryThread() throws MPIException {
    return Lifecycle.threadLevel();
  }

  /** Returns whether this is the thread that called Init ({@code MPI_Is_thread_main}). */
  public static boolean isThreadMain() throws MPIException {
    return Lifecycle.isMainThread();
  }

  /** Returns seconds since some time in the past ({@code MPI_Wtime}). */
  public static double wtime() throws MPIException {
    Lifecycle.ensureRunning();
    return Environment.time();
  }

  /** Returns the resolution of {@link #wtime}, in seconds ({@code MPI_Wtick}). */
  public static double wtick() throws MPIException {
    Lifecycle.ensureRunning();
    return Environment.tick();
  }

  /** Returns the name of this host ({@code MPI_Get_processor_name}). */
  public static String getProcessorName() throws MPIException {
    Lifecycle.ensureRunning();
    return Environment.processorName();
  }

  /** Returns the version of the standard that the library implements ({@code MPI_Get_version}). */
  public static Version getVersion() {
    Library.load();
    int[] version = Environment.version();
    return new Version(version[0], version[1]);
  }

  /** Returns the library's name and version, in its own words ({@code MPI_Get_library_version}). */
  public static String getLibVersion() {
    Library.load();
    return Environment.libraryVersion();
  }

  /** Does nothing ({@code MPI_Pcontrol}). */
  public static void pControl(int level, Object obj) {}

  /**
   * Notes a buffer for buffered sends. They never lack room, whatever its size ({@code
   * MPI_Buffer_attach}).
   */
  public static void attachBuffer(byte[] buffer) throws MPIException {
    Lifecycle.ensureRunning();
    if (buffer == null || attached != null) {
      throw Errors.raise(
          ERR_BUFFER, buffer == null ? "buffer is null" : "a buffer is attached already");
    }
    attached = buffer;
  }

  /**
   * Waits for the buffered sends, and returns the attached array, or null ({@code
   * MPI_Buffer_detach}).
   */
  public static byte[] detachBuffer() throws MPIException {
    Requests.flushBufferedSends();
    byte[] buffer = attached;
    attached = null;
    return buffer;
  }

  /** Returns a direct buffer of so many zero bytes, in native order. */
  public static ByteBuffer newByteBuffer(int capacity) {
    return ByteBuffer.allocateDirect(capacity).order(ByteOrder.nativeOrder());
  }

  /** Returns a direct buffer of so many zero chars, in native order. */
  public static CharBuffer newCharBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Character.BYTES)).asCharBuffer();
  }

  /** Returns a direct buffer of so many zero shorts, in native order. */
  public static ShortBuffer newShortBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Short.BYTES)).asShortBuffer();
  }

  /** Returns a direct buffer of so many zero ints, in native order. */
  public static IntBuffer newIntBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Integer.BYTES)).asIntBuffer();
  }

  /** Returns a direct buffer of so many zero longs, in native order. */
  public static LongBuffer newLongBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Long.BYTES)).asLongBuffer();
  }

  /** Returns a direct buffer of so many zero floats, in native order. */
  public static FloatBuffer newFloatBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Float.BYTES)).asFloatBuffer();
  }

  /** Returns a direct buffer of so many zero doubles, in native order. */
  public static DoubleBuffer newDoubleBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Double.BYTES)).asDoubleBuffer();
  }

  /** Returns a view of an array from index {@code offset} on, in native order. */
  public static ByteBuffer slice(byte[] buf, int offset) {
    return slice(ByteBuffer.wrap(buf), offset);
  }

  /**
   * Moves a buffer's position to {@code offset}, and returns a view up to its capacity, in native
   * order.
   */
  public static ByteBuffer slice(ByteBuffer buf, int offset) {
    return buf.clear().position(offset).slice().order(ByteOrder.nativeOrder());
  }

  /** Returns a view of an array from index {@code offset} on. */
  public static CharBuffer slice(char[] buf, int offset) {
    return slice(CharBuffer.wrap(buf), offset);
  }

  /** Moves a buffer's position to {@code offset}, and returns a view up to its capacity. */
  public static CharBuffer slice(CharBuffer buf, int offset) {
    return buf.clear().position(offset).slice();
  }

  /** Returns a view of an array from index {@code offset} on. */
  public static ShortBuffer slice(short[] buf, int offset) {
    return slice(ShortBuffer.wrap(buf), offset);
  }

  /** Moves a buffer's position to {@code offset}, and returns a view up to its capacity. */
  public static ShortBuffer slice(ShortBuffer buf, int offset) {
    return buf.clear().position(offset).slice();
  }

  /** Returns a view of an array from index {@code offset} on. */
  public static IntBuffer slice(int[] buf, int offset) {
    return slice(IntBuffer.wrap(buf), offset);
  }

  /** Moves a buffer's position to {@code offset}, and returns a view up to its capacity. */
  public static IntBuffer slice(IntBuffer buf, int offset) {
    return buf.clear().position(offset).slice();
  }

  /** Returns a view of an array from index {@code offset} on. */
  public static LongBuffer slice(long[] buf, int offset) {
    return slice(LongBuffer.wrap(buf), offset);
  }

  /** Moves a buffer's position to {@code offset}, and returns a view up to its capacity. */
  public static LongBuffer slice(LongBuffer buf, int offset) {
    return buf.clear().position(offset).slice();
  }

  /** Returns a view of an array from index {@code offset} on. */
  public static FloatBuffer slice(float[] buf, int offset) {
    return slice(FloatBuffer.wrap(buf), offset);
  }

  /** Moves a buffer's position to {@code offset}, and returns a view up to its capacity. */
  public static FloatBuffer slice(FloatBuffer buf, int offset) {
    return buf.clear().position(offset).slice();
  }

  /** Returns a view of an array from index {@code offset} on. */
  public static DoubleBuffer slice(double[] buf, int offset) {
    return slice(DoubleBuffer.wrap(buf), offset);
  }

  /** Moves a buffer's position to {@code offset}, and returns a view up to its capacity. */
  public static DoubleBuffer slice(DoubleBuffer buf, int offset) {
    return buf.clear().position(offset).slice();
  }

  /** Keeps a value from being a compile-time constant, which programs would embed. */
  private static int field(int value) {
    return value;
  }

  /** Without a library this class must still load, so that Init can say what is missing. */
  private static Version standard() {
    try {
      return getVersion();
    } catch (MPIException noLibrary) {
      return new Version(0, 0);
    }
  }
}
