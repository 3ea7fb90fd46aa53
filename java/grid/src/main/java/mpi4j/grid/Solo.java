package mpi4j.grid;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import mpi4j.grid.GridException.Reason;

/** The team of a private grid: this process, with its heap and no MPI. */
final class Solo implements Team {
  @Override
  public int nodes() {
    return 1;
  }

  @Override
  public int node() {
    return 0;
  }

  @Override
  public Room room() {
    return new Room(Runtime.getRuntime().maxMemory(), "the heap (-Xmx)");
  }

  @Override
  public <T> T agree(Supplier<T> step) {
    return step.get();
  }

  @Override
  public boolean isSameEverywhere(int number) {
    return true;
  }

  @Override
  public ByteBuffer[] allocate(int[] sizes, Source source) {
    ByteBuffer[] pages = new ByteBuffer[sizes.length];
    try {
      for (int page = 0; page < pages.length; page++) {
        pages[page] = ByteBuffer.allocate(sizes[page]).order(ByteOrder.nativeOrder());
      }
    } catch (OutOfMemoryError e) {
      pages = null;
      throw source.failure(Reason.MEMORY, "what is left of the heap (-Xmx) cannot hold it");
    }
    return pages;
  }

  @Override
  public void load(long pieces, LongConsumer loader) {
    LongStream.range(0, pieces).forEach(loader);
  }

  @Override
  public Remote expose(ByteBuffer[] pages, Source source) {
    return (node, page, offset, bytes) ->
        pages[page].slice(offset, bytes).order(ByteOrder.nativeOrder());
  }

  @Override
  public void endOpening() {}

  @Override
  public void close() {}
}
