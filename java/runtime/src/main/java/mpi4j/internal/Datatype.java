package mpi4j.internal;

/**
 * The handle of a datatype, and its facts. Sizes and bounds are in bytes; an object counts as one.
 */
public final class Datatype extends Tracked {
  public static final Datatype BYTE = new Datatype(0);
  public static final Datatype BOOLEAN = new Datatype(1);
  public static final Datatype CHAR = new Datatype(2);
  public static final Datatype SHORT = new Datatype(3);
  public static final Datatype INT = new Datatype(4);
  public static final Datatype LONG = new Datatype(5);
  public static final Datatype FLOAT = new Datatype(6);
  public static final Datatype DOUBLE = new Datatype(7);
  public static final Datatype PACKED = new Datatype(8);
  public static final Datatype OBJECT = new Datatype(9);
  public static final Datatype LB = new Datatype(10);
  public static final Datatype UB = new Datatype(11);
  public static final Datatype SHORT2 = new Datatype(12);
  public static final Datatype INT2 = new Datatype(13);
  public static final Datatype LONG2 = new Datatype(14);
  public static final Datatype FLOAT2 = new Datatype(15);
  public static final Datatype DOUBLE2 = new Datatype(16);
  public static final Datatype FLOAT_COMPLEX = new Datatype(17);
  public static final Datatype DOUBLE_COMPLEX = new Datatype(18);
  public static final Datatype INT_INT = new Datatype(19);
  public static final Datatype SHORT_INT = new Datatype(20);
  public static final Datatype LONG_INT = new Datatype(21);
  public static final Datatype FLOAT_INT = new Datatype(22);
  public static final Datatype DOUBLE_INT = new Datatype(23);

  /** The bytes of encoded objects, which the engine tells from those of primitives. */
  public static final Datatype ENCODED = new Datatype(OBJECT.handle, true);

  private static final Class<?>[] BASES = {
    byte.class,
    boolean.class,
    char.class,
    short.class,
    int.class,
    long.class,
    float.class,
    double.class,
    Object.class,
    void.class
  };
  private static final Datatype[] PRIMITIVES = {
    BYTE, BOOLEAN, CHAR, SHORT, INT, LONG, FLOAT, DOUBLE
  };
  private static final int[] SIZES = {1, 1, 2, 2, 4, 8, 4, 8, 1, 1};

  private Facts facts;
  private RecordType records;

  private record Facts(
      Class<?> base,
      int elementSize,
      long size,
      long lowerBound,
      long extent,
      long dataStart,
      long dataEnd) {}

  /**
   * The storage that some items need.
   *
   * @param offset the unit at which the first starts, which is 0 unless the type reaches backwards
   * @param length the units in all
   */
  public record Room(int offset, int length) {}

  private Datatype(int index) {
    this(Handles.BYTE + index, true);
  }

  private Datatype(long handle, boolean predefined) {
    super(handle, predefined);
  }

  /** Takes over a new handle. */
  public static Datatype of(long handle) {
    return new Datatype(handle, false);
  }

  /** Returns the predefined type of a primitive class, or null for any other class. */
  public static Datatype ofPrimitive(Class<?> type) {
    int index = indexOf(type);
    return index < 0 ? null : PRIMITIVES[index];
  }

  /** Returns the bytes of a primitive. */
  public static int sizeOf(Class<?> primitive) {
    return SIZES[indexOf(primitive)];
  }

  /** Returns a number from 0 to 7 for a primitive class, and -1 for any other class. */
  public static int indexOf(Class<?> type) {
    int index = PRIMITIVES.length - 1;
    while (index >= 0 && BASES[index] != type) {
      index--;
    }
    return index;
  }

  /** Returns whether a type, which may be null, is made of objects. */
  public static boolean isObject(Datatype type) {
    return type != null && type.base() == Object.class && type != ENCODED;
  }

  static long handle(Datatype type) {
    return type == null ? Handles.NULL : type.handle;
  }

