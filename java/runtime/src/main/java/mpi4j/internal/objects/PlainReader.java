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

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import mpi4j.internal.objects.PlainClass.Declaration;
import mpi4j.internal.objects.PlainClass.Kind;
import mpi4j.internal.objects.PlainClass.Slot;

/**
 * Makes the objects that {@code ObjectInputStream} would of a stream from {@link PlainWriter}, and
 * in the same order. It gives up unless each class here is plain and has the sender's descriptor,
 * and on any damage or failure, which Java serialization then meets and reports.
 */
final class PlainReader {
  /** The only load factor of a plain {@code HashMap}. */
  static final float LOAD_FACTOR = 0.75f;

  private static final int FEWEST_BUCKETS = 16;
  private static final int MOST_EXPECTED = 1 << 16;

  /** The latest class of each name, with the loader that was asked for it. */
  private static final Map<String, Resolved> RESOLVED = new ConcurrentHashMap<>();

  private record Resolved(WeakReference<ClassLoader> loader, WeakReference<PlainClass> plain) {}

  private final ByteBuffer in;
  private final List<ClassLoader> loaders;
  private final byte[] shortText = new byte[64];
  private int position;

  /** What the stream's references name, by number. */
  private Object[] objects;

  private int count;

  private PlainReader(ByteBuffer source, List<ClassLoader> loaders) {
    in = source.slice();
    this.loaders = loaders;
    objects = new Object[Math.min(in.limit() / Long.BYTES + 1, MOST_EXPECTED)];
  }

  /** Returns null if it gives up. The source's position stays. */
  static Object[] read(ByteBuffer source, int count, List<ClassLoader> loaders) {
    try {
      PlainReader reader = new PlainReader(source, loaders);
      NotPlain.unless(reader.getShort() == STREAM_MAGIC && reader.getShort() == STREAM_VERSION);
      return reader.readAll(new Object[count], 0);
    } catch (ReflectiveOperationException | RuntimeException e) {
      return null;
    }
  }

  private Object[] readAll(Object[] target, int depth) throws ReflectiveOperationException {
    for (int i = 0; i < target.length; i++) {
      target[i] = readElement(depth);
    }
    return target;
  }

  /** The short way for the numbers that fill collections, which the compiler inlines. */
  @SuppressWarnings("removal") // As in readObject.
  private Object readElement(int depth) throws ReflectiveOperationException {
    int at = position;
    if (at + Long.BYTES > in.limit()
        || in.getShort(at) != (TC_OBJECT << Byte.SIZE | TC_REFERENCE)) {
      return read(depth);
    }
    position = at + Short.BYTES;
    PlainClass plain = (PlainClass) readReference();
    if (plain.kind == Kind.DOUBLE) {
      return add(new Double(Double.longBitsToDouble(getLong())));
    }
    return plain.kind == Kind.INT ? add(new Integer(getInt())) : readObject(plain, depth + 1);
  }

  private Object read(int depth) throws ReflectiveOperationException {
    byte code = getByte();
    if (code == TC_OBJECT) {
      return readObject(readDescriptor(), depth + 1);
    }
    return switch (code) {
      case TC_NULL -> null;
      case TC_REFERENCE -> {
        Object earlier = readReference();
        NotPlain.unless(!(earlier instanceof PlainClass));
        yield earlier;
      }
      case TC_ARRAY -> readArray(readDescriptor(), depth + 1);
      case TC_ENUM -> readEnum(readDescriptor());
      default -> readString(code);
    };
  }

  private Object readReference() {
    int number = getInt() - baseWireHandle;
    NotPlain.unless(number < count);
    return objects[number];
  }

  private <T> T add(T object) {
    if (count == objects.length) {
      objects = Arrays.copyOf(objects, 2 * count);
    }
    objects[count++] = object;
    return object;
  }

  private PlainClass readDescriptor() {
    byte code = getByte();
    return code == TC_REFERENCE ? (PlainClass) readReference() : readNewDescriptor(code);
  }

  private PlainClass readNewDescriptor(byte code) {
    NotPlain.unless(code == TC_CLASSDESC);
    int start = position;
    PlainClass plain = add(resolve(readText(getShort() & 0xffff)));
    position = start;
    expect(plain.head);
    for (Declaration declaration : plain.declarations) {
      expect(declaration.bytes());
      if (declaration.signature() != null) {
        byte next = getByte();
        Object signature = next == TC_REFERENCE ? readReference() : readString(next);
        NotPlain.unless(declaration.signature().equals(signature));
      }
    }
    NotPlain.unless(getByte() == TC_ENDBLOCKDATA);
    NotPlain.unless(plain.parent == null ? getByte() == TC_NULL : readDescriptor() == plain.parent);
    return plain;
  }

