package mpi4j.internal;

import java.nio.Buffer;
import java.nio.LongBuffer;
import java.util.Arrays;

/** One of a call's buffers, as the program gave it. */
public final class Side {
  private static final int SHAPE = Constants.word("frame.side.SHAPE");
  private static final int PLACE = Constants.word("frame.side.PLACE");
  private static final int ADDRESS = Constants.word("frame.side.ADDRESS");
  private static final int OFFSET = Constants.word("frame.side.OFFSET");
  private static final int COUNT = Constants.word("frame.side.COUNT");
  private static final int DATATYPE = Constants.word("frame.side.DATATYPE");
  private static final int COUNTS = Constants.word("frame.side.COUNTS");
  private static final int DISPLACEMENTS = Constants.word("frame.side.DISPLACEMENTS");
  private static final int DATATYPES = Constants.word("frame.side.DATATYPES");
  private static final int START_SHIFT = Constants.small("side.START_SHIFT");

  static final int GUESS_NONE = Constants.small("guess.NONE");
  private static final int GUESS_EACH = Constants.small("guess.EACH");
  private static final int GUESS_REST = Constants.small("guess.REST");

  private boolean isGiven;
  private boolean hasBlocks;
  private Object buffer;
  private int offset;
  private long count;
  private Datatype type;

  // Each is an int[] or a long[], unless the program is wrong.
  private Object counts;
  private Object displacements;
  private Datatype[] types;

  Side() {}

  void set(Object buffer, int offset, long count, Datatype type) {
    isGiven = true;
    this.buffer = buffer;
    this.offset = offset;
    this.count = count;
    // Storing a reference can cost a memory fence, and the type is mostly that of the last call.
    if (this.type != type) {
      this.type = type;
    }
  }

  void setBlocks(Object counts, Object displacements, Datatype[] types) {
    hasBlocks = true;
    this.counts = counts;
    this.displacements = displacements;
    this.types = types;
  }

  void copy(Side other) {
    if (other.isGiven) {
      set(other.buffer, other.offset, other.count, other.type);
    }
    if (other.hasBlocks) {
      setBlocks(other.counts, other.displacements, other.types);
    }
  }

  /** Makes this last whatever the program does to its datatypes and counts, until {@link #free}. */
  void retain() {
    type = shared(type());
    counts = copyOf(counts);
    displacements = copyOf(displacements);
    if (types != null) {
      types = Arrays.stream(types).map(Side::shared).toArray(Datatype[]::new);
    }
  }

  private static Datatype shared(Datatype type) {
    return type == null ? null : type.share();
  }

  private static Object copyOf(Object numbers) {
    if (numbers instanceof long[] longs) {
      return longs.clone();
    }
    return numbers instanceof int[] ints ? ints.clone() : numbers;
  }

  /** Frees the handles that {@link #retain} has made. */
  void free() {
    for (Datatype each : types == null ? new Datatype[] {type} : types) {
      if (each != null) {
        each.free();
      }
    }
  }

  /** Lets go of the program's data. */
  void clear() {
    isGiven = false;
    buffer = null;
    if (hasBlocks) {
      setBlocks(null, null, null);
      hasBlocks = false;
    }
  }

  /** Returns the array, the buffer or whatever else was given. */
  public Object buffer() {
    return buffer;
  }

  /** Returns the element at which the first item starts. */
  public int offset() {
    return offset;
  }

  /** Returns the items, or those in each block if blocks are alike. */
  public long longCount() {
    return isGiven ? count : 0;
  }

  /** As {@link #longCount}, for arrays: a count that none can hold becomes the nearest int. */
  public int count() {
    return nearestInt(longCount());
  }

  /** Returns the datatype, or null. */
  public Datatype type() {
    return isGiven ? type : null;
  }

  /** Returns the datatype of each block, or null. */
  public Datatype[] types() {
    return types;
  }

  /** Returns whether it is the sending side of a collective that has one buffer. */
  public boolean isInPlace() {
    return buffer == Storage.IN_PLACE;
  }

  /** Returns whether {@link ObjectCalls} must convert it: for objects, records or their padding. */
  boolean holdsObjects(Operation operation) {
    Datatype given = type();
    if (given == null || given.records() == null) {
      return hasBlocks && types != null ? buffer instanceof Record[] : Datatype.isObject(given);
    }
    return operation.isOnFile() && given.records().inFile() != null
        || buffer instanceof Record[] && !operation.isOnWindow();
  }

  /** Returns whether each block has a count and a displacement. */
  public boolean hasBlocks() {
    return hasBlocks;
  }

  /** Returns the count of each block as {@link #count} would, or null. */
  public int[] counts() {
    return nearestInts(counts);
  }

  /** Returns the displacement of each block likewise, or null. */
  public int[] displacements() {
    return nearestInts(displacements);
  }

  private static int nearestInt(long number) {
    return number == (int) number
        ? (int) number
        : number < 0 ? Integer.MIN_VALUE : Integer.MAX_VALUE;
  }

  private static int[] nearestInts(Object numbers) {
    if (numbers instanceof long[] longs) {
      return Arrays.stream(longs).mapToInt(Side::nearestInt).toArray();
    }
    return numbers instanceof int[] ints ? ints : null;
  }

  /**
   * Writes this into its words of a frame, and returns the array, buffer or segment that holds the
   * data. A small array goes to the slot at a byte too, as far as the engine guesses that it will
   * read it.
   */
  Object describe(Frame frame, LongBuffer words, int slot, int guess, long comm) {
    if (!isGiven) {
      words.put(SHAPE, Storage.NULL);
      words.put(DATATYPE, Handles.NULL);
      return null;
    }
    return describeGiven(frame, words, slot, guess, comm);
  }

  private Object describeGiven(Frame frame, LongBuffer words, int slot, int guess, long comm) {
    Object memory = buffer;
    long shape = Storage.shape(memory);
    long start = 0;
    if (Storage.isView(shape)) {
      start = ((Buffer) memory).arrayOffset();
      memory = ((Buffer) memory).array();
    } else if (Storage.isSegment(shape) && Storage.isDirect(shape)) {
      words.put(ADDRESS, Segments.address(memory));
    } else if (Storage.isSegment(shape)) {
      start = Segments.address(memory);
      memory = Segments.array(memory);
    }
    int cached = 0;
    if (guess != GUESS_NONE && Storage.isCopyable(shape) && offset >= 0) {
      int shift = Storage.shift(shape);
      long wanted = guess == GUESS_REST || type == null ? Long.MAX_VALUE : bytes(guess, comm);
      long elements = Math.min(Storage.length(shape) - offset, wanted >> shift);
      if (elements > 0 && elements <= Frame.SLOT_BYTES >> shift) {
        frame.slots.load(slot, memory, (int) start + offset, (int) elements);
        cached = (int) elements << shift;
      }
    }
    words.put(SHAPE, shape);
    words.put(PLACE, start << START_SHIFT | cached);
    words.put(OFFSET, offset);
    words.put(COUNT, count);
    words.put(DATATYPE, Datatype.handle(type));
    if (hasBlocks) {
      words.put(COUNTS, frame.addNumbers(counts));
      words.put(DISPLACEMENTS, frame.addNumbers(displacements));
      words.put(DATATYPES, frame.add(types));
    }
    return memory;
  }

  /** Should this overflow, it is only a wrong guess. */
  private long bytes(int guess, long comm) {
    return count * type.extent() * (guess == GUESS_EACH ? Communicators.remoteSize(comm) : 1);
  }
}
