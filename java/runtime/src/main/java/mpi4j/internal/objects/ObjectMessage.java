package mpi4j.internal.objects;

import java.io.IOException;
import java.io.StreamCorruptedException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import mpi4j.internal.Constants;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.Errors;
import mpi4j.internal.Settings;

/**
 * The encoded form of objects: a header, then rows of primitives, plain records or one
 * serialization stream.
 *
 * <p>A message is padded so that its length tells the number of objects, which is all that a probe
 * sees. The low five bits give the number's width, and the bits above them its lower digits. The
 * common widths give odd lengths, which few messages of primitives have. A message of no objects is
 * empty, and so matches a receive of any type, as MPI has it.
 */
final class ObjectMessage {
  /** The longest message, header and padding included. */
  static final int LONGEST = Settings.maxObjectBytes();

  /** Starts a message. The engine knows it, and so tells objects from primitives. */
  private static final long MESSAGE_MARK = Constants.get("objects.MARK");

  /** Starts a unit of {@code Pack}, which travels as plain bytes. */
  private static final long PACKED_MARK = 0x50f36a3469706d89L;

  /** The mark, the number of objects, the length without padding, the format, and spare. */
  private static final int HEADER = 24;

  private static final int SERIALIZED = 0;
  private static final int ROWS = 1;

  /** A serialization stream that {@link PlainWriter} has written. */
  private static final int PLAIN = 1 << 8;

  /** One {@link Value} that is {@link RawRecords}, and one that is a list of rows. */
  private static final int RECORDS = 1 << 16;

  private static final int ROW_LIST = 1 << 24;

  private static final int WIDTH_BITS = 5;

  /** A format that no damaged header has by chance, since its receiver would wait for a body. */
  private static final long ANNOUNCEMENT = 0x65636e756f6e6e61L;

  /**
   * Stands for a long message, whose body travels on the hidden communicator.
   *
   * @param count its objects
   * @param length the bytes of its body
   * @param sender its sender's rank in the world
   * @param tag the tag of its body
   */
  record Announcement(int count, int length, int sender, int tag) {
    private static final int LENGTH = HEADER + 2 * Integer.BYTES;

    /** Returns the announcement that a message is, or null. */
    static Announcement of(ByteBuffer message) {
      ByteBuffer in = message.duplicate().order(ByteOrder.LITTLE_ENDIAN);
      return in.limit() >= LENGTH && in.getLong(0) == MESSAGE_MARK && in.getLong(16) == ANNOUNCEMENT
          ? new Announcement(in.getInt(8), in.getInt(12), in.getInt(HEADER), in.getInt(HEADER + 4))
          : null;
    }

    /** Returns a length that no announcement of so many objects exceeds. */
    static long longest(long count) {
      return LENGTH + count * Long.BYTES + (count << WIDTH_BITS);
    }

    /** Returns it as a message, in scratch memory that the caller releases. */
    ByteBuffer encode() {
      ByteBuffer out = Scratch.allocate((int) padded(LENGTH, count));
      out.putLong(MESSAGE_MARK).putInt(count).putInt(length).putLong(ANNOUNCEMENT);
      out.putInt(sender).putInt(tag);
      while (out.hasRemaining()) {
        out.put(Output.ZEROS, 0, Math.min(out.remaining(), Output.ZEROS.length));
      }
      return out.flip();
    }
  }

  private ObjectMessage() {}

  /** Returns the number of objects in a message of this length, or -1 if it cannot hold any. */
  static int count(long length) {
    int width = -reversed((int) length) & (1 << WIDTH_BITS) - 1;
    if (length < HEADER) {
      return length == 0 ? 0 : -1;
    }
    int top = width == 0 ? 0 : 1 << width - 1;
    int count = top | (int) (length >> WIDTH_BITS) & top - 1;
    return top == 0 || count > length - HEADER ? -1 : count;
  }

  /** Returns the length of an encoded message without its padding. */
  static int unpadded(ByteBuffer message) {
    return message.getInt(12);
  }

  /** Returns the low five bits in the opposite order. */
  private static int reversed(int bits) {
    return Integer.reverse(bits) >>> Integer.SIZE - WIDTH_BITS;
  }

  private static long padded(long length, int count) {
    int top = Integer.highestOneBit(count);
    int width = Integer.SIZE - Integer.numberOfLeadingZeros(count);
    long code = (long) (count - top) << WIDTH_BITS | reversed(-width);
    // A probe takes the fewest items that a length can be, which must not be fewer than the
    // objects.
    long least = Math.max(length, HEADER + count * Math.min(Long.BYTES, Long.lowestOneBit(code)));
    return least + Math.floorMod(code - least, (long) top << WIDTH_BITS);
  }