  private PlainClass resolve(String name) {
    // A loader that has once answered for a name always gives the same class.
    ClassLoader first = loaders.get(0);
    Resolved known = RESOLVED.get(name);
    PlainClass plain =
        known != null && first != null && known.loader.refersTo(first) ? known.plain.get() : null;
    if (plain == null) {
      Class<?> type = Serialization.find(name, loaders.subList(0, 1));
      boolean isFromFirst = type != null;
      type = isFromFirst ? type : Serialization.find(name, loaders.subList(1, loaders.size()));
      NotPlain.unless(type != null);
      plain = PlainClass.of(type);
      if (isFromFirst) {
        RESOLVED.put(name, new Resolved(new WeakReference<>(first), new WeakReference<>(plain)));
      }
    }
    return plain;
  }

  @SuppressWarnings("removal") // Deserialization makes new boxes, where valueOf may share them.
  private Object readObject(PlainClass plain, int depth) throws ReflectiveOperationException {
    NotPlain.unless(depth <= PlainWriter.DEEPEST);
    return switch (plain.kind) {
      case BOOLEAN -> add(new Boolean(getByte() != 0));
      case BYTE -> add(new Byte(getByte()));
      case CHAR -> add(new Character((char) getShort()));
      case SHORT -> add(new Short(getShort()));
      case INT -> add(new Integer(getInt()));
      case LONG -> add(new Long(getLong()));
      case FLOAT -> add(new Float(Float.intBitsToFloat(getInt())));
      case DOUBLE -> add(new Double(Double.longBitsToDouble(getLong())));
      case ARRAY_LIST -> readList(depth);
      case HASH_MAP -> readMap(depth);
      case RECORD -> readRecord(plain, depth);
      default -> readOrdinary(plain, depth);
    };
  }

  /**
   * The fields are set at the end, so within a cycle a key's {@code hashCode} sees none of them.
   */
  private Object readOrdinary(PlainClass plain, int depth) throws ReflectiveOperationException {
    NotPlain.unless(plain.constructor != null);
    Object object = add(plain.constructor.newInstance((Object[]) null));
    Object[] values = readFields(plain.slots, depth);
    for (Slot slot : plain.slots) {
      slot.field().set(object, values[slot.place()]);
    }
    return object;
  }

  /** Within a cycle, a reference to the record is null. */
  private Object readRecord(PlainClass plain, int depth) throws ReflectiveOperationException {
    int number = count;
    add(null);
    Object made = plain.constructor.newInstance(readFields(plain.slots, depth));
    objects[number] = made;
    return made;
  }

  private Object[] readFields(Slot[] slots, int depth) throws ReflectiveOperationException {
    Object[] values = new Object[slots.length];
    for (Slot slot : slots) {
      values[slot.place()] =
          switch (slot.code()) {
            case 'Z' -> getByte() != 0;
            case 'B' -> getByte();
            case 'C' -> (char) getShort();
            case 'S' -> getShort();
            case 'I' -> getInt();
            case 'J' -> getLong();
            case 'F' -> Float.intBitsToFloat(getInt());
            case 'D' -> Double.longBitsToDouble(getLong());
            default -> read(depth);
          };
    }
    return values;
  }

  private Object readList(int depth) throws ReflectiveOperationException {
    int size = getLength(1);
    NotPlain.unless(getByte() == TC_BLOCKDATA && getByte() == Integer.BYTES && getInt() == size);
    List<Object> list = add(new ArrayList<>(size));
    for (int i = 0; i < size; i++) {
      list.add(readElement(depth));
    }
    NotPlain.unless(getByte() == TC_ENDBLOCKDATA);
    return list;
  }

  private Object readMap(int depth) throws ReflectiveOperationException {
    NotPlain.unless(Float.intBitsToFloat(getInt()) == LOAD_FACTOR);
    // Deserialization ignores the sender's threshold and its number of buckets.
    position += Integer.BYTES;
    NotPlain.unless(getByte() == TC_BLOCKDATA && getByte() == 2 * Integer.BYTES);
    position += Integer.BYTES;
    int size = getLength(2);
    Map<Object, Object> map = add(size == 0 ? new HashMap<>() : new HashMap<>(buckets(size)));
    for (int i = 0; i < size; i++) {
      map.put(readElement(depth), readElement(depth));
    }
    NotPlain.unless(getByte() == TC_ENDBLOCKDATA);
    return map;
  }

  /** Returns the buckets that deserialization gives a map, which decide its order of iteration. */
  private static int buckets(int size) {
    int exact = powerOfTwo((int) Math.ceil(size / (double) LOAD_FACTOR));
    int generous = powerOfTwo((int) (size / LOAD_FACTOR + 1));
    return exact == generous || !FullMaps.GET_MORE_BUCKETS ? exact : generous;
  }

  private static int powerOfTwo(int least) {
    return Math.max(FEWEST_BUCKETS, 2 * Integer.highestOneBit(least - 1));
  }

