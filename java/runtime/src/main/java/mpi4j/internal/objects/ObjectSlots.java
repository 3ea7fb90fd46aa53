package mpi4j.internal.objects;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import mpi4j.internal.Datatype;
import mpi4j.internal.Datatypes;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.Errors;
import mpi4j.internal.Side;

/** The slots of an array that a buffer of objects names, in message order. */
final class ObjectSlots {
  private static final Object[] NONE = {};

  /** No array reaches this far, and sums of such indices are exact. */
  private static final double FARTHEST = 0x1p52;

  /** The communicator whose handler errors follow. */
  final long owner;

  private final String name;
  private final Object[] array;
  private final long offset;
  private final long capacity;

  /** The indices under a derived type, or null if they follow each other from the offset on. */
  private final int[] indices;

  private final ClassLoader contextLoader = Thread.currentThread().getContextClassLoader();
  private ClassLoader ownLoader;

  private ObjectSlots(
      long owner, String name, Object[] array, long offset, long capacity, int[] indices) {
    this.owner = owner;
    this.name = name;
    this.array = array;
    this.offset = offset;
    this.capacity = capacity;
    this.indices = indices;
    ownLoader = array.getClass().getClassLoader();
  }

  /** Returns a slot for one object, whose classes a loader knows. */
  static ObjectSlots single(long owner, ClassLoader loader) {
    ObjectSlots slot = new ObjectSlots(owner, "the value", new Object[1], 0, 1, null);
    slot.ownLoader = loader;
    return slot;
  }

  /** Checks all but the bounds, since a receive's count may exceed the room. */
  static ObjectSlots of(long owner, String name, Object buf, int offset, int count, Datatype type) {
    return of(owner, name, buf, offset, 0, count, type);
  }

  /** The same for a call's side. */
  static ObjectSlots of(long owner, String name, Side side) {
    return of(owner, name, side.buffer(), side.offset(), side.count(), side.type());
  }

  /** The same for a block that starts some extents after the offset. */
  static ObjectSlots of(
      long owner, String name, Object buf, int offset, long extents, int count, Datatype type) {
    if (!Datatype.isObject(type)) {
      throw Errors.raise(
          owner,
          ErrorClass.TYPE,
          "the datatype of " + name + " is not of objects, but the other side's is",
          null);
    } else if (count < 0) {
      throw Errors.raise(
          owner, ErrorClass.COUNT, "the count of " + name + " is negative: " + count, null);
    } else if (offset < 0) {
      throw Errors.raise(
          owner, ErrorClass.BUFFER, "the offset of " + name + " is negative: " + offset, null);
    }
    long capacity = count * Math.min(type.size(), Integer.MAX_VALUE);
    if (capacity == 0) {
      return new ObjectSlots(owner, name, NONE, 0, 0, null);
    }
    if (!(buf instanceof Object[] array)) {
      throw Errors.raise(
          owner,
          ErrorClass.BUFFER,
          name
              + " is "
              + (buf == null ? "null" : "a " + buf.getClass().getSimpleName())
              + ", but objects travel in an array of references: wrap it in one",
          null);
    }
    // A type map may name a slot twice, but not without end.
    int most =
        (int) Math.min(capacity, Math.min(Integer.MAX_VALUE - 8, 16L * array.length + (1 << 16)));
    long start =
        offset + (long) Math.max(-FARTHEST, Math.min(FARTHEST, (double) extents * type.extent()));
    return new ObjectSlots(
        owner,
        name,
        array,
        start,
        capacity,
        type == Datatype.OBJECT ? null : Datatypes.objectSlots(type, start, count, most));
  }

  /** Returns a new array of a class, in which {@code count} items lie as their type has them. */
  static ObjectSlots operand(long owner, Class<?> arrayClass, int count, Datatype type) {
    Datatype.Room room = type.roomFor(count, 1);
    return of(
        owner,
        "the operand",
        Array.newInstance(arrayClass.getComponentType(), room.length()),
        room.offset(),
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

  /** Returns the most objects that can be stored. */
  long room() {
    return Math.min(capacity, array.length);
  }

  /** Returns the loaders that may know the classes of objects for this array. */
  List<ClassLoader> loaders() {
    return ownLoader == null
        ? Arrays.asList(contextLoader)
        : Arrays.asList(ownLoader, contextLoader);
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
      throw refusal(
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
            "a "
                + object.getClass().getSimpleName()
                + " has arrived, but "
                + name
                + " is for a "
                + element.getSimpleName()
                + " and cannot hold it";
        throw Errors.raise(
            owner, ErrorClass.TYPE, problem, new ArrayStoreException(object.getClass().getName()));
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

  RuntimeException refusal(int errorClass, String message) {
    return Errors.raise(owner, errorClass, message, null);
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
      throw refusal(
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
