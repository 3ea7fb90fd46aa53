package mpi4j.internal.objects;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InvalidClassException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import java.io.StreamCorruptedException;
import java.nio.ByteBuffer;
import java.util.List;

/** Objects as one stream of Java serialization, so that what they share stays shared. */
final class Serialization {
  /** What a filter is asked about, where no stream asks it. */
  record Candidate(
      Class<?> serialClass, long arrayLength, long depth, long references, long streamBytes)
      implements ObjectInputFilter.FilterInfo {
    void ensurePasses(ObjectInputFilter filter) throws InvalidClassException {
      ObjectInputFilter.Status status = filter.checkInput(this);
      if (status == null || status == ObjectInputFilter.Status.REJECTED) {
        throw new InvalidClassException("filter status: " + status);
      }
    }
  }

  private Serialization() {}

  static void write(Object[] objects, OutputStream target) throws IOException {
    writeAll(objects, new ObjectOutputStream(target));
  }

  static void writeAll(Object[] objects, ObjectOutputStream out) throws IOException {
    for (Object object : objects) {
      out.writeObject(object);
    }
    out.flush();
  }

  /** The stream applies the JVM's serialization filter. */
  static Object[] read(ByteBuffer source, int count, List<ClassLoader> loaders)
      throws IOException, ClassNotFoundException {
    Object[] objects = new Object[count];
    LengthGuard guard = new LengthGuard(source.remaining());
    ObjectInputStream in = new Input(source, loaders);
    if (!isFiltered()) {
      in.setObjectInputFilter(guard);
    }
    try {
      for (int i = 0; i < count; i++) {
        objects[i] = in.readObject();
      }
    } catch (InvalidClassException e) {
      throw guard.refused == 0
          ? e
          : new StreamCorruptedException(
              "an array of " + guard.refused + " elements is longer than the message");
    }
    return objects;
  }

  /** Returns whether the JVM has a serialization filter, or the program's own factory of them. */
  static boolean isFiltered() {
    return ObjectInputFilter.Config.getSerialFilter() != null
        || ObjectInputFilter.Config.getSerialFilterFactory().getClass().getClassLoader() != null;
  }

  /** Returns the filter that a stream would get now, or null. */
  static ObjectInputFilter filter() throws IOException {
    if (!isFiltered()) {
      return null;
    }
    byte[] streamHeader = {(byte) 0xac, (byte) 0xed, 0, 5};
    return new ObjectInputStream(new ByteArrayInputStream(streamHeader)).getObjectInputFilter();
  }

  /** Returns the class from the first loader that has it, or null. */
  static Class<?> find(String name, List<ClassLoader> loaders) {
    for (ClassLoader loader : loaders) {
      try {
        return Class.forName(name, false, loader);
      } catch (ClassNotFoundException absent) {
        // Try the next loader.
      }
    }
    return null;
  }

  /** As {@link #find}, and then asks the loaders of the methods that have led here. */
  static Class<?> resolve(String name, List<ClassLoader> loaders) {
    Class<?> found = find(name, loaders);
    if (found != null) {
      return found;
    }
    StackWalker walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    return find(
        name,
        walker.walk(
            frames ->
                frames
                    .map(frame -> frame.getDeclaringClass().getClassLoader())
                    .distinct()
                    .toList()));
  }

  /** Keeps a damaged length from taking the whole heap before the stream runs out. */
  private static final class LengthGuard implements ObjectInputFilter {
    private static final int ALWAYS_ALLOWED = 1 << 20;

    /** A hash table has no more buckets than this for each byte of its entries. */
    private static final int ELEMENTS_PER_BYTE = 8;

    private long longest;
    private long refused;

    LengthGuard(int streamBytes) {
      longest = Math.max(ALWAYS_ALLOWED, (long) ELEMENTS_PER_BYTE * streamBytes);
    }

    @Override
    public Status checkInput(FilterInfo info) {
      Class<?> type = info.serialClass();
      if (type != null && type.getName().equals("java.util.Collections$CopiesList")) {
        // It reports its size as the length of an array that it never makes.
        longest = Long.MAX_VALUE;
      } else if (info.arrayLength() > longest) {
        refused = info.arrayLength();
        return Status.REJECTED;
      }
      return Status.UNDECIDED;
    }
  }

  private static final class Input extends ObjectInputStream {
    private final List<ClassLoader> loaders;

    Input(ByteBuffer source, List<ClassLoader> loaders) throws IOException {
      super(new Bytes(source));
      this.loaders = loaders;
    }

    /** The default would ask only the loader of this class, which need not see the program's. */
    @Override
    protected Class<?> resolveClass(ObjectStreamClass description)
        throws IOException, ClassNotFoundException {
      Class<?> found = resolve(description.getName(), loaders);
      return found != null ? found : super.resolveClass(description);
    }
  }

  private static final class Bytes extends InputStream {
    private final ByteBuffer source;

    Bytes(ByteBuffer source) {
      this.source = source;
    }

    @Override
    public int read() {
      return source.hasRemaining() ? source.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) {
      int taken = Math.min(length, source.remaining());
      source.get(target, offset, taken);
      return taken == 0 && length > 0 ? -1 : taken;
    }
  }
}
