package bench;

import java.nio.ByteBuffer;

/** A loop of {@code c/loops.c}, inside this process. The library must have been loaded. */
final class CLoop implements Loop {
  private final long handle;

  CLoop(Operands operands) {
    Case of = operands.of();
    handle =
        open(
            of.row().loop,
            of.storage().element.name(),
            of.count(),
            operands.send().direct,
            operands.recv().direct,
            System.getProperty("java.io.tmpdir"));
  }

  @Override
  public void run(int turns) {
    run(handle, turns);
  }

  private static native void run(long handle, int turns);

  @Override
  public long close() {
    return close(handle);
  }

  private static native long close(long handle);

  private static native long open(
      String name, String element, int count, ByteBuffer send, ByteBuffer recv, String folder);
}
