package mpi4j;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/**
 * Native memory through which Java itself copies the arrays of one blocking call on {@link Runs}.
 * Compiled Java copies a small array in less time than one JNI call takes, and a large one at twice
 * JNI's speed. Direct buffers need no copy, and are passed over.
 */
final class Staging {
  /** For a call whose arrays, if any, are pinned. */
  static final Staging NONE = new Staging();

  /** Pages count only once they are written. Beyond this size, memory sets the pace of any copy. */
  private static final int CAPACITY = 4 << 20;

  /**
   * Up to this many bytes a copy is cheaper than a pin. The engine counts longer arrays as large.
   */
  static final int SMALL = 1536;

  private static final int CACHE_LINE = 64;

  /** The thread that called Init has one to itself, which takes no atomic step. */
  private static final Staging OF_MAIN_THREAD = new Staging();

  private static final Staging[] SHARED = {new Staging(), new Staging(), new Staging()};
  private static final LongAdder LARGE_COPIES = new LongAdder();

  private final AtomicInteger users = new AtomicInteger();
  private long address;
  private ByteBuffer memory;
  private CharBuffer chars;
  private ShortBuffer shorts;
  private IntBuffer ints;
  private LongBuffer longs;
  private FloatBuffer floats;
  private DoubleBuffer doubles;

  private Staging() {}

  /** Returns where the second buffer of a call starts, after a first of so many bytes. */
  static int after(int bytes) {
    return bytes + CACHE_LINE - 1 & -CACHE_LINE;
  }

  /** As {@link #take(int, int)}, for two buffers and what {@link Runs#bytes} says of them. */
  static Staging take(Object sendbuf, int sent, Object recvbuf, int room) {
    return (sent | room) < 0 ? null : take(Runs.onHeap(sendbuf, sent), Runs.onHeap(recvbuf, room));
  }

  /**
   * Returns a staging for so many bytes of a call's two arrays, which the caller must release. It
   * is null if they can be neither staged nor pinned.
   */
  static Staging take(int first, int second) {
    boolean isLarge = Math.max(first, second) > SMALL;
    if ((first | second) == 0 || isLarge && Pinning.isSafe()) {
      return NONE;
    } else if (isLarge && (first > CAPACITY || second > CAPACITY - after(first))) {
      return null;
    }
    Staging staging = Lifecycle.isInitThread() ? OF_MAIN_THREAD.takeAlone() : takeShared();
    if (staging == null) {
      return null;
    }
    if (staging.address == 0) {
      staging.allocate();
    }
    if (isLarge) {
      LARGE_COPIES.add(Math.min(first, second) > SMALL ? 2 : 1);
    }
    return staging;
  }

  /** It is in use if a user operation tries to call MPI. */
  private Staging takeAlone() {
    if (users.get() != 0) {
      return null;
    }
    users.lazySet(1);
    return this;
  }

  private static Staging takeShared() {
    for (Staging staging : SHARED) {
      if (staging.users.compareAndSet(0, 1)) {
        return staging;
      }
    }
    return null;
  }

  static long largeCopies() {
    return LARGE_COPIES.sum();
  }

  /** If this throws, the staging stays taken, and calls do without it. */
  private void allocate() {
    memory = Scratch.allocate(CAPACITY).order(ByteOrder.nativeOrder());
    chars = memory.asCharBuffer();
    shorts = memory.asShortBuffer();
    ints = memory.asIntBuffer();
    longs = memory.asLongBuffer();
    floats = memory.asFloatBuffer();
    doubles = memory.asDoubleBuffer();
    address = Scratch.address(memory);
  }

  void release() {
    if (this != NONE) {
      users.lazySet(0);
    }
  }

  /** Returns whether a run's buffer goes through this. */
  boolean serves(Object buf) {
    return this != NONE && !(buf instanceof Buffer);
  }

  long address() {
    return address;
  }

  /** Copies whole elements of an array to a byte position. */
  void load(int at, Object buf, int offset, int bytes) {
    if (bytes > 0 && serves(buf)) {
      put(at, buf, offset, bytes);
    }
  }

  /** The reverse of {@link #load}. */
  void store(int at, Object buf, int offset, int bytes) {
    if (bytes > 0 && serves(buf)) {
      get(at, buf, offset, bytes);
    }
  }

  /** Stores a message. Where it ends inside an element, the rest of that is kept. */
  void deliver(int at, Object buf, int offset, Type type, int bytes) {
    int size = 1 << Storage.shift(type.element);
    int whole = bytes & -size;
    if (whole < bytes && bytes > 0 && serves(buf)) {
      byte[] part = new byte[bytes - whole];
      memory.get(at + whole, part);
      put(at + whole, buf, offset + whole / size, size);
      memory.put(at + whole, part);
      whole += size;
    }
    store(at, buf, offset, whole);
  }

  private void put(int at, Object buf, int offset, int bytes) {
    if (buf instanceof double[] array) {
      if (bytes == Double.BYTES) {
        doubles.put(at >> 3, array[offset]);
      } else {
        doubles.put(at >> 3, array, offset, bytes >> 3);
      }
    } else if (buf instanceof int[] array) {
      ints.put(at >> 2, array, offset, bytes >> 2);
    } else if (buf instanceof byte[] array) {
      memory.put(at, array, offset, bytes);
    } else if (buf instanceof long[] array) {
      longs.put(at >> 3, array, offset, bytes >> 3);
    } else if (buf instanceof float[] array) {
      floats.put(at >> 2, array, offset, bytes >> 2);
    } else if (buf instanceof short[] array) {
      shorts.put(at >> 1, array, offset, bytes >> 1);
    } else {
      chars.put(at >> 1, (char[]) buf, offset, bytes >> 1);
    }
  }

  private void get(int at, Object buf, int offset, int bytes) {
    if (buf instanceof double[] array) {
      if (bytes == Double.BYTES) {
        array[offset] = doubles.get(at >> 3);
      } else {
        doubles.get(at >> 3, array, offset, bytes >> 3);
      }
    } else if (buf instanceof int[] array) {
      ints.get(at >> 2, array, offset, bytes >> 2);
    } else if (buf instanceof byte[] array) {
      memory.get(at, array, offset, bytes);
    } else if (buf instanceof long[] array) {
      longs.get(at >> 3, array, offset, bytes >> 3);
    } else if (buf instanceof float[] array) {
      floats.get(at >> 2, array, offset, bytes >> 2);
    } else if (buf instanceof short[] array) {
      shorts.get(at >> 1, array, offset, bytes >> 1);
    } else {
      chars.get(at >> 1, (char[]) buf, offset, bytes >> 1);
    }
  }
}