  /** Returns this under a handle of its own, which lasts when the program frees this one. */
  Datatype share() {
    if (isPredefined()) {
      return this;
    }
    Datatype shared = of(Environment.share(handle));
    shared.facts = facts();
    return shared.with(records);
  }

  /** Marks a new datatype as one of plain records, unless they are null, and returns it. */
  public Datatype with(RecordType records) {
    this.records = records;
    return this;
  }

  /** Returns null unless this is made from the datatype of a plain record. */
  public RecordType records() {
    return records;
  }

  /** Returns the storage for so many items, in units of a size. */
  public Room roomFor(int count, int unit) {
    long last = Math.max(count - 1, 0) * extent();
    long start = Math.min(0, trueLowerBound() + Math.min(0, last));
    long end = Math.max(count * extent(), trueLowerBound() + trueExtent() + Math.max(0, last));
    int shift = Integer.numberOfTrailingZeros(unit);
    return new Room(
        Math.toIntExact(-start >> shift),
        Math.toIntExact(Math.max(end, 0) - start + unit - 1 >> shift));
  }

  /** Returns the type, unless it is null. */
  public static Datatype require(Datatype type) {
    if (type == null) {
      throw Errors.raise(ErrorClass.TYPE, "the datatype is null or has been freed");
    }
    return type;
  }

  /** Returns the class of the storage's elements, or {@code void} if any will do. */
  public Class<?> base() {
    return facts().base;
  }

  /** Returns the size of a base element. */
  public int elementSize() {
    return facts().elementSize;
  }

  /** Returns the size of an item's data. */
  public long size() {
    return facts().size;
  }

  /** Returns the lower bound. */
  public long lowerBound() {
    return facts().lowerBound;
  }

  /** Returns the distance from one item to the next. */
  public long extent() {
    return facts().extent;
  }

  /** Returns where an item's data start. */
  public long trueLowerBound() {
    return facts().dataStart;
  }

  /** Returns the distance from the start of an item's data to their end. */
  public long trueExtent() {
    return facts().dataEnd - facts().dataStart;
  }

  /** Converts bytes to base elements. */
  public int inElements(long bytes) {
    long elements = bytes / elementSize();
    if (elements != (int) elements) {
      throw Errors.raise(ErrorClass.COUNT, elements + " elements do not fit in an int");
    }
    return (int) elements;
  }

  /** Returns the items in a message, or -1 if they are not a whole number that fits an int. */
  public int itemsIn(long messageBytes) {
    boolean holdsObjects = isObject(this);
    long units = holdsObjects ? Api.objects().count(messageBytes) : messageBytes;
    long size = size();
    if (size == elementSize() && !holdsObjects) {
      return baseElementsIn(messageBytes);
    }
    return units == 0 ? 0 : units < 0 || size == 0 || units % size != 0 ? -1 : narrow(units / size);
  }

  /** Returns the primitives or objects in a message, or -1 if they are not a whole number. */
  public long elementsIn(long messageBytes) {
    return isObject(this)
        ? Api.objects().count(messageBytes)
        : Datatypes.elementsIn(this, messageBytes);
  }

  /**
   * Returns the base elements in a message, or -1 if they are not a whole number that fits an int.
   */
  public int baseElementsIn(long messageBytes) {
    int size = elementSize();
    return (messageBytes & size - 1) != 0
        ? -1
        : narrow(messageBytes >> Integer.numberOfTrailingZeros(size));
  }

  private static int narrow(long count) {
    return count > Integer.MAX_VALUE ? -1 : (int) count;
  }

  /** Asked at first use, so that naming a predefined type loads no library. */
  private Facts facts() {
    Facts known = facts;
    return known != null ? known : learn();
  }

  private Facts learn() {
    long[] all = Datatypes.describe(this);
    int base = (int) all[0];
    Facts learned = new Facts(BASES[base], SIZES[base], all[1], all[2], all[3], all[4], all[5]);
    facts = learned;
    return learned;
  }
}
