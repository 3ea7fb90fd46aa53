package mpi4j.internal.objects;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** Scratch memory that grows up to the longest message. Numbers are written high byte first. */
final class Output extends OutputStream {
  /** The objects take more than a message may have. */
  static final class TooLong extends IOException {
    private static final long serialVersionUID = 1L;
  }

  static final byte[] ZEROS = new byte[4096];

  /** Up to this length, a loop copies a string faster than the calls for a bulk copy do. */
  private static final int SHORT_TEXT = 16;

  private ByteBuffer memory;
  private int room;
  private int length;

  int length() {
    return length;
  }

  /** Goes on at a length, which must be within what has been written or taken. */
  void truncate(int shorter) {
    length = shorter;
  }

  void ensure(long more) throws TooLong {
    if (more > room - length) {
      if (length + more > ObjectMessage.LONGEST) {
        throw new TooLong();
      }
      grow(length + more);
    }
  }

  /** As {@link #ensure}, for a guess, which may exceed the longest message. */
  void expect(int more) {
    if (more > room - length && room < ObjectMessage.LONGEST) {
      grow((long) length + more);
    }
  }

  private void grow(long least) {
    long wanted = Math.max(least, Math.max(2L * length, Scratch.SMALL));
    ByteBuffer larger = Scratch.allocate((int) Math.min(ObjectMessage.LONGEST, wanted));
    if (memory != null) {
      larger.put(0, memory, 0, length);
      Scratch.release(memory);
    }
    memory = larger.order(ByteOrder.BIG_ENDIAN);
    room = memory.limit();
  }

  /** Returns the next bytes for the caller to fill, before it writes anything else. */
  ByteBuffer take(long bytes) throws TooLong {
    int at = advance(bytes);
    return memory.slice(at, (int) bytes);
  }

  @Override
  public void write(int value) throws TooLong {
    int at = advance(1);
    memory.put(at, (byte) value);
  }

  @Override
  public void write(byte[] bytes, int offset, int count) throws TooLong {
    int at = advance(count);
    memory.put(at, bytes, offset, count);
  }

  void putShort(int value) throws TooLong {
    int at = advance(Short.BYTES);
    memory.putShort(at, (short) value);
  }

  void putInt(int value) throws TooLong {
    int at = advance(Integer.BYTES);
    memory.putInt(at, value);
  }

  /** Writes two bytes and an int in one step, as most objects start. */
  void put(byte first, byte second, int value) throws TooLong {
    int at = advance(Short.BYTES + Integer.BYTES);
    memory.putShort(at, (short) (first << Byte.SIZE | second)).putInt(at + Short.BYTES, value);
  }

  void putLong(long value) throws TooLong {
    int at = advance(Long.BYTES);
    memory.putLong(at, value);
  }

  void putAscii(String text) throws TooLong {
    int at = advance(text.length());
    if (text.length() > SHORT_TEXT) {
      memory.put(at, text.getBytes(StandardCharsets.ISO_8859_1));
      return;
    }
    for (int i = 0; i < text.length(); i++) {
      memory.put(at + i, (byte) text.charAt(i));
    }
  }

  void writeZeros(long count) throws TooLong {
    ensure(count);
    for (long left = count; left > 0; left -= ZEROS.length) {
      write(ZEROS, 0, (int) Math.min(left, ZEROS.length));
    }
  }

  /** Returns the memory with what has been written up to its limit. The caller releases it. */
  ByteBuffer detach() {
    ByteBuffer whole = memory.limit(length).order(ByteOrder.LITTLE_ENDIAN);
    memory = null;
    return whole;
  }

  /** Releases the memory, unless it has been detached. */
  void discard() {
    if (memory != null) {
      Scratch.release(memory);
    }
  }

  private int advance(long bytes) throws TooLong {
    ensure(bytes);
    int at = length;
    length += (int) bytes;
    return at;
  }
}