  /** Returns scratch memory that holds the objects up to its limit. The caller releases it. */
  static ByteBuffer encode(long owner, Object[] objects, boolean packs) {
    if (objects.length == 0 && !packs) {
      return Scratch.allocate(0);
    }
    Output out = new Output();
    try {
      out.writeZeros(HEADER);
      int format = write(objects, out, packs);
      int length = out.length();
      out.writeZeros(packs ? 0 : padded(length, objects.length) - length);
      ByteBuffer message = out.detach();
      message.putLong(0, packs ? PACKED_MARK : MESSAGE_MARK).putInt(8, objects.length);
      return message.putInt(12, length).putLong(16, format);
    } catch (Output.TooLong e) {
      throw Errors.raise(
          owner,
          ErrorClass.COUNT,
          "the objects take more than the "
              + LONGEST
              + " bytes that a message may have (mpi4j.maxObjectBytes)",
          null);
    } catch (IOException | RuntimeException | StackOverflowError e) {
      throw failure(owner, "serialize", e);
    } finally {
      out.discard();
    }
  }

  /** Writes the objects behind the header, and returns their format. */
  private static int write(Object[] objects, Output out, boolean packs) throws IOException {
    if (objects.length == 1 && objects[0] instanceof Value typed) {
      return writeValue(typed.value(), out);
    } else if (writeRows(objects, out, packs ? 0 : objects.length)) {
      return ROWS;
    } else if (PlainWriter.write(objects, out)) {
      return PLAIN;
    }
    out.truncate(HEADER);
    Serialization.write(objects, out);
    return SERIALIZED;
  }

  private static int writeValue(Object value, Output out) throws IOException {
    Object[] alone = {value};
    RawRecords records = RawRecords.of(value);
    if (records != null && records.write(out, 1 << WIDTH_BITS)) {
      return RECORDS;
    }
    out.truncate(HEADER);
    if (writeRows(alone, out, 1)) {
      return ROWS;
    } else if (Value.isOrdinaryList(value)) {
      Object[] rows = ((List<?>) value).toArray();
      out.putLong(Long.reverseBytes(rows.length));
      if (writeRows(rows, out, 1)) {
        return ROW_LIST;
      }
    }
    out.truncate(HEADER);
    if (PlainWriter.write(alone, out)) {
      return PLAIN;
    }
    out.truncate(HEADER);
    Serialization.writeAll(alone, new ValueStream(out));
    return SERIALIZED;
  }

  /** Returns false unless all are rows. It leaves room for the padding of a count, if not zero. */
  private static boolean writeRows(Object[] objects, Output out, int count) throws IOException {
    long bytes = Rows.size(objects);
    if (bytes < 0) {
      return false;
    }
    int start = out.length();
    out.ensure(count == 0 ? bytes : padded(start + bytes, count) - start);
    ByteBuffer rows = out.take(bytes).order(ByteOrder.LITTLE_ENDIAN);
    Rows.write(objects, rows);
    out.truncate(start + rows.position());
    return true;
  }

  private static List<Object> readRowList(ByteBuffer in) throws IOException {
    long rows = in.getLong();
    if (rows < 0 || rows > in.remaining()) {
      throw new StreamCorruptedException("a list of " + rows + " rows is longer than the message");
    }
    return new ArrayList<>(Arrays.asList(Rows.read(in, (int) rows)));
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
        || !isKnown(format, count)) {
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
      if (format == ROWS) {
        return Rows.read(in, count);
      } else if (format == RECORDS) {
        return new Object[] {RawRecords.read(in, target.loaders())};
      } else if (format == ROW_LIST) {
        return new Object[] {readRowList(in)};
      }
      boolean isPlain = format == PLAIN && !Serialization.isFiltered();
      Object[] objects = isPlain ? PlainReader.read(in, count, target.loaders()) : null;
      return objects != null ? objects : Serialization.read(in, count, target.loaders());
    } catch (IOException
        | ClassNotFoundException
        | RuntimeException
        | StackOverflowError
        | OutOfMemoryError
        | LinkageError e) {
      throw failure(target.owner, "read", e);
    }
  }

  private static boolean isKnown(long format, int count) {
    return format == ROWS
        || format == SERIALIZED
        || format == PLAIN
        || count == 1 && (format == RECORDS || format == ROW_LIST);
  }

  private static RuntimeException failure(long owner, String verb, Throwable cause) {
    String reason =
        cause instanceof StackOverflowError
            ? "they are nested too deeply for this thread's stack (-Xss)"
            : cause.toString();
    return Errors.raise(
        owner, ErrorClass.TYPE, "cannot " + verb + " the objects: " + reason, cause);
  }
}
