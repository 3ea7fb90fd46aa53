package mpi4j;

/**
 * Blocking calls on one {@code double}, {@code long} or {@code int} of an array: norms, counts and
 * flags. The number crosses JNI in a register, since reaching into the array from there would cost
 * a fifth of the message's time.
 */
final class Single {
  static {
    Bridge.bind(Single.class);
  }

  private Single() {}

  /** Returns whether a buffer is such a number. All else, mistakes too, takes the general way. */
  static boolean is(Object buf, int offset, int count, Type type) {
    if (count != 1 || offset < 0) {
      return false;
    } else if (buf instanceof double[] array) {
      return type == Type.DOUBLE && offset < array.length;
    } else if (buf instanceof int[] array) {
      return type == Type.INT && offset < array.length;
    }
    return buf instanceof long[] array && type == Type.LONG && offset < array.length;
  }

  /** Returns the handle of a copy that is still under way, if any. */
  static long send(long comm, Object buf, int offset, Type type, int dest, int tag, SendMode mode) {
    return send0(comm, get(buf, offset), type.handle, dest, tag, mode.ordinal());
  }

  /** Leaves the message's source, tag and length in {@code found}. */
  static void receive(
      long comm, Object buf, int offset, Type type, int source, int tag, int[] found) {
    int size = buf instanceof int[] ? Integer.BYTES : Long.BYTES;
    found[0] = source;
    found[1] = tag;
    found[2] = size;
    long bits = receive0(comm, type.handle, source, tag, found, size);
    // Bytes beyond a shorter message keep their contents.
    set(
        buf,
        offset,
        found[2] == Long.BYTES ? bits : get(buf, offset) & -1L << Byte.SIZE * found[2] | bits,
        found[2] > 0);
  }

  static void broadcast(long comm, Object buf, int offset, Type type, int root) {
    long own = get(buf, offset);
    long bits = broadcast0(comm, own, type.handle, root);
    set(buf, offset, bits, bits != own);
  }

  static void allReduce(
      long comm,
      Object sendbuf,
      int sendOffset,
      Object recvbuf,
      int recvOffset,
      Type type,
      Operator operator) {
    set(
        recvbuf,
        recvOffset,
        allReduce0(comm, get(sendbuf, sendOffset), type.handle, operator.code()),
        true);
  }

  private static long get(Object buf, int offset) {
    if (buf instanceof double[] array) {
      return Double.doubleToRawLongBits(array[offset]);
    }
    return buf instanceof int[] array ? array[offset] : ((long[]) buf)[offset];
  }

  /** A buffer that got nothing must not be written: another thread may be using it. */
  private static void set(Object buf, int offset, long bits, boolean arrived) {
    if (!arrived) {
      return;
    } else if (buf instanceof double[] array) {
      array[offset] = Double.longBitsToDouble(bits);
    } else if (buf instanceof int[] array) {
      array[offset] = (int) bits;
    } else {
      ((long[]) buf)[offset] = bits;
    }
  }

  private static native long send0(long comm, long bits, long type, int dest, int tag, int mode);

  private static native long receive0(
      long comm, long type, int source, int tag, int[] found, int size);

  private static native long broadcast0(long comm, long bits, long type, int root);

  private static native long allReduce0(long comm, long bits, long type, int op);
}
