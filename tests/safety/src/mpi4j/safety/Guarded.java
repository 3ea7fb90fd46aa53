package mpi4j.safety;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.function.IntPredicate;
import mpi.Datatype;
import mpi.MPI;

/**
 * Storage filled with known values, between guards. Those of a buffer lie in the same memory. Those
 * of an array are the arrays allocated just before and after it.
 */
final class Guarded {
  enum Form {
    ARRAY,
    HEAP,
    DIRECT,
    /** Direct, in the opposite byte order to the processor's. */
    SWAPPED;

    boolean isDirect() {
      return this == DIRECT || this == SWAPPED;
    }
  }

  enum Element {
    BYTE,
    INT,
    DOUBLE;

    Datatype type() {
      return this == BYTE ? MPI.BYTE : this == INT ? MPI.INT : MPI.DOUBLE;
    }

    int bytes() {
      return this == BYTE ? 1 : this == INT ? 4 : 8;
    }

    private Buffer allocate(int length, Form form) {
      if (!form.isDirect()) {
        return this == BYTE
            ? ByteBuffer.allocate(length)
            : this == INT ? IntBuffer.allocate(length) : DoubleBuffer.allocate(length);
      }
      ByteBuffer raw = ByteBuffer.allocateDirect(length * bytes());
      raw.order(form == Form.DIRECT ? ByteOrder.nativeOrder() : ByteOrder.BIG_ENDIAN);
      return this == BYTE ? raw : this == INT ? raw.asIntBuffer() : raw.asDoubleBuffer();
    }
  }

  static final int GUARD = 16;

  final int length;
  final Form form;
  private final int least;
  private final Buffer before;
  private final Buffer data;
  private final Buffer after;

  private Guarded(Form form, Element element, int length, int least) {
    this.form = form;
    this.length = length;
    this.least = least;
    if (form == Form.ARRAY) {
      before = element.allocate(GUARD, form);
      data = element.allocate(length, form);
      after = element.allocate(GUARD, form);
    } else {
      Buffer all = element.allocate(length + 2 * GUARD, form);
      before = all.slice(0, GUARD);
      data = all.slice(GUARD, length);
      after = all.slice(GUARD + length, GUARD);
    }
    reset();
  }

  void reset() {
    for (int i = -GUARD; i < length + GUARD; i++) {
      set(i, original(i));
    }
  }

  /** Returns storage to send from, whose values are 1 to 23. */
  static Guarded source(Form form, Element element, int length) {
    return new Guarded(form, element, length, 1);
  }

  /** Returns storage to receive into, whose values no sum of four sources reaches. */
  static Guarded target(Form form, Element element, int length) {
    return new Guarded(form, element, length, 101);
  }

  /** Returns what to pass as the buffer. */
  Object argument() {
    return form == Form.ARRAY ? data.array() : data;
  }

  Buffer readOnly() {
    return data instanceof ByteBuffer bytes
        ? bytes.asReadOnlyBuffer()
        : data instanceof IntBuffer ints
            ? ints.asReadOnlyBuffer()
            : ((DoubleBuffer) data).asReadOnlyBuffer();
  }

  /** Returns the least index that a call may reach: a slice reaches back within its buffer. */
  int lowest() {
    return form == Form.ARRAY ? 0 : -GUARD;
  }

  int original(int index) {
    return least + (index + GUARD) % 23;
  }

  double get(int index) {
    Buffer part = part(index);
    int at = place(index);
    return part instanceof ByteBuffer bytes
        ? bytes.get(at)
        : part instanceof IntBuffer ints ? ints.get(at) : ((DoubleBuffer) part).get(at);
  }

  void assertUntouched() {
    assertUntouchedExcept(index -> false);
  }

  /** Fails if a guard has changed, or an element that the call had no right to write. */
  void assertUntouchedExcept(IntPredicate writable) {
    for (int i = -GUARD; i < length + GUARD; i++) {
      if (get(i) != original(i) && (i < lowest() || i >= length || !writable.test(i))) {
        throw new AssertionError("stray write of " + get(i) + " at index " + i + " of " + this);
      }
    }
  }

  @Override
  public String toString() {
    return form + " " + data.getClass().getSimpleName() + "[" + length + "]";
  }

  private void set(int index, int value) {
    Buffer part = part(index);
    if (part instanceof ByteBuffer bytes) {
      bytes.put(place(index), (byte) value);
    } else if (part instanceof IntBuffer ints) {
      ints.put(place(index), value);
    } else {
      ((DoubleBuffer) part).put(place(index), value);
    }
  }

  private Buffer part(int index) {
    return index < 0 ? before : index < length ? data : after;
  }

  private int place(int index) {
    return index < 0 ? index + GUARD : index < length ? index : index - length;
  }
}
