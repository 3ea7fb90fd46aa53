package mpi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import mpi4j.internal.Datatypes;
import mpi4j.internal.Errors;
import mpi4j.internal.Lifecycle;

/**
 * The layout of a record in bytes. A subclass adds its fields, keeps the offsets that it gets, and
 * reads and writes them in its subclass of {@link Data}. Fields follow each other without padding,
 * but a record ends with the padding that C would put there: {@link #getExtent} is its length. The
 * first use of the datatype, the extent or a record ends the adding.
 */
public abstract class Struct {
  private final List<Field> fields = new ArrayList<>();
  private int next;
  private volatile Layout layout;

  private record Field(int offset, mpi4j.internal.Datatype type, int length) {}

  /** It keeps the facts apart from the datatype, which the program may free. */
  private record Layout(Datatype datatype, mpi4j.internal.Datatype type, int extent) {}

  /** For subclasses. */
  public Struct() {}

  /** Returns a new object of the subclass's {@link Data}. */
  protected abstract Data newData();

  /** Returns the bytes from one record to the next, with the padding that C would put last. */
  public final int getExtent() throws MPIException {
    return layout().extent;
  }

  /** Returns the committed datatype of a record, the same object each time. */
  public final Datatype getType() throws MPIException {
    return layout().datatype;
  }

  /** Returns a live view of the first record, in the buffer's byte order. */
  public final <T extends Data> T getData(ByteBuffer buffer) throws MPIException {
    return getData(buffer, 0);
  }

  /** Returns a live view of a record, counted from index 0 and in the buffer's byte order. */
  public final <T extends Data> T getData(ByteBuffer buffer, int index) throws MPIException {
    return view(Errors.require(buffer, "buffer"), Math.multiplyExact(index, getExtent()));
  }

  /** Returns a live view of the first record, in native byte order. */
  public final <T extends Data> T getData(byte[] array) throws MPIException {
    return getData(array, 0);
  }

  /** Returns a live view of a record, in native byte order. */
  public final <T extends Data> T getData(byte[] array, int index) throws MPIException {
    return getData(
        ByteBuffer.wrap(Errors.require(array, "array")).order(ByteOrder.nativeOrder()), index);
  }

  /** Moves the next field forwards to a byte offset, and returns this. */
  public final Struct setOffset(int offset) {
    ensureOpen();
    if (offset < next) {
      throw new IllegalArgumentException(
          "offset " + offset + " is before the next free byte, " + next);
    }
    next = offset;
    return this;
  }

  /** Adds a byte, and returns its offset. */
  public final int addByte() {
    return addByte(1);
  }

  /** Adds an array of bytes, and returns its offset. */
  public final int addByte(int length) {
    return add(mpi4j.internal.Datatype.BYTE, Byte.BYTES, length);
  }

  /** Adds a char, and returns its offset. */
  public final int addChar() {
    return addChar(1);
  }

  /** Adds an array of chars, and returns its offset. */
  public final int addChar(int length) {
    return add(mpi4j.internal.Datatype.CHAR, Character.BYTES, length);
  }

  /** Adds a short, and returns its offset. */
  public final int addShort() {
    return addShort(1);
  }

  /** Adds an array of shorts, and returns its offset. */
  public final int addShort(int length) {
    return add(mpi4j.internal.Datatype.SHORT, Short.BYTES, length);
  }

  /** Adds an int, and returns its offset. */
  public final int addInt() {
    return addInt(1);
  }

  /** Adds an array of ints, and returns its offset. */
  public final int addInt(int length) {
    return add(mpi4j.internal.Datatype.INT, Integer.BYTES, length);
  }

  /** Adds a long, and returns its offset. */
  public final int addLong() {
    return addLong(1);
  }

  /** Adds an array of longs, and returns its offset. */
  public final int addLong(int length) {
    return add(mpi4j.internal.Datatype.LONG, Long.BYTES, length);
  }

  /** Adds a float, and returns its offset. */
  public final int addFloat() {
    return addFloat(1);
  }

  /** Adds an array of floats, and returns its offset. */
  public final int addFloat(int length) {
    return add(mpi4j.internal.Datatype.FLOAT, Float.BYTES, length);
  }

  /** Adds a double, and returns its offset. */
  public final int addDouble() {
    return addDouble(1);
  }

