package mpi4j.internal.objects;

import static java.io.ObjectStreamConstants.STREAM_MAGIC;
import static java.io.ObjectStreamConstants.STREAM_VERSION;
import static java.io.ObjectStreamConstants.TC_ARRAY;
import static java.io.ObjectStreamConstants.TC_BLOCKDATA;
import static java.io.ObjectStreamConstants.TC_CLASSDESC;
import static java.io.ObjectStreamConstants.TC_ENDBLOCKDATA;
import static java.io.ObjectStreamConstants.TC_ENUM;
import static java.io.ObjectStreamConstants.TC_LONGSTRING;
import static java.io.ObjectStreamConstants.TC_NULL;
import static java.io.ObjectStreamConstants.TC_OBJECT;
import static java.io.ObjectStreamConstants.TC_REFERENCE;
import static java.io.ObjectStreamConstants.TC_STRING;
import static java.io.ObjectStreamConstants.baseWireHandle;

import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import mpi4j.internal.objects.PlainClass.Declaration;
import mpi4j.internal.objects.PlainClass.Kind;
import mpi4j.internal.objects.PlainClass.Slot;

/**
 * Writes the bytes that {@code ObjectOutputStream} would, for objects of {@link PlainClass plain
 * classes}. It runs none of their code, so giving up halfway leaves no trace.
 */
final class PlainWriter {
  /** Java serialization decides what becomes of a deeper graph, which may overflow the stack. */
  static final int DEEPEST = 200;

  /** A collection may hold one object many times, so its size is trusted only so far. */
  private static final int MOST_EXPECTED = 1 << 16;

  private static final int BYTES_OF_A_BOX = 16;
  private static final int UNALLOCATED_BUCKETS = 16;

  private final Output out;
  private final WrittenObjects written = new WrittenObjects();
  private final List<Object> openLists = new ArrayList<>();

  // The classes of the last two objects and their descriptors' numbers: a map's alternate.
  private Described last;
  private Described beforeLast;

  private record Described(PlainClass plain, int number) {}

  private PlainWriter(Output out) {
    this.out = out;
  }

  /** Returns false if anything is not plain. The caller then discards what has been written. */
  static boolean write(Object[] objects, Output out) throws IOException {
    try {
      PlainWriter writer = new PlainWriter(out);
      out.putShort(STREAM_MAGIC);
      out.putShort(STREAM_VERSION);
      writer.writeAll(objects, 0);
      return true;
    } catch (IllegalAccessException | RuntimeException e) {
      return false;
    }
  }

  /** Makes room for a collection's elements in one step. */
  private void expect(long elements) {
    int likely = (int) Math.min(elements, MOST_EXPECTED);
    written.expect(likely);
    out.expect(likely * BYTES_OF_A_BOX);
  }

  private void writeAll(Object[] objects, int depth) throws IOException, IllegalAccessException {
    expect(objects.length);
    for (Object object : objects) {
      writeElement(object, depth);
    }
  }

  /** The short way for the numbers that fill collections, which the compiler inlines. */
  private void writeElement(Object object, int depth) throws IOException, IllegalAccessException {
    if (last == null || !(object instanceof Number) || object.getClass() != last.plain.type) {
      write(object, depth);
      return;
    }
    int number = written.findOrAdd(object);
    if (number != WrittenObjects.NEW) {
      writeReference(number);
      return;
    }
    out.put(TC_OBJECT, TC_REFERENCE, baseWireHandle + last.number);
    if (object instanceof Double value) {
      out.putLong(Double.doubleToLongBits(value));
    } else if (object instanceof Integer value) {
      out.putInt(value);
    } else {
      writeContents(object, last.plain, depth + 1);
    }
  }

