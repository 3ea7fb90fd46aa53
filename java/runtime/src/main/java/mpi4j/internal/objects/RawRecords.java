package mpi4j.internal.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InvalidClassException;
import java.io.ObjectInputFilter;
import java.io.Serializable;
import java.io.StreamCorruptedException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import mpi4j.internal.objects.Serialization.Candidate;
import mpi4j.internal.records.RecordCodec;
import mpi4j.internal.records.RecordLayout;

/**
 * A plain record, or an array or a list of those of one class, as the memory of C structs. In a
 * message they follow their shape and number, and the name and the description of their class.
 */
record RawRecords(RecordLayout layout, Shape shape, Object[] records) {
  enum Shape {
    SINGLE,
    ARRAY,
    LIST
  }

  private static final Shape[] SHAPES = Shape.values();

  /** Returns null for any other value. */
  static RawRecords of(Object value) {
    if (value instanceof Record) {
      return of(value.getClass(), Shape.SINGLE, new Object[] {value});
    } else if (value instanceof Record[] array) {
      return of(array.getClass().getComponentType(), Shape.ARRAY, array);
    }
    List<?> list = Value.isOrdinaryList(value) ? (List<?>) value : List.of();
    return !list.isEmpty() && list.get(0) instanceof Record ? ofList(list.toArray()) : null;
  }

  /** The same for the elements of a list. */
  static RawRecords ofList(Object[] elements) {
    return elements.length > 0 && elements[0] instanceof Record first
        ? of(first.getClass(), Shape.LIST, elements)
        : null;
  }

  private static RawRecords of(Class<?> type, Shape shape, Object[] records) {
    RecordLayout layout = RecordLayout.of(type);
    return layout != null && areAll(type, records) ? new RawRecords(layout, shape, records) : null;
  }

  private static boolean areAll(Class<?> type, Object[] objects) {
    for (Object object : objects) {
      if (object == null || object.getClass() != type) {
        return false;
      }
    }
    return true;
  }

  boolean areSerializable() {
    return Serializable.class.isAssignableFrom(layout.type());
  }

  /**
   * Writes them into a message, and leaves room for so many bytes more. Returns false if one has a
   * null component, and serialization can take them.
   */
  boolean write(Output out, int spare) throws IOException {
    byte[] name = layout.type().getName().getBytes(UTF_8);
    byte[] description = layout.description().getBytes(UTF_8);
    int head = aligned(4 * Integer.BYTES + name.length + description.length);
    out.ensure(head + bytes() + spare);
    ByteBuffer memory = out.take(head + bytes()).order(ByteOrder.nativeOrder());
    memory.putLong(head - Long.BYTES, 0).putInt(shape.ordinal()).putInt(records.length);
    memory.putInt(name.length).put(name).putInt(description.length).put(description);
    try {
      writeStructs(memory, head);
      return true;
    } catch (RecordCodec.Unfit e) {
      if (areSerializable()) {
        return false;
      }
      throw e;
    }
  }

  long bytes() {
    return (long) records.length * layout.size();
  }

  void writeStructs(ByteBuffer out, int at) {
    layout.codec().write(records, 0, records.length, out, at);
  }

  /** Returns the value that {@link #write} has written. It asks the JVM's serialization filter. */
  static Object read(ByteBuffer in, List<ClassLoader> loaders)
      throws IOException, ClassNotFoundException {
    Shape shape = SHAPES[in.getInt()];
    int count = in.getInt();
    String name = readText(in);
    String description = readText(in);
    Class<?> type = Serialization.resolve(name, loaders);
    if (type == null) {
      throw new ClassNotFoundException(name);
    }
    ObjectInputFilter filter = Serialization.filter();
    if (filter != null) {
      boolean isSingle = shape == Shape.SINGLE;
      new Candidate(isSingle ? type : type.arrayType(), isSingle ? -1 : count, 1, count, in.limit())
          .ensurePasses(filter);
    }
    return readStructs(type, description, shape, count, in.position(aligned(in.position())));
  }

  /** Returns the value whose structs are the rest of a buffer, unless the class is another here. */
  static Object readStructs(
      Class<?> type, String description, Shape shape, int count, ByteBuffer in) throws IOException {
    RecordLayout layout = RecordLayout.of(type);
    if (layout == null || !layout.description().equals(description)) {
      throw new InvalidClassException(
          "the ranks' record classes differ: the sender has "
              + description
              + ", but here "
              + (layout == null ? RecordLayout.refusal(type) : "it is " + layout.description()));
    } else if ((long) count * layout.size() != in.remaining()) {
      throw new StreamCorruptedException(count + " records are not " + in.remaining() + " bytes");
    }
    Object[] records = (Object[]) Array.newInstance(type, count);
    layout.codec().read(records, 0, count, in.order(ByteOrder.nativeOrder()), in.position());
    return switch (shape) {
      case SINGLE -> records[0];
      case ARRAY -> records;
      case LIST -> new ArrayList<>(Arrays.asList(records));
    };
  }

  private static String readText(ByteBuffer in) throws IOException {
    int length = in.getInt();
    if (length < 0 || length > in.remaining()) {
      throw new StreamCorruptedException("the name of a record is longer than the message");
    }
    byte[] text = new byte[length];
    in.get(text);
    return new String(text, UTF_8);
  }

  private static int aligned(int bytes) {
    return bytes + Long.BYTES - 1 & -Long.BYTES;
  }
}
