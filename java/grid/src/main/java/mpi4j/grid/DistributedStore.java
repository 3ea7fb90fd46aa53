package mpi4j.grid;

import java.nio.ByteBuffer;
import java.util.function.IntFunction;

/** Reads this node's blocks in the memory that its ranks share, and caches those of other nodes. */
final class DistributedStore extends CachedStore {
  private final Deal deal;
  private final int node;
  private final ByteBuffer[] pages;

  private DistributedStore(
      Deal deal, int node, ByteBuffer[] pages, int capacity, IntFunction<ByteBuffer> others) {
    super(deal.blocks, capacity, others);
    this.deal = deal;
    this.node = node;
    this.pages = pages;
  }

  /** Allocates and loads this node's blocks, with the team's other ranks. */
  static DistributedStore open(Variable variable, Deal deal, int capacity, Team team) {
    int node = team.node();
    int stride = deal.stride;
    ByteBuffer[] pages = team.allocate(deal.pageBytes(node), variable.source);
    team.load(
        deal.share(node),
        index -> {
          int block = deal.block(node, index);
          ByteBuffer cells = variable.read(deal.blocks.box(block));
          pages[deal.page(block)].put(deal.firstCell(block) * stride, cells, 0, cells.limit());
        });
    Team.Remote others = team.expose(pages, variable.source);
    return new DistributedStore(
        deal,
        node,
        pages,
        capacity,
        block ->
            others.fetch(
                deal.node(block),
                deal.page(block),
                deal.firstCell(block) * stride,
                deal.cells(block) * stride));
  }

  @Override
  ByteBuffer page(long address) {
    int block = Blocks.block(address);
    return deal.node(block) == node ? pages[deal.page(block)] : super.page(address);
  }

  @Override
  int cell(long address) {
    int block = Blocks.block(address);
    return Blocks.cell(address) + (deal.node(block) == node ? deal.firstCell(block) : 0);
  }
}
