package mpi4j.junit;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import mpi4j.junit.Event.Kind;

/**
 * Messages as bytes. Orders and the steps of a test that passes have short forms, because Java's
 * serialization would be a large part of what such a test costs.
 */
final class Wire {
  // Java's serialization starts with neither.
  private static final byte ORDER = 0;
  private static final byte BARE_STEP = 1;

  private Wire() {}

  static byte[] encode(Object message) {
    if (message instanceof Order order) {
      return new byte[] {ORDER, (byte) order.ordinal()};
    }
    if (message instanceof Event event && event.isBareStep()) {
      byte[] id = event.id().getBytes(StandardCharsets.UTF_8);
      byte kind = (byte) event.kind().ordinal();
      return ByteBuffer.allocate(2 + id.length).put(BARE_STEP).put(kind).put(id).array();
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(message);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static Object decode(byte[] bytes) {
    if (bytes[0] == ORDER) {
      return Order.values()[bytes[1]];
    }
    if (bytes[0] == BARE_STEP) {
      String id = new String(bytes, 2, bytes.length - 2, StandardCharsets.UTF_8);
      return new Event(Kind.values()[bytes[1]], id, null, List.of());
    }
    try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
      return in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("the ranks do not run the same mpi4j and JUnit", e);
    }
  }
}
