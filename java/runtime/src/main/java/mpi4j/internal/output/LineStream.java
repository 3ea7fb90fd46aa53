package mpi4j.internal.output;

import java.io.PrintStream;
import java.nio.charset.Charset;
import java.util.Formatter;
import java.util.Locale;

/**
 * A stream that gives its buffer all the text of a call at once. A program whose calls print whole
 * lines thus leaves nothing in the buffer, and never needs the {@link Flusher}'s thread.
 */
final class LineStream extends PrintStream {
  private final LineBuffer buffer;

  LineStream(LineBuffer buffer, Charset charset) {
    super(buffer, false, charset);
    this.buffer = buffer;
  }

  @Override
  public boolean checkError() {
    return super.checkError() || buffer.hasFailed();
  }

  @Override
  public PrintStream format(String format, Object... arguments) {
    return format(Locale.getDefault(Locale.Category.FORMAT), format, arguments);
  }

  @Override
  public PrintStream format(Locale locale, String format, Object... arguments) {
    StringBuilder text = new StringBuilder();
    try {
      new Formatter(text, locale).format(format, arguments);
    } finally {
      // Any PrintStream prints the text that comes before a bad argument.
      print(text);
    }
    return this;
  }

  @Override
  public void println(String value) {
    print(value + System.lineSeparator());
  }

  @Override
  public void println(Object value) {
    println(String.valueOf(value));
  }

  @Override
  public void println(boolean value) {
    println(String.valueOf(value));
  }

  @Override
  public void println(char value) {
    println(String.valueOf(value));
  }

  @Override
  public void println(char[] value) {
    println(String.valueOf(value));
  }

  @Override
  public void println(int value) {
    println(String.valueOf(value));
  }

  @Override
  public void println(long value) {
    println(String.valueOf(value));
  }

  @Override
  public void println(float value) {
    println(String.valueOf(value));
  }

  @Override
  public void println(double value) {
    println(String.valueOf(value));
  }
}
