package mpi4j.internal.records;

import java.nio.ByteBuffer;
import mpi4j.internal.records.RecordCodec.Unfit;

/**
 * What a {@link RecordCodec} is put together from. A handle of a buffer's own method would make a
 * virtual call, where the JVM learns the buffer's class in these and inlines it.
 */
final class Steps {
  private Steps() {}

  static int plus(int at, int offset) {
    return at + offset;
  }

  static Object required(Object value, String name) {
    if (value == null) {
      throw new Unfit(name + " is null");
    }
    return value;
  }

  static Object constant(int ordinal, Object[] constants, String name) {
    if (ordinal < 0 || ordinal >= constants.length) {
      throw new Unfit(
          name + " is " + ordinal + ", but its enum has " + constants.length + " constants");
    }
    return constants[ordinal];
  }

  static void putOrdinal(ByteBuffer out, int at, Object constant) {
    out.putInt(at, ((Enum<?>) constant).ordinal());
  }

  static void putZeros(ByteBuffer out, int at, int count) {
    for (int i = 0; i < count; i++) {
      out.put(at + i, (byte) 0);
    }
  }

  static void putBoolean(ByteBuffer out, int at, boolean value) {
    out.put(at, (byte) (value ? 1 : 0));
  }

  static boolean getBoolean(ByteBuffer in, int at) {
    return in.get(at) != 0;
  }

  static void putByte(ByteBuffer out, int at, byte value) {
    out.put(at, value);
  }

  static byte getByte(ByteBuffer in, int at) {
    return in.get(at);
  }

  static void putShort(ByteBuffer out, int at, short value) {
    out.putShort(at, value);
  }

  static short getShort(ByteBuffer in, int at) {
    return in.getShort(at);
  }

  static void putInt(ByteBuffer out, int at, int value) {
    out.putInt(at, value);
  }

  static int getInt(ByteBuffer in, int at) {
    return in.getInt(at);
  }

  static void putLong(ByteBuffer out, int at, long value) {
    out.putLong(at, value);
  }

  static long getLong(ByteBuffer in, int at) {
    return in.getLong(at);
  }

  static void putFloat(ByteBuffer out, int at, float value) {
    out.putFloat(at, value);
  }

  static float getFloat(ByteBuffer in, int at) {
    return in.getFloat(at);
  }

  static void putDouble(ByteBuffer out, int at, double value) {
    out.putDouble(at, value);
  }

  static double getDouble(ByteBuffer in, int at) {
    return in.getDouble(at);
  }
}
