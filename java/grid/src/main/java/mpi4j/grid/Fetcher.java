package mpi4j.grid;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import mpi4j.internal.Span;
import mpi4j.internal.Window;

/** Reads the pages of other nodes one-sidedly, from the first rank of each. */
@SuppressWarnings("try") // A span is only closed.
final class Fetcher implements Team.Remote {
  private final List<Window> pages;
  private final int[] leaders;
  private final Source source;
  private ByteBuffer landing = ByteBuffer.allocateDirect(0);

  Fetcher(List<Window> pages, int[] leaders, Source source) {
    this.pages = pages;
    this.leaders = leaders;
    this.source = source;
  }

  /** Threads take turns, since a process can lock a target only once at a time. */
  @Override
  public synchronized ByteBuffer fetch(int node, int page, int offset, int bytes) {
    try (Span span = Span.of("Grid")) {
      if (landing.capacity() < bytes) {
        landing = ByteBuffer.allocateDirect(bytes);
      }
      Window window = pages.get(page);
      try {
        window.lock(Window.LOCK_SHARED, leaders[node], 0);
        try {
          window.get(landing, bytes, leaders[node], offset);
        } finally {
          window.unlock(leaders[node]);
        }
      } catch (RuntimeException e) {
        throw source.failure("cannot fetch a block from rank " + leaders[node], e);
      }
      return ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder()).put(0, landing, 0, bytes);
    }
  }
}
