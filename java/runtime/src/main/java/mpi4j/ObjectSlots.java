package mpi4j;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** The slots of an array that a buffer of objects names, in message order. */
final class ObjectSlots {
  private static final Object[] NONE = {};

  private final String name;
  private final Object[] array;
  private final long offset;
  private final long capacity;

  /** The indices under a derived type, or null if they follow each other from the offset on. */
  private final int[] indices;

  private final ClassLoader contextLoader = Thread.currentThread().getContextClassLoader();

  private ObjectSlots(String name, Object[] array, long offset, long capacity, int[] indices) {
    this.name = name;
    this.array = array;
    this.offset = offset;
    this.capacity = capacity;
    this.indices = indices;
  }

  /** Checks all but the bounds, since a receive's count may exceed the room. */
  static ObjectSlots of(String name, Object buf, long offset, int count, Type type) {
    if (!Type.isObject(type)) {
      throw Errors.raise(
          ErrorClass.TYPE,
          "the datatype of " + name + " is not of objects, but the other side's is");
    } else if (count < 0) {
      throw Errors.raise(ErrorClass.COUNT, "the count of " + name + " is negative: " + count);
    }
    long capacity = count * Math.min(type.size(), Integer.MAX_VALUE);
    if (capacity == 0) {
      return new ObjectSlots(name, NONE, 0, 0, null);
    }
    if (!(buf instanceof Object[] array)) {
      throw Errors.raise(
          ErrorClass.BUFFER,
          name
              + " is "
              + (buf == null ? "null" : "a " + buf.getClass().getSimpleName())
              + ", but objects travel in an array of references: wrap it in one");
    }
    // A type map may name a slot twice, but not without end.
    int most =
        (int) Math.min(capacity, Math.min(Integer.MAX_VALUE - 8, 16L * array.length + (1 << 16)));
    return new ObjectSlots(
        name,
        array,
        offset,
        capacity,
        type == Type.OBJECT ? null : Datatypes.objectSlots(type, offset, count, most));
  }

  /** Returns a new array of a class, in which {@code count} items lie as their type has them. */
  static ObjectSlots operand(Class<?> arrayClass, int count, Type type) {
    Reducer.Extent extent = Reducer.Extent.of(type, count, 1);
    return of(
        "the operand",
        Array.newInstance(arrayClass.getComponentType(), extent.length()),
        extent.offset(),
        count,
        type);
  }

  Object[] array() {
    return array;
  }

  int offset() {
    return (int) offset;
  }

  long capacity() {
    return capacity;
  }

  /** Returns the loaders that may know the classes of objects for this array. */
  List<ClassLoader> loaders() {
    ClassLoader own = array.getClass().getClassLoader();
    return own == null ? Arrays.asList(contextLoader) : Arrays.asList(own, contextLoader);
  }

  /** Returns the objects in the slots. */
  Object[] read() {
    ensureInside(capacity, ErrorClass.BUFFER);
    Object[] objects = new Object[(int) capacity];
    for (int i = 0; i < objects.length; i++) {
      objects[i] = array[index(i)];
    }
    return objects;
  }

  void ensureRoomFor(int count) {
    if (count > capacity) {
      throw Errors.raise(
          ErrorClass.TRUNCATE,
          "the message holds "
              + count
              + " objects, but the count of "
              + name
              + " allows "
              + capacity);
    }
    ensureInside(count, ErrorClass.TRUNCATE);
  }

  /** Fills the first slots, or none if an object does not fit the array. */
  void write(Object[] objects) {
    Class<?> element = array.getClass().getComponentType();
    for (Object object : objects) {
      if (object != null && !element.isInstance(object)) {
        String problem =
            name
                + " is a "
                + array.getClass().getSimpleName()
                + ", which cannot hold a "
                + object.getClass().getSimpleName();
        throw Errors.raise(
            Handles.NULL,
            ErrorClass.TYPE,
            problem,
            new ArrayStoreException(object.getClass().getName()));
      }
    }
    for (int i = 0; i < objects.length; i++) {
      array[index(i)] = objects[i];
    }
  }

  /** Decodes a message into the slots. */
  void receive(ByteBuffer message) {
    write(ObjectMessage.decode(message, false, this));
  }

  private int index(int position) {
    return indices == null ? (int) offset + position : indices[position];
  }

  private void ensureInside(long count, int errorClass) {
    boolean inside =
        indices == null
            ? count == 0 || offset >= 0 && offset + count <= array.length
            : count <= indices.length;
    for (int i = 0; inside && indices != null && i < count; i++) {
      inside = indices[i] >= 0 && indices[i] < array.length;
    }
    if (!inside) {
      throw Errors.raise(
          offset < 0 ? ErrorClass.BUFFER : errorClass,
          name
              + " has "
              + array.length
              + " slots, which "
              + count
              + " objects from offset "
              + offset
              + " do not stay within");
    }
  }
}
