package mpi4j.internal.output;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Objects;

/** Passes finished lines on at once, and holds an unfinished one. The flusher is its lock. */
final class LineBuffer extends OutputStream {
  /** What a pipe holds. No launcher forwards more in one piece. */
  private static final int CAPACITY = 64 << 10;

  /** Shorter than the 100 ms for which a rank that aborts the job lets the others print. */
  private static final int MOST_IDLE_TICKS = 70 / Flusher.TICK_MILLIS;

  /** For a line that keeps growing, such as one of progress dots. */
  private static final int MOST_HELD_TICKS = 500 / Flusher.TICK_MILLIS;

  private final Flusher flusher;
  private final PrintStream target;

  /** Whether output and error go to one file, which shows the order between them. */
  private final boolean sharesFile;

  private final byte[] held = new byte[CAPACITY];
  private int length;
  private int idleTicks;
  private int heldTicks;

  LineBuffer(Flusher flusher, PrintStream target, boolean sharesFile) {
    this.flusher = flusher;
    this.target = target;
    this.sharesFile = sharesFile;
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int count) {
    int end = Objects.checkFromIndexSize(offset, count, bytes.length) + count;
    int unfinished = end;
    while (unfinished > offset && bytes[unfinished - 1] != '\n') {
      unfinished--;
    }
    synchronized (flusher) {
      if (unfinished > offset) {
        append(bytes, offset, unfinished - offset);
        drain();
      }
      if (unfinished < end) {
        boolean mayHold = length > 0 || flusher.watch();
        append(bytes, unfinished, end - unfinished);
        if (!mayHold) {
          drain();
        }
      }
    }
  }

  private void append(byte[] bytes, int offset, int count) {
    if (sharesFile && length == 0) {
      flusher.drainAll();
    }
    if (count > CAPACITY - length) {
      drain();
      target.write(bytes, offset, count);
    } else {
      System.arraycopy(bytes, offset, held, length, count);
      length += count;
      idleTicks = 0;
    }
  }

  /** Writes what is held. Call with the lock. */
  void drain() {
    if (length > 0) {
      target.write(held, 0, length);
      length = 0;
      heldTicks = 0;
    }
  }

  /**
   * Writes a line that has waited too long, and returns whether one is held. Call with the lock.
   */
  boolean tick() {
    if (length > 0 && (++idleTicks > MOST_IDLE_TICKS || ++heldTicks > MOST_HELD_TICKS)) {
      drain();
    }
    return length > 0;
  }

  boolean hasFailed() {
    return target.checkError();
  }

  @Override
  public void flush() {
    synchronized (flusher) {
      drain();
      target.flush();
    }
  }

  @Override
  public void close() {
    flush();
    target.close();
  }
}
