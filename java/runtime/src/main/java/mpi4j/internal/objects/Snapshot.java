package mpi4j.internal.objects;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.Errors;

/** An object as it was at one time, from which any number of copies can be made. */
public final class Snapshot {
  private final byte[] serialized;
  private final ClassLoader loader;

  /** Serializes a value, which may be null. Errors follow the handler of {@code owner}. */
  public Snapshot(long owner, Object value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      Serialization.write(new Object[] {value}, bytes);
    } catch (IOException e) {
      throw Errors.raise(owner, ErrorClass.ARG, "the value cannot be serialized: " + e, e);
    }
    serialized = bytes.toByteArray();
    loader = value == null ? null : value.getClass().getClassLoader();
  }

  /** Returns a new copy of the value. */
  public Object restore(long owner) {
    ClassLoader context = Thread.currentThread().getContextClassLoader();
    try {
      return Serialization.read(ByteBuffer.wrap(serialized), 1, Arrays.asList(loader, context))[0];
    } catch (IOException | ClassNotFoundException e) {
      throw Errors.raise(owner, ErrorClass.OTHER, "the value cannot be deserialized: " + e, e);
    }
  }
}
