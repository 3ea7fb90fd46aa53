package mpi4j.internal;

import java.nio.Buffer;
import java.nio.LongBuffer;

/** One of a call's buffers, as the program gave it. */
public final class Side {
  private static final int SHAPE = Constants.word("frame.side.SHAPE");
  private static final int CACHED = Constants.word("frame.side.CACHED");
  private static final int OFFSET = Constants.word("frame.side.OFFSET");
  private static final int COUNT = Constants.word("frame.side.COUNT");
  private static final int DATATYPE = Constants.word("frame.side.DATATYPE");
  private static final int COUNTS = Constants.word("frame.side.COUNTS");
  private static final int DISPLACEMENTS = Constants.word("frame.side.DISPLACEMENTS");
  private static final int DATATYPES = Constants.word("frame.side.DATATYPES");

  static final int GUESS_NONE = Constants.small("guess.NONE");
  private static final int GUESS_EACH = Constants.small("guess.EACH");
  private static final int GUESS_REST = Constants.small("guess.REST");

  private boolean isGiven;
  private boolean hasBlocks;
  private Object buffer;
  private int offset;
  private int count;
  private Datatype type;
  private int[] counts;
  private int[] displacements;
  private Datatype[] types;

  Side() {}

  void set(Object buffer, int offset, int count, Datatype type) {
    isGiven = true;
    this.buffer = buffer;
    this.offset = offset;
    this.count = count;
    // Storing a reference can cost a memory fence, and the type is mostly that of the last call.
    if (this.type != type) {
      this.type = type;
    }
  }

  void setBlocks(int[] counts, int[] displacements, Datatype[] types) {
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
  public int count() {
    return isGiven ? count : 0;
  }

  /** Returns the datatype, or null. */
  public Datatype type() {
    return isGiven ? type : null;
  }

  /** Returns whether each block has a count and a displacement. */
  public boolean hasBlocks() {
    return hasBlocks;
  }

  /** Returns the count of each block, or null. */
  public int[] counts() {
    return counts;
  }

  /** Returns the displacement of each block, or null. */
  public int[] displacements() {
    return displacements;
  }

  /**
   * Writes this into its words of a frame, and returns the array or buffer that holds the data. A
   * small array goes to the slot at a byte too, as far as the engine guesses that it will read it.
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
    int start = 0;
    if (Storage.isView(shape)) {
      start = ((Buffer) memory).arrayOffset();
      memory = ((Buffer) memory).array();
    }
    int cached = 0;
    if (guess != GUESS_NONE && Storage.isCopyable(shape) && offset >= 0) {
      int shift = Storage.shift(shape);
      long wanted = guess == GUESS_REST || type == null ? Long.MAX_VALUE : bytes(guess, comm);
      long elements = Math.min(Storage.length(shape) - offset, wanted >> shift);
      if (elements > 0 && elements <= Frame.SLOT_BYTES >> shift) {
        frame.slots.load(slot, memory, start + offset, (int) elements);
        cached = (int) elements << shift;
      }
    }
    words.put(SHAPE, shape);
    words.put(CACHED, Frame.pair(cached, start));
    words.put(OFFSET, offset);
    words.put(COUNT, count);
    words.put(DATATYPE, Datatype.handle(type));
    if (hasBlocks) {
      words.put(COUNTS, frame.add(counts));
      words.put(DISPLACEMENTS, frame.add(displacements));
      words.put(DATATYPES, frame.add(types));
    }
    return memory;
  }

  /** Should this overflow, it is only a wrong guess. */
  private long bytes(int guess, long comm) {
    return count * type.extent() * (guess == GUESS_EACH ? Communicators.remoteSize(comm) : 1);
  }
}
