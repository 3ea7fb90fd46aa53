package bench;

import java.nio.ByteBuffer;
import mpi.MPI;
import mpi.Win;

/** The loops of one-sided calls. Each rank reaches into the other's window. */
final class Windows extends ApiLoop {
  Windows(Operands operands) {
    super(operands);
  }

  @Override
  Turn turn(String name) {
    return switch (name) {
      case "put" -> puts(allocate(recv), 1);
      case "put-create" -> puts(create(), 1);
      case "puts" -> puts(allocate(recv), Row.BATCH);
      case "get" -> {
        Win win = allocate(send);
        yield root -> {
          win.get(in(), count, type, peer, 0, count, type);
          win.flush(peer);
        };
      }
      case "accumulate" -> {
        Win win = allocate(recv);
        yield root -> {
          win.accumulate(out(), count, type, peer, 0, count, type, MPI.SUM);
          win.flush(peer);
        };
      }
      default -> null;
    };
  }

  private Turn puts(Win win, int number) {
    return root -> {
      Object origin = out();
      for (int i = 0; i < number; i++) {
        win.put(origin, count, type, peer, i * count, count, type);
      }
      win.flush(peer);
    };
  }

  /** Returns a window in new memory, which stands in for a buffer until the loop is closed. */
  private Win allocate(Data data) {
    int bytes = data.direct.capacity();
    Win win = Win.allocate(bytes, storage.element.bytes, MPI.INFO_NULL, world);
    onClose(win::free);
    ByteBuffer memory = win.getBuffer();
    memory.put(0, data.direct, 0, bytes);
    onClose(() -> data.direct.put(0, memory, 0, bytes));
    return locked(win);
  }

  private Win create() {
    // A segment's size and unit are in bytes, and a buffer's in its elements.
    int unit = storage == Storage.SEGMENT ? storage.element.bytes : 1;
    long size = recv.direct.capacity() / storage.element.bytes * unit;
    Win win = new Win(recv.buffer, size, unit, MPI.INFO_NULL, world);
    onClose(win::free);
    return locked(win);
  }

  private Win locked(Win win) {
    world.barrier();
    win.lockAll(0);
    onClose(world::barrier);
    onClose(win::unlockAll);
    return win;
  }
}