  /** JDK 17 and JDK 25 differ on a map that just fills its table. This asks the one that runs. */
  private static final class FullMaps {
    static final boolean GET_MORE_BUCKETS = ask();

    private static boolean ask() {
      Map<Integer, Object> full = new HashMap<>();
      for (int key = 1; key < FEWEST_BUCKETS * LOAD_FACTOR; key++) {
        full.put(key, null);
      }
      // This key comes first in the smallest table, and last in a larger one.
      full.put(FEWEST_BUCKETS, null);
      try {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Serialization.write(new Object[] {full}, bytes);
        ByteBuffer stream = ByteBuffer.wrap(bytes.toByteArray());
        Map<?, ?> copy = (Map<?, ?>) Serialization.read(stream, 1, List.of())[0];
        return copy.keySet().iterator().next().equals(1);
      } catch (IOException | ClassNotFoundException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private Object readArray(PlainClass plain, int depth) throws ReflectiveOperationException {
    NotPlain.unless(plain.kind == Kind.ARRAY && depth <= PlainWriter.DEEPEST);
    Class<?> element = plain.type.getComponentType();
    int bytes = leastBytes(element);
    int length = getLength(bytes);
    Object array = add(Array.newInstance(element, length));
    if (array instanceof Object[] references) {
      return readAll(references, depth);
    }
    ByteBuffer data = in.slice(position, bytes * length);
    position += bytes * length;
    if (array instanceof double[] doubles) {
      data.asDoubleBuffer().get(doubles);
    } else if (array instanceof float[] floats) {
      data.asFloatBuffer().get(floats);
    } else if (array instanceof long[] longs) {
      data.asLongBuffer().get(longs);
    } else if (array instanceof int[] ints) {
      data.asIntBuffer().get(ints);
    } else if (array instanceof short[] shorts) {
      data.asShortBuffer().get(shorts);
    } else if (array instanceof char[] chars) {
      data.asCharBuffer().get(chars);
    } else if (array instanceof boolean[] truths) {
      for (int i = 0; i < length; i++) {
        truths[i] = data.get(i) != 0;
      }
    } else {
      data.get((byte[]) array);
    }
    return array;
  }

  private static int leastBytes(Class<?> element) {
    if (element == double.class || element == long.class) {
      return Long.BYTES;
    } else if (element == float.class || element == int.class) {
      return Integer.BYTES;
    }
    return element == short.class || element == char.class ? Short.BYTES : 1;
  }

  @SuppressWarnings({"unchecked", "rawtypes"}) // The class is known only now.
  private Object readEnum(PlainClass plain) {
    int number = count;
    add(null);
    Object constant = Enum.valueOf((Class) plain.type, readString(getByte()));
    objects[number] = constant;
    return constant;
  }

  private String readString(byte code) {
    NotPlain.unless(code == TC_STRING || code == TC_LONGSTRING);
    return add(readText(code == TC_STRING ? getShort() & 0xffff : getLong()));
  }

  /** Reads so many bytes of modified UTF-8. */
  @SuppressWarnings("deprecation") // The constructor suits ASCII, and is the fastest.
  private String readText(long length) {
    NotPlain.unless(length >= 0 && length <= in.limit() - position);
    int size = (int) length;
    byte[] bytes = size <= shortText.length ? shortText : new byte[size];
    in.get(position, bytes, 0, size);
    position += size;
    int all = 0;
    for (int i = 0; i < size; i++) {
      all |= bytes[i];
    }
    if (all >= 0) {
      return new String(bytes, 0, 0, size);
    }
    char[] chars = new char[size];
    int made = 0;
    for (int at = 0; at < size; ) {
      int c = bytes[at++];
      if (c < 0) {
        int following = (c & 0xe0) == 0xc0 ? 1 : 2;
        NotPlain.unless(following == 1 || (c & 0xf0) == 0xe0);
        for (c &= 0x1f; following > 0; following--) {
          NotPlain.unless(at < size && (bytes[at] & 0xc0) == 0x80);
          c = c << 6 | bytes[at++] & 0x3f;
        }
      }
      chars[made++] = (char) c;
    }
    return new String(chars, 0, made);
  }

  private void expect(byte[] bytes) {
    for (byte one : bytes) {
      NotPlain.unless(getByte() == one);
    }
  }

  /** Reads a number of items, for which the rest of the stream must be long enough. */
  private int getLength(int bytesEach) {
    int length = getInt();
    NotPlain.unless(length >= 0 && (long) length * bytesEach <= in.limit() - position);
    return length;
  }

  private byte getByte() {
    return in.get(position++);
  }

  private short getShort() {
    position += Short.BYTES;
    return in.getShort(position - Short.BYTES);
  }

  private int getInt() {
    position += Integer.BYTES;
    return in.getInt(position - Integer.BYTES);
  }

  private long getLong() {
    position += Long.BYTES;
    return in.getLong(position - Long.BYTES);
  }
}
