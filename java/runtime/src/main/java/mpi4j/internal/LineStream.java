package mpi4j.internal;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.Charset;
import java.util.Formatter;
import java.util.Locale;

/**
 * A stream that passes on all the text of a call at once. A program whose calls print whole lines
 * thus never leaves a line unfinished, and saves a native call for each piece.
 */
final class LineStream extends PrintStream {
  LineStream(OutputStream lines, Charset charset) {
    super(lines, false, charset);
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
