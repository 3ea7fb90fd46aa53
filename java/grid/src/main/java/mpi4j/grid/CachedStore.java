package mpi4j.grid;

import java.nio.ByteBuffer;
import java.util.function.IntFunction;

/** Takes blocks from a cache, which it fills from the file or from other nodes. */
class CachedStore extends Store {
  private final Blocks blocks;
  private final BlockCache cache;

  CachedStore(Blocks blocks, int capacity, IntFunction<ByteBuffer> origin) {
    this.blocks = blocks;
    cache = new BlockCache(capacity, origin);
  }

  @Override
  final long address(int x, int y, int z, int t) {
    return blocks.address(x, y, z, t);
  }

  @Override
  ByteBuffer page(long address) {
    return cache.get(Blocks.block(address));
  }

  @Override
  int cell(long address) {
    return Blocks.cell(address);
  }

  @Override
  final boolean isCached() {
    return true;
  }

  @Override
  final long misses() {
    return cache.loads();
  }
}