  /** Adds an array of doubles, and returns its offset. */
  public final int addDouble(int length) {
    return add(mpi4j.internal.Datatype.DOUBLE, Double.BYTES, length);
  }

  /** Adds a nested record, and returns its offset. */
  public final int addStruct(Struct struct) throws MPIException {
    return addStruct(struct, 1);
  }

  /** Adds an array of nested records, and returns its offset. */
  public final int addStruct(Struct struct, int length) throws MPIException {
    Layout nested = Errors.require(struct, "struct").layout();
    return add(nested.type, nested.extent, length);
  }

  /** Adds an item of any datatype, and returns its offset. */
  public final int addData(Datatype type) throws MPIException {
    return addData(type, 1);
  }

  /** Adds an array of such items, and returns its offset. */
  public final int addData(Datatype type, int length) throws MPIException {
    mpi4j.internal.Datatype items = Datatype.required(type);
    return add(items, items.extent(), length);
  }

  private int add(mpi4j.internal.Datatype type, long extent, int length) {
    ensureOpen();
    if (length < 0) {
      throw new IllegalArgumentException("length " + length + " is negative");
    }
    int offset = next;
    next = Math.toIntExact(offset + extent * length);
    fields.add(new Field(offset, type, length));
    return offset;
  }

  private void ensureOpen() {
    if (layout != null) {
      throw new AssertionError("the struct is in use, so its layout cannot change");
    }
  }

  private Layout layout() {
    Layout known = layout;
    return known != null ? known : freeze();
  }

  private Layout freeze() {
    Lifecycle.ensureRunning();
    synchronized (fields) {
      if (layout == null) {
        mpi4j.internal.Datatype type =
            mpi4j.internal.Datatype.of(
                Datatypes.struct(
                    fields.stream().mapToInt(Field::length).toArray(),
                    fields.stream().mapToInt(Field::offset).toArray(),
                    fields.stream().map(Field::type).toArray(mpi4j.internal.Datatype[]::new)));
        Datatypes.commit(type);
        layout = new Layout(new Datatype(type), type, type.inElements(type.extent()));
      }
      return layout;
    }
  }

  @SuppressWarnings("unchecked") // The caller names the class that newData makes.
  private <T extends Data> T view(ByteBuffer buffer, int start) {
    Data data = newData();
    data.buffer = buffer;
    data.start = start;
    return (T) data;
  }

  private boolean has(int offset, mpi4j.internal.Datatype type, int index) {
    for (Field field : fields) {
      if (field.offset == offset && field.type == type && index >= 0 && index < field.length) {
        return true;
      }
    }
    return false;
  }

  /**
   * A live view of one record. A {@code field} is an offset that an add method returned, and an
   * {@code index} counts within an array field. Both are checked when assertions are on.
   */
  public abstract class Data {
    private ByteBuffer buffer;
    private int start;

    /** For subclasses. */
    public Data() {}

    /** Returns a buffer that starts at this record. */
    public final ByteBuffer getBuffer() {
      return from(start);
    }

    /** Returns a buffer that starts at a field from {@link Struct#addData}. */
    protected final ByteBuffer getBuffer(Datatype type, int field) {
      return getBuffer(type, field, 0);
    }

    /** Returns a buffer that starts at an item of such a field. */
    protected final ByteBuffer getBuffer(Datatype type, int field, int index) throws MPIException {
      mpi4j.internal.Datatype items = mpi4j.internal.Datatype.require(Datatype.type(type));
      return from(at(field, items, index, (int) items.extent()));
    }

    /** Returns a live view of a nested record. */
    protected final <S extends Struct, D extends Data> D getData(S struct, int field) {
      return getData(struct, field, 0);
    }

    /** Returns a live view of one in an array of nested records. */
    protected final <S extends Struct, D extends Data> D getData(S struct, int field, int index) {
      Struct nested = struct;
      return nested.view(buffer, at(field, nested.layout().type, index, nested.getExtent()));
    }

    /** Reads a byte. */
    protected final byte getByte(int field) {
      return getByte(field, 0);
    }

    /** Reads a byte of an array. */
    protected final byte getByte(int field, int index) {
      return buffer.get(at(field, mpi4j.internal.Datatype.BYTE, index, Byte.BYTES));
    }

    /** Writes a byte. */
    protected final void putByte(int field, byte v) {
      putByte(field, 0, v);
    }

