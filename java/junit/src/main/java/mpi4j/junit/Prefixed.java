package mpi4j.junit;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** Passes whole lines on, each under the name of its rank. */
final class Prefixed extends OutputStream {
  private final PrintStream target;
  private final String prefix;
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();

  private Prefixed(PrintStream target, String prefix) {
    this.target = target;
    this.prefix = prefix;
  }

  static String prefix(int rank) {
    return "[rank " + rank + "] ";
  }

  /** Closing the stream leaves it usable, since a logger may have kept it. */
  static PrintStream stream(PrintStream target, int rank) {
    Prefixed lines = new Prefixed(target, prefix(rank));
    return new PrintStream(lines, true, StandardCharsets.UTF_8) {
      @Override
      public void close() {
        lines.close();
      }
    };
  }

  @Override
  public synchronized void write(int value) {
    line.write(value);
    if (value == '\n') {
      target.print(prefix + line.toString(StandardCharsets.UTF_8));
      line.reset();
    }
  }

  @Override
  public synchronized void close() {
    if (line.size() > 0) {
      write('\n');
    }
  }
}
