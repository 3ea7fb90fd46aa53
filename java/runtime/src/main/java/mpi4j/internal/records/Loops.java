package mpi4j.internal.records;

import java.io.IOException;
import java.io.InputStream;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Applies a codec's handles to many records. The JVM inlines a handle only from a static final
 * field, so each codec has a copy of {@link Template} as a class of its own.
 */
abstract class Loops {
  abstract void write(Object[] records, int first, int count, ByteBuffer out, int at)
      throws Throwable;

  abstract void read(Object[] records, int first, int count, ByteBuffer in, int at)
      throws Throwable;

  static Loops of(MethodHandle writer, MethodHandle reader, int size)
      throws IOException, ReflectiveOperationException {
    String file = "/" + Template.class.getName().replace('.', '/') + ".class";
    try (InputStream code = Template.class.getResourceAsStream(file)) {
      List<Object> data = List.of(writer, reader, size);
      return (Loops)
          MethodHandles.lookup()
              .defineHiddenClassWithClassData(code.readAllBytes(), data, true)
              .lookupClass()
              .getDeclaredConstructor()
              .newInstance();
    }
  }

  /** Only its copies are initialized. */
  static final class Template extends Loops {
    private static final MethodHandle WRITER = data(MethodHandle.class, 0);
    private static final MethodHandle READER = data(MethodHandle.class, 1);
    private static final int SIZE = data(Integer.class, 2);

    @Override
    void write(Object[] records, int first, int count, ByteBuffer out, int at) throws Throwable {
      for (int i = 0; i < count; i++) {
        WRITER.invokeExact(out, at + i * SIZE, records[first + i]);
      }
    }

    @Override
    void read(Object[] records, int first, int count, ByteBuffer in, int at) throws Throwable {
      for (int i = 0; i < count; i++) {
        records[first + i] = (Object) READER.invokeExact(in, at + i * SIZE);
      }
    }

    private static <T> T data(Class<T> type, int index) {
      try {
        return MethodHandles.classDataAt(
            MethodHandles.lookup(), ConstantDescs.DEFAULT_NAME, type, index);
      } catch (IllegalAccessException e) {
        throw new AssertionError(e);
      }
    }
  }
}
