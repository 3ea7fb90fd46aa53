package mpi4j.grid;

import java.nio.ByteBuffer;

/** Holds every cell, in the file's order. It has pages because a buffer ends at 2 GiB. */
final class FullStore extends RowMajorStore {
  private static final int USUAL_PIECE_BYTES = 1 << 20;
  private static final int LARGEST_PIECE_BYTES = 1 << 25;

  private final int stride;
  private final int pageShift;
  private final int cellMask;
  private final ByteBuffer[] pages;

  /** Allocates and loads the pages, with the team's other ranks. */
  FullStore(Variable variable, Team team, int pageBytes) {
    super(variable.shape());
    stride = variable.format.stride;
    int pageCells = Integer.highestOneBit(Math.max(1, pageBytes / stride));
    pageShift = Integer.numberOfTrailingZeros(pageCells);
    cellMask = pageCells - 1;
    long cells = Box.cells(variable.shape());
    int[] sizes = new int[Math.toIntExact((cells - 1 >> pageShift) + 1)];
    for (int page = 0; page < sizes.length; page++) {
      sizes[page] = (int) Math.min(pageCells, cells - (long) page * pageCells) * stride;
    }
    pages = team.allocate(sizes, variable.source);
    Blocks pieces = pieces(variable);
    team.load(pieces.count(), piece -> load(variable, pieces.box(piece)));
  }

  /**
   * Cuts the variable along its chunks, so that each is decompressed once, unless they are huge.
   */
  private static Blocks pieces(Variable variable) {
    int[] shape = variable.shape();
    int[] size = {1, 1, 1, 1};
    for (int axis = 0; axis < variable.dimensions.size(); axis++) {
      size[axis] = variable.dimensions.get(axis).chunk();
    }
    for (int axis = 0; axis < Box.AXES; axis++) {
      long room = USUAL_PIECE_BYTES / Box.times(Box.cells(size), variable.format.stride);
      size[axis] = (int) Math.min(shape[axis], size[axis] * Math.max(1, room));
    }
    for (int axis = Box.AXES - 1; axis >= 0; axis--) {
      long excess = Box.times(Box.cells(size), variable.format.stride) / LARGEST_PIECE_BYTES;
      size[axis] = (int) Math.max(1, size[axis] / Math.max(1, excess));
    }
    return new Blocks(shape, size);
  }

  private void load(Variable variable, Box box) {
    ByteBuffer cells = variable.read(box);
    int[] start = box.start();
    int[] count = box.count();
    for (int t = start[3]; t < start[3] + count[3]; t++) {
      for (int z = start[2]; z < start[2] + count[2]; z++) {
        for (int y = start[1]; y < start[1] + count[1]; y++) {
          copy(cells, address(start[0], y, z, t), count[0]);
        }
      }
    }
  }

  /** Moves the next cells of a buffer to an address, and on into the following pages. */
  private void copy(ByteBuffer cells, long address, int count) {
    for (long next = address, end = address + count; next < end; ) {
      int run = (int) Math.min(end - next, cellMask - cell(next) + 1);
      page(next).put(cell(next) * stride, cells, cells.position(), run * stride);
      cells.position(cells.position() + run * stride);
      next += run;
    }
  }

  boolean isOnePage() {
    return pages.length == 1;
  }

  @Override
  ByteBuffer page(long address) {
    return pages[(int) (address >>> pageShift)];
  }

  @Override
  int cell(long address) {
    return (int) address & cellMask;
  }
}