  private void write(Object object, int depth) throws IOException, IllegalAccessException {
    if (object == null) {
      out.write(TC_NULL);
      return;
    }
    Class<?> type = object.getClass();
    Described known =
        last != null && last.plain.type == type
            ? last
            : beforeLast != null && beforeLast.plain.type == type ? beforeLast : null;
    // A new descriptor gets its number before its object does.
    int number =
        known != null || type == String.class ? written.findOrAdd(object) : written.find(object);
    if (number != WrittenObjects.NEW) {
      if (type == ArrayList.class) {
        ensureClosed(object);
      }
      writeReference(number);
    } else if (type == String.class) {
      writeString((String) object);
    } else if (known != null) {
      out.put(codeOf(known.plain.kind), TC_REFERENCE, baseWireHandle + known.number);
      writeContents(object, known.plain, depth + 1);
    } else {
      PlainClass plain = PlainClass.of(type);
      out.write(codeOf(plain.kind));
      beforeLast = last;
      last = new Described(plain, writeDescriptor(plain));
      written.add(object);
      writeContents(object, plain, depth + 1);
    }
  }

  private static byte codeOf(Kind kind) {
    return kind == Kind.ARRAY ? TC_ARRAY : kind == Kind.ENUM ? TC_ENUM : TC_OBJECT;
  }

  /** Deserialization shows a list's elements a half-made list, which the reader cannot imitate. */
  private void ensureClosed(Object list) {
    for (Object open : openLists) {
      NotPlain.unless(open != list);
    }
  }

  private void writeReference(int number) throws IOException {
    out.write(TC_REFERENCE);
    out.putInt(baseWireHandle + number);
  }

  /** Returns its number. */
  private int writeDescriptor(PlainClass plain) throws IOException, IllegalAccessException {
    int number = written.find(plain);
    if (number != WrittenObjects.NEW) {
      writeReference(number);
      return number;
    }
    number = written.add(plain);
    out.write(TC_CLASSDESC);
    out.write(plain.head);
    for (Declaration declaration : plain.declarations) {
      out.write(declaration.bytes());
      if (declaration.signature() != null) {
        write(declaration.signature(), 0);
      }
    }
    out.write(TC_ENDBLOCKDATA);
    if (plain.parent == null) {
      out.write(TC_NULL);
    } else {
      writeDescriptor(plain.parent);
    }
    return number;
  }

  private void writeContents(Object object, PlainClass plain, int depth)
      throws IOException, IllegalAccessException {
    NotPlain.unless(depth <= DEEPEST);
    switch (plain.kind) {
      case BOOLEAN -> out.write((Boolean) object ? 1 : 0);
      case BYTE -> out.write((Byte) object);
      case CHAR -> out.putShort((Character) object);
      case SHORT -> out.putShort((Short) object);
      case INT -> out.putInt((Integer) object);
      case LONG -> out.putLong((Long) object);
      case FLOAT -> out.putInt(Float.floatToIntBits((Float) object));
      case DOUBLE -> out.putLong(Double.doubleToLongBits((Double) object));
      case ARRAY -> writeArray(object, depth);
      case ENUM -> {
        String name = ((Enum<?>) object).name();
        written.add(name);
        writeString(name);
      }
      case ARRAY_LIST -> writeList((ArrayList<?>) object, depth);
      case HASH_MAP -> writeMap((HashMap<?, ?>) object, depth);
      default -> writeFields(object, plain.slots, depth);
    }
  }

  private void writeFields(Object object, Slot[] slots, int depth)
      throws IOException, IllegalAccessException {
    for (Slot slot : slots) {
      Field field = slot.field();
      switch (slot.code()) {
        case 'Z' -> out.write(field.getBoolean(object) ? 1 : 0);
        case 'B' -> out.write(field.getByte(object));
        case 'C' -> out.putShort(field.getChar(object));
        case 'S' -> out.putShort(field.getShort(object));
        case 'I' -> out.putInt(field.getInt(object));
        case 'J' -> out.putLong(field.getLong(object));
        case 'F' -> out.putInt(Float.floatToIntBits(field.getFloat(object)));
        case 'D' -> out.putLong(Double.doubleToLongBits(field.getDouble(object)));
        default -> write(field.get(object), depth);
      }
    }
  }

