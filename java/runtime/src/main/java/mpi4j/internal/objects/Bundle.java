package mpi4j.internal.objects;

import java.nio.ByteBuffer;
import mpi4j.internal.Call;
import mpi4j.internal.Datatype;
import mpi4j.internal.Message;
import mpi4j.internal.Operation;
import mpi4j.internal.Span;

/**
 * One message of numbers and values. Each value is encoded by itself, at the time when it is put,
 * so that one which cannot be written or read leaves the others whole. It lies in scratch memory
 * until it is closed.
 */
@SuppressWarnings("try") // A span is only closed.
public final class Bundle implements AutoCloseable {
  /** What a profile calls the messages of a pool. */
  private static final String CALL = "MpiExecutor";

  private static final int TAG = 0;

  private final long comm;
  private ByteBuffer memory;

  /** Makes an empty one for a communicator, whose error handler applies. */
  public Bundle(long comm) {
    this(comm, Scratch.SMALL);
  }

  private Bundle(long comm, int bytes) {
    this.comm = comm;
    memory = Scratch.allocate(bytes);
  }

  /** Returns a value as it is now, for {@link #putBytes} and {@link #decode}. */
  public static byte[] encode(long comm, Object value) {
    try (Bundle bundle = new Bundle(comm)) {
      return bundle.putValue(value).flip().getBytes();
    }
  }

  /** Returns a new copy of an encoded value. */
  public static Object decode(long comm, byte[] encoded, ClassLoader loader) {
    return decode(comm, ByteBuffer.wrap(encoded), loader);
  }

  private static Object decode(long comm, ByteBuffer encoded, ClassLoader loader) {
    return ObjectMessage.decode(encoded, false, ObjectSlots.single(comm, loader))[0];
  }

  /** Returns the next one from a rank, or null if there is none and it must not wait. */
  public static Bundle receive(long comm, int source, boolean blocks) {
    try (Span span = Span.of(CALL)) {
      Message message = Message.probe(comm, source, TAG, blocks);
      if (message == null) {
        return null;
      }
      Bundle bundle = new Bundle(comm, (int) message.bytes());
      try {
        message.receive(bundle.memory, bundle.memory.limit(), Datatype.ENCODED).run();
        return bundle;
      } catch (RuntimeException e) {
        bundle.close();
        throw e;
      }
    }
  }

  /** Sends what has been put, and closes it. */
  public void send(int dest) {
    try (this) {
      Call.of(Operation.SEND, comm)
          .send(memory, 0, length(), Datatype.ENCODED)
          .to(dest, TAG)
          .named(CALL)
          .run();
    }
  }

  /** Ends the putting, so that this process can get what has been put. */
  public Bundle flip() {
    memory.flip();
    return this;
  }

  /** Returns the bytes that have been put. */
  public int length() {
    return memory.position();
  }

  /** Takes back what has been put behind a length. */
  public void truncate(int length) {
    memory.position(length);
  }

  public Bundle putInt(int number) {
    room(Integer.BYTES).putInt(number);
    return this;
  }

  /** Replaces the numbers at its start. */
  public Bundle setInts(int... numbers) {
    for (int i = 0; i < numbers.length; i++) {
      memory.putInt(i * Integer.BYTES, numbers[i]);
    }
    return this;
  }

  /** Puts an encoded value. */
  public Bundle putBytes(byte[] encoded) {
    return put(ByteBuffer.wrap(encoded));
  }

  /** Puts a value, or throws and stays as it was. */
  public Bundle putValue(Object value) {
    ByteBuffer encoded = ObjectMessage.encode(comm, Value.of(value), false);
    try {
      return put(encoded);
    } finally {
      Scratch.release(encoded);
    }
  }

  /** Returns whether there is more to get. */
  public boolean hasMore() {
    return memory.hasRemaining();
  }

  public int getInt() {
    return memory.getInt();
  }

  /** Returns the next value as it is encoded. */
  public byte[] getBytes() {
    byte[] encoded = new byte[memory.getInt()];
    memory.get(encoded);
    return encoded;
  }

  /** Returns the next value, or throws and passes over it. The loader knows its classes. */
  public Object getValue(ClassLoader loader) {
    int length = memory.getInt();
    int start = memory.position();
    return decode(comm, memory.position(start + length).slice(start, length), loader);
  }

  @Override
  public void close() {
    if (memory != null) {
      Scratch.release(memory);
      memory = null;
    }
  }

  private Bundle put(ByteBuffer encoded) {
    room(Integer.BYTES + encoded.remaining()).putInt(encoded.remaining()).put(encoded);
    return this;
  }

  private ByteBuffer room(int bytes) {
    if (bytes > memory.remaining()) {
      int least = Math.addExact(length(), bytes);
      ByteBuffer larger = Scratch.allocate(Math.max(least, 2 * length()));
      larger.put(memory.flip());
      Scratch.release(memory);
      memory = larger;
    }
    return memory;
  }
}
