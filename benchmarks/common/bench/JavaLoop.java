package bench;

import java.util.ArrayDeque;
import java.util.Deque;

/** What the loops of both APIs have in common. A subclass has the rows of one chapter. */
abstract class JavaLoop implements Loop {
  /** One turn of a loop. The root is the rank that sends in it, where only one does. */
  interface Turn {
    void run(int root);
  }

  final int rank;
  final int peer;
  final int count;
  final Storage storage;
  final Data send;
  final Data recv;

  /** A block for each rank, for the {@code v} forms. */
  final int[] counts;

  final int[] displs;

  /** The sum of what the calls have answered, which must equal C's. */
  long answers;

  private final Deque<Runnable> closers = new ArrayDeque<>();
  private Turn turn;
  private int rewrites;

  JavaLoop(Operands operands, int rank) {
    this.rank = rank;
    peer = 1 - rank;
    count = operands.of().count();
    storage = operands.of().storage();
    send = operands.send();
    recv = operands.recv();
    counts = new int[] {count, count};
    displs = new int[] {0, count};
  }

  /** Sets a loop up and returns its turn, or returns null if the name is of another chapter. */
  abstract Turn turn(String name);

  /** Returns the loop of this name, from the chapter that has it. */
  static Loop open(String name, JavaLoop... chapters) {
    for (JavaLoop chapter : chapters) {
      chapter.turn = chapter.turn(name);
      if (chapter.turn != null) {
        return chapter;
      }
    }
    throw new IllegalArgumentException("this API has no loop named " + name);
  }

  /** Writes to the first so many blocks of a buffer, as a program does between its messages. */
  final Data rewrite(Data data, int blocks) {
    data.rewrite(blocks * count, rank + rewrites++);
    return data;
  }

  /** Has {@link #close} take a step. The last one given runs first. */
  final void onClose(Runnable step) {
    closers.push(step);
  }

  /** Returns the places of the indexed type's blocks, which have two elements each. */
  final int[] unevenDisplacements() {
    int[] displacements = new int[count / 2];
    for (int i = 0; i < displacements.length; i++) {
      displacements[i] = 4 * i + i % 2;
    }
    return displacements;
  }

  /** Returns the receive buffers of a window of messages. The last is the one that is checked. */
  final Data[] windowBuffers() {
    Data[] buffers = new Data[Row.WINDOW];
    for (int i = 0; i < buffers.length; i++) {
      buffers[i] = i == buffers.length - 1 ? recv : new Data(storage, count);
    }
    return buffers;
  }

  /** Returns a square matrix with the doubles of a message. */
  final double[][] sendAsRows() {
    int side = (int) Math.sqrt(count);
    double[][] rows = new double[side][side];
    for (int i = 0; i < side; i++) {
      System.arraycopy(send.buffer, i * side, rows[i], 0, side);
    }
    return rows;
  }

  /** Copies a matrix to the receive buffer, where it is checked. */
  final void storeRows(double[][] rows) {
    for (int i = 0; i < rows.length; i++) {
      System.arraycopy(rows[i], 0, recv.buffer, i * rows.length, rows.length);
    }
  }

  @Override
  public final void run(int turns) {
    for (int i = 0; i < turns; i++) {
      turn.run(i & 1);
    }
  }

  @Override
  public final long close() {
    closers.forEach(Runnable::run);
    return answers;
  }
}