    /** Writes a byte of an array. */
    protected final void putByte(int field, int index, byte v) {
      buffer.put(at(field, mpi4j.internal.Datatype.BYTE, index, Byte.BYTES), v);
    }

    /** Reads a char. */
    protected final char getChar(int field) {
      return getChar(field, 0);
    }

    /** Reads a char of an array. */
    protected final char getChar(int field, int index) {
      return buffer.getChar(at(field, mpi4j.internal.Datatype.CHAR, index, Character.BYTES));
    }

    /** Writes a char. */
    protected final void putChar(int field, char v) {
      putChar(field, 0, v);
    }

    /** Writes a char of an array. */
    protected final void putChar(int field, int index, char v) {
      buffer.putChar(at(field, mpi4j.internal.Datatype.CHAR, index, Character.BYTES), v);
    }

    /** Reads a short. */
    protected final short getShort(int field) {
      return getShort(field, 0);
    }

    /** Reads a short of an array. */
    protected final short getShort(int field, int index) {
      return buffer.getShort(at(field, mpi4j.internal.Datatype.SHORT, index, Short.BYTES));
    }

    /** Writes a short. */
    protected final void putShort(int field, short v) {
      putShort(field, 0, v);
    }

    /** Writes a short of an array. */
    protected final void putShort(int field, int index, short v) {
      buffer.putShort(at(field, mpi4j.internal.Datatype.SHORT, index, Short.BYTES), v);
    }

    /** Reads an int. */
    protected final int getInt(int field) {
      return getInt(field, 0);
    }

    /** Reads an int of an array. */
    protected final int getInt(int field, int index) {
      return buffer.getInt(at(field, mpi4j.internal.Datatype.INT, index, Integer.BYTES));
    }

    /** Writes an int. */
    protected final void putInt(int field, int v) {
      putInt(field, 0, v);
    }

    /** Writes an int of an array. */
    protected final void putInt(int field, int index, int v) {
      buffer.putInt(at(field, mpi4j.internal.Datatype.INT, index, Integer.BYTES), v);
    }

    /** Reads a long. */
    protected final long getLong(int field) {
      return getLong(field, 0);
    }

    /** Reads a long of an array. */
    protected final long getLong(int field, int index) {
      return buffer.getLong(at(field, mpi4j.internal.Datatype.LONG, index, Long.BYTES));
    }

    /** Writes a long. */
    protected final void putLong(int field, long v) {
      putLong(field, 0, v);
    }

    /** Writes a long of an array. */
    protected final void putLong(int field, int index, long v) {
      buffer.putLong(at(field, mpi4j.internal.Datatype.LONG, index, Long.BYTES), v);
    }

    /** Reads a float. */
    protected final float getFloat(int field) {
      return getFloat(field, 0);
    }

    /** Reads a float of an array. */
    protected final float getFloat(int field, int index) {
      return buffer.getFloat(at(field, mpi4j.internal.Datatype.FLOAT, index, Float.BYTES));
    }

    /** Writes a float. */
    protected final void putFloat(int field, float v) {
      putFloat(field, 0, v);
    }

    /** Writes a float of an array. */
    protected final void putFloat(int field, int index, float v) {
      buffer.putFloat(at(field, mpi4j.internal.Datatype.FLOAT, index, Float.BYTES), v);
    }

    /** Reads a double. */
    protected final double getDouble(int field) {
      return getDouble(field, 0);
    }

    /** Reads a double of an array. */
    protected final double getDouble(int field, int index) {
      return buffer.getDouble(at(field, mpi4j.internal.Datatype.DOUBLE, index, Double.BYTES));
    }

    /** Writes a double. */
    protected final void putDouble(int field, double v) {
      putDouble(field, 0, v);
    }

    /** Writes a double of an array. */
    protected final void putDouble(int field, int index, double v) {
      buffer.putDouble(at(field, mpi4j.internal.Datatype.DOUBLE, index, Double.BYTES), v);
    }

    private int at(int field, mpi4j.internal.Datatype type, int index, int extent) {
      assert has(field, type, index)
          : "no field of this type at offset " + field + " has an index " + index;
      return start + field + index * extent;
    }

    private ByteBuffer from(int position) {
      return position == 0 ? buffer : MPI.slice(buffer.duplicate(), position);
    }
  }
}
