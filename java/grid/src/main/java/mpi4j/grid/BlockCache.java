package mpi4j.grid;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;

/**
 * Keeps a bounded number of blocks, and evicts by second chance. A hit takes no lock. A block's
 * memory is never reused, so a thread can go on reading one that has been evicted.
 */
final class BlockCache {
  private static final class Entry {
    final int block;
    final ByteBuffer cells;

    /** Threads race to set this, and a lost write only costs the block its second chance. */
    boolean wasUsed;

    Entry(int block, ByteBuffer cells) {
      this.block = block;
      this.cells = cells;
    }
  }

  private final int capacity;
  private final IntFunction<ByteBuffer> origin;
  private final ConcurrentHashMap<Integer, Entry> entries = new ConcurrentHashMap<>();
  private final Queue<Entry> oldestFirst = new ArrayDeque<>();
  private final LongAdder loads = new LongAdder();

  BlockCache(int capacity, IntFunction<ByteBuffer> origin) {
    this.capacity = capacity;
    this.origin = origin;
  }

  ByteBuffer get(int block) {
    Entry entry = entries.get(block);
    if (entry == null) {
      return load(block);
    } else if (!entry.wasUsed) {
      entry.wasUsed = true;
    }
    return entry.cells;
  }

  /** Threads that miss the same block load it once, and others load theirs meanwhile. */
  private ByteBuffer load(int block) {
    boolean[] isNew = {false};
    Entry entry =
        entries.computeIfAbsent(
            block,
            absent -> {
              isNew[0] = true;
              return new Entry(block, origin.apply(block));
            });
    if (isNew[0]) {
      loads.increment();
      admit(entry);
    }
    return entry.cells;
  }

  private synchronized void admit(Entry entry) {
    for (int chances = capacity; oldestFirst.size() == capacity; chances--) {
      Entry oldest = oldestFirst.remove();
      if (oldest.wasUsed && chances > 0) {
        oldest.wasUsed = false;
        oldestFirst.add(oldest);
      } else {
        entries.remove(oldest.block);
      }
    }
    oldestFirst.add(entry);
  }

  long loads() {
    return loads.sum();
  }
}
