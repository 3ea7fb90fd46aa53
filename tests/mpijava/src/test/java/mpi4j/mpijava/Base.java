package mpi4j.mpijava;

import java.lang.reflect.Array;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import mpi.Datatype;
import mpi.MPI;

/** A base type, with its arrays. */
enum Base {
  BYTE(MPI.BYTE, byte.class, bits -> (byte) bits),
  CHAR(MPI.CHAR, char.class, bits -> (char) bits),
  SHORT(MPI.SHORT, short.class, bits -> (short) bits),
  INT(MPI.INT, int.class, bits -> (int) bits),
  LONG(MPI.LONG, long.class, bits -> bits),
  FLOAT(MPI.FLOAT, float.class, bits -> (float) bits),
  DOUBLE(MPI.DOUBLE, double.class, bits -> (double) bits),
  BOOLEAN(MPI.BOOLEAN, boolean.class, bits -> bits < 0),
  OBJECT(MPI.OBJECT, String.class, Long::toHexString);

  static final Set<Base> INTEGERS = EnumSet.range(BYTE, LONG);
  static final Set<Base> NUMBERS = EnumSet.range(BYTE, DOUBLE);
  static final Set<Base> PRIMITIVES = EnumSet.range(BYTE, BOOLEAN);

  final Datatype type;
  private final Class<?> element;
  private final LongFunction<Object> narrowing;

  Base(Datatype type, Class<?> element, LongFunction<Object> narrowing) {
    this.type = type;
    this.element = element;
    this.narrowing = narrowing;
  }

  /** Returns a number as an element, by Java's cast. */
  Object narrow(long bits) {
    return narrowing.apply(bits);
  }

  /** Returns a value that uses the element's whole range, and depends on both arguments. */
  Object sample(int owner, int index) {
    long bits = ((owner + 7L << 32) + index) * 0x9e3779b97f4a7c15L;
    return narrow((bits ^ bits >>> 29) * 0xbf58476d1ce4e5b9L);
  }

  Object array(int length, IntFunction<Object> value) {
    Object array = Array.newInstance(element, length);
    for (int i = 0; i < length; i++) {
      Array.set(array, i, value.apply(i));
    }
    return array;
  }

  Object samples(int owner, int length) {
    return array(length, i -> sample(owner, i));
  }

  /** Returns the contents of a receive buffer before the call, which no rank sends. */
  Object guards(int length) {
    return samples(-1, length);
  }
}