  private void writeList(ArrayList<?> list, int depth) throws IOException, IllegalAccessException {
    int size = list.size();
    out.putInt(size);
    out.write(TC_BLOCKDATA);
    out.write(Integer.BYTES);
    out.putInt(size);
    expect(size);
    openLists.add(list);
    for (int i = 0; i < size; i++) {
      writeElement(list.get(i), depth);
    }
    openLists.remove(openLists.size() - 1);
    NotPlain.unless(list.size() == size);
    out.write(TC_ENDBLOCKDATA);
  }

  private void writeMap(HashMap<?, ?> map, int depth) throws IOException, IllegalAccessException {
    int left = map.size();
    int threshold = PrivateFields.threshold(map);
    Object[] table = PrivateFields.table(map);
    NotPlain.unless(PrivateFields.loadFactor(map) == PlainReader.LOAD_FACTOR);
    out.putInt(Float.floatToIntBits(PlainReader.LOAD_FACTOR));
    out.putInt(threshold);
    out.write(TC_BLOCKDATA);
    out.write(2 * Integer.BYTES);
    out.putInt(table != null ? table.length : threshold > 0 ? threshold : UNALLOCATED_BUCKETS);
    out.putInt(left);
    expect(2L * left);
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      writeElement(entry.getKey(), depth);
      writeElement(entry.getValue(), depth);
      left--;
    }
    NotPlain.unless(left == 0);
    out.write(TC_ENDBLOCKDATA);
  }

  private void writeArray(Object array, int depth) throws IOException, IllegalAccessException {
    out.putInt(Array.getLength(array));
    if (array instanceof Object[] objects) {
      writeAll(objects, depth);
    } else if (array instanceof double[] doubles) {
      // One by one, because serialization gives every NaN the same bits.
      ByteBuffer room = out.take((long) Double.BYTES * doubles.length);
      for (int i = 0; i < doubles.length; i++) {
        room.putLong(Double.BYTES * i, Double.doubleToLongBits(doubles[i]));
      }
    } else if (array instanceof float[] floats) {
      ByteBuffer room = out.take((long) Float.BYTES * floats.length);
      for (int i = 0; i < floats.length; i++) {
        room.putInt(Float.BYTES * i, Float.floatToIntBits(floats[i]));
      }
    } else if (array instanceof long[] longs) {
      out.take((long) Long.BYTES * longs.length).asLongBuffer().put(longs);
    } else if (array instanceof int[] ints) {
      out.take((long) Integer.BYTES * ints.length).asIntBuffer().put(ints);
    } else if (array instanceof short[] shorts) {
      out.take((long) Short.BYTES * shorts.length).asShortBuffer().put(shorts);
    } else if (array instanceof char[] chars) {
      out.take((long) Character.BYTES * chars.length).asCharBuffer().put(chars);
    } else if (array instanceof byte[] bytes) {
      out.write(bytes);
    } else {
      for (boolean truth : (boolean[]) array) {
        out.write(truth ? 1 : 0);
      }
    }
  }

  /** Writes modified UTF-8, as {@code DataOutput} defines it. */
  private void writeString(String text) throws IOException {
    long length = text.length();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      length += c >= 0x800 ? 2 : c >= 0x80 || c == 0 ? 1 : 0;
    }
    if (length <= 0xffff) {
      out.write(TC_STRING);
      out.putShort((int) length);
    } else {
      out.write(TC_LONGSTRING);
      out.putLong(length);
    }
    if (length == text.length()) {
      out.putAscii(text);
      return;
    }
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c >= 0x800) {
        out.write(0xe0 | c >> 12);
        out.write(0x80 | c >> 6 & 0x3f);
        out.write(0x80 | c & 0x3f);
      } else if (c >= 0x80 || c == 0) {
        out.write(0xc0 | c >> 6);
        out.write(0x80 | c & 0x3f);
      } else {
        out.write(c);
      }
    }
  }
}
