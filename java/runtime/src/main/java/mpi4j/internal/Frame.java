package mpi4j.internal;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Native memory in which one call at a time is described to the engine: words for its arguments and
 * results, a slot for each side's small data, and a list for arrays. The thread that called Init
 * has a frame to itself, and all other calls borrow one.
 */
final class Frame {
  static final int ORDER = Constants.word("frame.ORDER");
  static final int OWNER = Constants.word("frame.OWNER");
  static final int TO = Constants.word("frame.TO");
  static final int FROM = Constants.word("frame.FROM");
  static final int POSITION = Constants.word("frame.POSITION");
  static final int MATCHED = Constants.word("frame.MATCHED");
  static final int WRITE_BACK = Constants.word("frame.WRITE_BACK");
  static final int HANDLE = Constants.word("frame.HANDLE");
  static final int BUFFERED = Constants.word("frame.BUFFERED");
  static final int THREAD = Constants.word("frame.THREAD");
  static final int SLOT_BYTES = Constants.small("frame.SLOT_BYTES");

  // The bits at which the fields of the order start.
  static final int FORM = Byte.SIZE * Constants.small("frame.order.FORM");
  static final int OP = Byte.SIZE * Constants.small("frame.order.OP");
  static final int SAME_ARRAY = Byte.SIZE * Constants.small("frame.order.SAME_ARRAY");

  private static final int FIRST_LIST_WORDS = 512;
  private static final List<Frame> ALL = new CopyOnWriteArrayList<>();
  private static final Frame OF_INIT_THREAD = new Frame();

  static {
    OF_INIT_THREAD.borrowers.set(1);
  }

  final long address = Dispatch.allocate();
  final Elements slots;

  // The words of each side. Constant indices into these need the fewest checks.
  final LongBuffer send;
  final LongBuffer receive;
  final LongBuffer target;

  /** The requests that were started with this frame. */
  final Outstanding outstanding = new Outstanding();

  private final AtomicInteger borrowers = new AtomicInteger();
  private final LongBuffer words;
  private boolean isInUse;
  private LongBuffer list;

  /** The words of the list that the call has filled. */
  private int listed;

  /** Room for gathering handles, which then go to the list in one copy. */
  private long[] handles = {};

  private Frame() {
    ByteBuffer memory = Dispatch.view(address).order(ByteOrder.nativeOrder());
    words = memory.asLongBuffer();
    send = wordsFrom("frame.SEND");
    receive = wordsFrom("frame.RECEIVE");
    target = wordsFrom("frame.TARGET");
    slots = new Elements(memory.slice(Constants.small("frame.SLOTS"), 2 * SLOT_BYTES));
    growList(FIRST_LIST_WORDS);
    ALL.add(this);
  }

  private LongBuffer wordsFrom(String offset) {
    return words.duplicate().position(Constants.word(offset)).slice();
  }

  /** Returns a frame that the caller has to itself until {@link #release}. */
  static Frame take() {
    Frame own = OF_INIT_THREAD;
    // That thread's own is in use if it runs a user operation, or completes dropped requests.
    if (!Lifecycle.isInitThread() || own.isInUse) {
      return borrow();
    }
    own.isInUse = true;
    return own;
  }

  private static Frame borrow() {
    while (true) {
      for (int i = 0; i < ALL.size(); i++) {
        AtomicInteger borrowers = ALL.get(i).borrowers;
        if (borrowers.get() == 0 && borrowers.compareAndSet(0, 1)) {
          ALL.get(i).put(THREAD, thread());
          return ALL.get(i);
        }
      }
      new Frame();
    }
  }

  /** Returns the number by which the engine knows this thread. */
  static long thread() {
    return Lifecycle.isInitThread() ? 0 : Thread.currentThread().getId();
  }

  void release() {
    listed = 0;
    if (this == OF_INIT_THREAD) {
      isInUse = false;
    } else {
      borrowers.lazySet(0);
    }
  }

  /** Returns the word for two ints that the engine reads as fields, such as a rank and a tag. */
  static long pair(int first, int second) {
    return (long) second << Integer.SIZE | first & 0xffffffffL;
  }

  static int first(long pair) {
    return (int) pair;
  }

  static int second(long pair) {
    return (int) (pair >> Integer.SIZE);
  }

  void put(int word, long value) {
    words.put(word, value);
  }

  long get(int word) {
    return words.get(word);
  }

  /** Stores what the engine has left in the slots: 16 bits of count, 16 of position, an index. */
  void writeBack(long order, Object array) {
    slots.store(first(order) >>> Short.SIZE, array, second(order), (char) order);
  }

  /** Adds ints or longs to the list, and returns the word that says where they are. */
  long addNumbers(Object numbers) {
    if (numbers instanceof int[] ints) {
      int start = reserve(ints.length);
      for (int i = 0; i < ints.length; i++) {
        list.put(start + i, ints[i]);
      }
      return pair(ints.length, start);
    } else if (numbers instanceof long[] longs) {
      int start = reserve(longs.length);
      list.put(start, longs);
      return pair(longs.length, start);
    }
    return pair(-1, 0);
  }

  /** As {@link #addNumbers}. */
  long add(Datatype[] types) {
    if (types == null) {
      return pair(-1, 0);
    }
    int start = reserve(types.length);
    for (int i = 0; i < types.length; i++) {
      list.put(start + i, Datatype.handle(types[i]));
    }
    return pair(types.length, start);
  }

  /** Returns the list, with room for so many words. */
  LongBuffer list(long room) {
    if (room > list.capacity()) {
      growList(room);
    }
    return list;
  }

  long[] handles(int count) {
    if (handles.length < count) {
      handles = new long[count];
    }
    return handles;
  }

  private int reserve(long room) {
    int start = listed;
    list(start + room);
    listed += (int) room;
    return start;
  }

  private void growList(long room) {
    int most = Integer.MAX_VALUE / Long.BYTES;
    if (room > most) {
      throw Errors.raise(ErrorClass.COUNT, "the call's arrays take more than 2 GiB");
    }
    // Should this fail half-way, the views must not be those of the old list.
    list = LongBuffer.allocate(0);
    ByteBuffer memory = Dispatch.growList(address, (int) Math.min(room + room / 2, most));
    list = memory.order(ByteOrder.nativeOrder()).asLongBuffer();
  }
}
