package mpi4j;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The encoded form of objects: a header, then rows of primitives or one serialization stream.
 *
 * <p>A message is padded so that its length tells the number of objects, which is all that a probe
 * sees. The low five bits give the number's width, and the bits above them its lower digits. A
 * message of no objects is empty, and so matches a receive of any type, as MPI has it.
 */
final class ObjectMessage {
  /** The longest message, header and padding included. */
  static final int LONGEST = Integer.getInteger("mpi4j.maxObjectBytes", 1280 << 20);

  /** Starts a message. The engine knows it, and so tells objects from primitives. */
  private static final long MESSAGE_MARK = 0x4df36a3469706d89L;

  /** Starts a unit of {@code Pack}, which travels as plain bytes. */
  private static final long PACKED_MARK = 0x50f36a3469706d89L;

  /** The mark, the number of objects, the length without padding, the format, and spare. */
  private static final int HEADER = 24;

  private static final int SERIALIZED = 0;
  private static final int ROWS = 1;
  private static final int WIDTH_BITS = 5;
  private static final byte[] ZEROS = new byte[4096];

  private ObjectMessage() {}

  /** Returns the number of objects in a message of this length, or -1 if it cannot hold any. */
  static int count(long length) {
    int width = (int) length & (1 << WIDTH_BITS) - 1;
    if (length < HEADER) {
      return length == 0 ? 0 : -1;
    }
    int top = width == 0 ? 0 : 1 << width - 1;
    return top == 0 ? 0 : top | (int) (length >> WIDTH_BITS) & top - 1;
  }

  private static long padded(long length, int count) {
    int top = Integer.highestOneBit(count);
    long code =
        (long) (count - top) << WIDTH_BITS | Integer.SIZE - Integer.numberOfLeadingZeros(count);
    return length + Math.floorMod(code - length, (long) top << WIDTH_BITS);
  }

  /** Returns scratch memory that holds the objects up to its limit. The caller releases it. */
  static ByteBuffer encode(long owner, Object[] objects, boolean packs) {
    if (objects.length == 0 && !packs) {
      return Scratch.allocate(0);
    }
    ByteBuffer message = null;
    try {
      long rowBytes = Rows.size(objects);
      Chunks stream = rowBytes >= 0 ? null : new Chunks();
      if (stream != null) {
        Serialization.write(objects, stream);
      }
      // Rows that repeat take less than their size, and a shorter message is padded to no more.
      long most = HEADER + (stream == null ? rowBytes : stream.length);
      most = packs ? most : padded(most, objects.length);
      if (most > LONGEST) {
        throw new TooLong();
      }
      message = Scratch.allocate((int) most).position(HEADER);
      if (stream == null) {
        Rows.write(objects, message);
      } else {
        stream.chunks.forEach(message::put);
      }
      int length = message.position();
      for (long left = packs ? 0 : padded(length, objects.length) - length;
          left > 0;
          left -= ZEROS.length) {
        message.put(ZEROS, 0, (int) Math.min(left, ZEROS.length));
      }
      ByteBuffer whole = message.flip();
      whole.putLong(0, packs ? PACKED_MARK : MESSAGE_MARK).putInt(8, objects.length);
      whole.putInt(12, length).putLong(16, stream == null ? ROWS : SERIALIZED);
      message = null;
      return whole;
    } catch (TooLong e) {
      throw Errors.raise(
          owner,
          ErrorClass.COUNT,
          "the objects take more than the "
              + LONGEST
              + " bytes that a message may have (mpi4j.maxObjectBytes)",
          null);
    } catch (IOException | RuntimeException | StackOverflowError | OutOfMemoryError e) {
      throw failure(owner, "serialize", e);
    } finally {
      if (message != null) {
        Scratch.release(message);
      }
    }
  }

  /** Reads the objects at a buffer's position, and moves it behind them. */
  static Object[] decode(ByteBuffer source, boolean packed, ObjectSlots target) {
    if (!source.hasRemaining() && !packed) {
      return new Object[0];
    }
    ByteBuffer in = source.slice().order(ByteOrder.LITTLE_ENDIAN);
    if (in.remaining() < HEADER || in.getLong() != (packed ? PACKED_MARK : MESSAGE_MARK)) {
      throw target.refusal(
          ErrorClass.TYPE,
          packed
              ? "no objects were packed at this position"
              : "the message holds primitives, but the receive is for objects");
    }
    int count = in.getInt();
    int length = in.getInt();
    long format = in.getLong();
    if (length < HEADER
        || length > in.limit()
        || count < 0
        || count > length - HEADER
        || format != ROWS && format != SERIALIZED) {
      throw target.refusal(ErrorClass.TYPE, "the header of the objects is damaged");
    }
    if (packed && count != target.capacity()) {
      throw target.refusal(
          count < target.capacity() ? ErrorClass.COUNT : ErrorClass.TRUNCATE,
          count
              + " objects were packed here by one call, so one call must unpack "
              + count
              + ", not "
              + target.capacity());
    }
    target.ensureRoomFor(count);
    source.position(source.position() + length);
    in.limit(length);
    try {
      return format == ROWS
          ? Rows.read(in, count)
          : Serialization.read(in, count, target.loaders());
    } catch (IOException
        | ClassNotFoundException
        | RuntimeException
        | StackOverflowError
        | OutOfMemoryError
        | LinkageError e) {
      throw failure(target.owner, "read", e);
    }
  }

  private static RuntimeException failure(long owner, String verb, Throwable cause) {
    String reason =
        cause instanceof StackOverflowError
            ? "they are nested too deeply for this thread's stack (-Xss)"
            : cause.toString();
    return Errors.raise(
        owner, ErrorClass.TYPE, "cannot " + verb + " the objects: " + reason, cause);
  }

  private static final class TooLong extends IOException {
    private static final long serialVersionUID = 1L;
  }

  /**
   * Collects a stream on the heap. Serialization recurses up to the stack's end, where a native
   * call that enters the JVM again can crash it.
   */
  private static final class Chunks extends OutputStream {
    final List<byte[]> chunks = new ArrayList<>();
    long length;

    @Override
    public void write(int value) throws TooLong {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int count) throws TooLong {
      length += count;
      if (length > LONGEST) {
        throw new TooLong();
      }
      chunks.add(Arrays.copyOfRange(bytes, offset, offset + count));
    }
  }
}
