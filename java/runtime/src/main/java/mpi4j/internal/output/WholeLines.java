package mpi4j.internal.output;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Makes {@code System.out} and {@code System.err} write each line in one piece. The JVM's own
 * streams write every part of a {@code printf} at once, and launchers mix the parts of all ranks.
 */
public final class WholeLines {
  private static final Flusher FLUSHER = new Flusher();

  private WholeLines() {}

  /** Replaces the two streams, but for any that the program has set itself. */
  public static void install() {
    if (System.out == System.err) {
      // The program has set one to the other.
      return;
    }
    boolean shareFile = shareFile();
    if (JvmStreams.isOriginal(System.out)) {
      LineBuffer buffer = FLUSHER.newBuffer(System.out, shareFile);
      System.setOut(new LineStream(buffer, JvmStreams.charset(System.out, "stdout")));
    }
    if (JvmStreams.isOriginal(System.err)) {
      LineBuffer buffer = FLUSHER.newBuffer(System.err, shareFile);
      System.setErr(new LineStream(buffer, JvmStreams.charset(System.err, "stderr")));
    }
  }

  /** Writes the unfinished lines now. */
  public static void flush() {
    FLUSHER.drainAll();
  }

  private static boolean shareFile() {
    try {
      return Files.isSameFile(Path.of("/proc/self/fd/1"), Path.of("/proc/self/fd/2"));
    } catch (IOException closed) {
      return false;
    }
  }
}
