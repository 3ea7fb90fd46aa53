package mpi4j.grid;

/** Where blocks lie when they are dealt over nodes: each node packs its share into pages. */
final class Deal {
  final Blocks blocks;
  final int stride;
  private final int nodes;
  private final int blocksPerPage;

  /** For each block, the number of cells before it in its page. */
  private final int[] firstCell;

  /** For each node, the cells in each of its pages. All nodes have as many, though some empty. */
  private final int[][] pageCells;

  Deal(Blocks blocks, int stride, int nodes, int pageBytes) {
    this.blocks = blocks;
    this.stride = stride;
    this.nodes = nodes;
    blocksPerPage = (int) Math.max(1, pageBytes / (blocks.mostCells() * stride));
    firstCell = new int[(int) blocks.count()];
    pageCells = new int[nodes][page(firstCell.length - 1) + 1];
    for (int block = 0; block < firstCell.length; block++) {
      firstCell[block] = pageCells[node(block)][page(block)];
      pageCells[node(block)][page(block)] += cells(block);
    }
  }

  int node(int block) {
    return block % nodes;
  }

  int page(int block) {
    return block / nodes / blocksPerPage;
  }

  int firstCell(int block) {
    return firstCell[block];
  }

  int cells(int block) {
    return (int) Box.cells(blocks.box(block).count());
  }

  /** Returns the number of blocks that a node holds. */
  int share(int node) {
    return (int) ((firstCell.length + nodes - 1L - node) / nodes);
  }

  /** Returns one of the blocks of a node's share. */
  int block(int node, long index) {
    return (int) index * nodes + node;
  }

  int[] pageBytes(int node) {
    int[] bytes = new int[pageCells[node].length];
    for (int page = 0; page < bytes.length; page++) {
      bytes[page] = pageCells[node][page] * stride;
    }
    return bytes;
  }
}
