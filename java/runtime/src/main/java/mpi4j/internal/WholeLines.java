package mpi4j.internal;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.nio.charset.Charset;
import java.util.Objects;

/**
 * Sends {@code System.out} or {@code System.err} to the engine, which writes each line in one
 * piece. The JVM's own streams write every part of a {@code printf} at once, and launchers mix the
 * parts of all ranks.
 */
final class WholeLines extends OutputStream {
  static {
    Bridge.bind(WholeLines.class);
  }

  private final boolean isError;
  private final PrintStream original;

  private WholeLines(boolean isError, PrintStream original) {
    this.isError = isError;
    this.original = original;
  }

  /** Replaces the two streams, but for any that the program has set itself. */
  static void install() {
    if (System.out == System.err) {
      return;
    }
    try {
      if (isOriginal(System.out, FileDescriptor.out)) {
        System.setOut(new WholeLines(false, System.out).printer());
      }
      if (isOriginal(System.err, FileDescriptor.err)) {
        System.setErr(new WholeLines(true, System.err).printer());
      }
    } catch (ReflectiveOperationException | IOException e) {
      throw new IllegalStateException("this JDK's streams are not built as mpi4j expects", e);
    }
  }

  /** Writes the unfinished lines now. */
  static void flushBoth() {
    flush0(false);
    flush0(true);
  }

  /** Java has no call for this, so it goes by how each release builds its streams. */
  private static boolean isOriginal(PrintStream stream, FileDescriptor descriptor)
      throws ReflectiveOperationException, IOException {
    Field inner = Jdk.field("java.io.FilterOutputStream", "out");
    if (stream == null
        || stream.getClass() != PrintStream.class
        || !(inner.get(stream) instanceof BufferedOutputStream buffer)
        || !(inner.get(buffer) instanceof FileOutputStream file)
        || file.getFD() != descriptor) {
      return false;
    }
    int release = Runtime.version().feature();
    if (release > 17) {
      return release < 25 || file.getClass().getName().startsWith("java.lang.System$");
    }
    return ((byte[]) Jdk.field("java.io.BufferedOutputStream", "buf").get(buffer)).length == 128;
  }

  private PrintStream printer() throws ReflectiveOperationException {
    Object writer = Jdk.field("java.io.PrintStream", "charOut").get(original);
    return new LineStream(this, Charset.forName(((OutputStreamWriter) writer).getEncoding()));
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int count) throws IOException {
    ensure(write0(isError, bytes, Objects.checkFromIndexSize(offset, count, bytes.length), count));
  }

  @Override
  public void flush() throws IOException {
    ensure(flush0(isError));
  }

  @Override
  public void close() throws IOException {
    flush();
    original.close();
  }

  private static void ensure(boolean wasWritten) throws IOException {
    if (!wasWritten) {
      throw new IOException("cannot write to a standard stream");
    }
  }

  private static native boolean write0(boolean isError, Object bytes, int offset, int count);

  private static native boolean flush0(boolean isError);
}
