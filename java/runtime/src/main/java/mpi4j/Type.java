package mpi4j;

/**
 * The handle of a datatype, and its facts. Sizes and bounds are in bytes; an object counts as one.
 */
public final class Type extends Tracked {
  public static final Type BYTE = new Type(0);
  public static final Type BOOLEAN = new Type(1);
  public static final Type CHAR = new Type(2);
  public static final Type SHORT = new Type(3);
  public static final Type INT = new Type(4);
  public static final Type LONG = new Type(5);
  public static final Type FLOAT = new Type(6);
  public static final Type DOUBLE = new Type(7);
  public static final Type PACKED = new Type(8);
  public static final Type OBJECT = new Type(9);
  public static final Type LB = new Type(10);
  public static final Type UB = new Type(11);
  public static final Type SHORT2 = new Type(12);
  public static final Type INT2 = new Type(13);
  public static final Type LONG2 = new Type(14);
  public static final Type FLOAT2 = new Type(15);
  public static final Type DOUBLE2 = new Type(16);
  public static final Type FLOAT_COMPLEX = new Type(17);
  public static final Type DOUBLE_COMPLEX = new Type(18);
  public static final Type INT_INT = new Type(19);
  public static final Type SHORT_INT = new Type(20);
  public static final Type LONG_INT = new Type(21);
  public static final Type FLOAT_INT = new Type(22);
  public static final Type DOUBLE_INT = new Type(23);

  private static final int BOOLEAN_INDEX = 1;
  private static final int PACKED_INDEX = 8;
  private static final int OBJECT_INDEX = 9;

  /** For a primitive type of numbers its index, which is that of its element. Otherwise -1. */
  final int element;

  private final boolean holdsObjects;
  private Facts facts;

  private record Facts(
      Class<?> base,
      int elementSize,
      long size,
      long lowerBound,
      long extent,
      long dataStart,
      long dataEnd) {}

  private Type(int index) {
    super(Handles.predefined(Handles.DATATYPE, index), true);
    holdsObjects = index == OBJECT_INDEX;
    element = index < PACKED_INDEX && index != BOOLEAN_INDEX ? index : -1;
  }

  Type(long handle) {
    super(handle, false);
    holdsObjects = base() == Object.class;
    element = -1;
  }

  /** Returns whether a type, which may be null, is made of objects. */
  public static boolean isObject(Type type) {
    return type != null && type.holdsObjects;
  }

  /** Returns the type, unless it is null. */
  public static Type require(Type type) {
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
    long units = holdsObjects ? ObjectMessage.count(messageBytes) : messageBytes;
    long size = size();
    if (size == elementSize() && !holdsObjects) {
      return baseElementsIn(messageBytes);
    }
    return units == 0 ? 0 : units < 0 || size == 0 || units % size != 0 ? -1 : narrow(units / size);
  }

  /** Returns the primitives or objects in a message, or -1 if they are not a whole number. */
  public long elementsIn(long messageBytes) {
    return holdsObjects
        ? ObjectMessage.count(messageBytes)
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

  /** Predefined types ask at first use, so that naming one loads no library. */
  private Facts facts() {
    Facts known = facts;
    if (known == null) {
      long[] all = Datatypes.describe(this);
      Class<?>[] bases = {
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
      int[] sizes = {1, 1, 2, 2, 4, 8, 4, 8, 1, 1};
      known =
          new Facts(
              bases[(int) all[0]], sizes[(int) all[0]], all[1], all[2], all[3], all[4], all[5]);
      facts = known;
    }
    return known;
  }
}
