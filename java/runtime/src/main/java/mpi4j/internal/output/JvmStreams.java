package mpi4j.internal.output;

import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;

/** Facts of the standard streams that the JVM has made. */
final class JvmStreams {
  /** The size of their buffers. A write of this length goes straight on to the file. */
  private static final int BUFFER_BYTES = 128;

  /** Their layers, from the inside. */
  private static final List<String> LAYERS =
      List.of("java.io.FileOutputStream", "java.io.BufferedOutputStream", "java.io.PrintStream");

  private JvmStreams() {}

  /**
   * Returns whether the JVM has made this stream. Java has no call for that. So this asks the
   * stream to write bytes that do not exist, and the trace of the refusal shows what it is made of.
   */
  static boolean isOriginal(PrintStream stream) {
    if (stream == null || stream.getClass() != PrintStream.class) {
      return false;
    }
    try {
      stream.write(new byte[0], 0, BUFFER_BYTES);
      return false;
    } catch (RuntimeException | AssertionError refusal) {
      return layers(refusal).equals(LAYERS);
    }
  }

  private static List<String> layers(Throwable refusal) {
    List<String> layers = new ArrayList<>();
    for (StackTraceElement frame : refusal.getStackTrace()) {
      String owner = frame.getClassName();
      if (owner.equals(JvmStreams.class.getName())) {
        break;
      }
      // Recent JDKs put a subclass of their own around the FileOutputStream.
      if (frame.getMethodName().equals("write") && !owner.equals("java.lang.System$Out")) {
        layers.add(owner);
      }
    }
    return layers;
  }

  /** Returns the charset of the stream that the JVM has made for "stdout" or "stderr". */
  static Charset charset(PrintStream stream, String name) {
    if (Runtime.version().feature() >= 18) {
      // The writer takes the stream's charset. Reflection would add milliseconds to the start-up.
      return Charset.forName(new OutputStreamWriter(stream).getEncoding());
    }
    try {
      return Charset.forName(System.getProperty("sun." + name + ".encoding"));
    } catch (IllegalArgumentException unsetOrUnknown) {
      return Charset.defaultCharset();
    }
  }
}
