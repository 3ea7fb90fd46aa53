package mpi4j.mpijava;

import static mpi4j.mpijava.World.WORLD;

import mpi.Datatype;

/** The collectives that move data, with the shape of their two sides. */
enum Collective {
  BCAST(false, false, false),
  GATHER(false, true, false),
  GATHERV(false, true, true),
  SCATTER(true, false, false),
  SCATTERV(true, false, true),
  ALLGATHER(false, true, false),
  ALLGATHERV(false, true, true),
  ALLTOALL(true, true, false),
  ALLTOALLV(true, true, true);

  /** Whether the send side has a block for each rank. */
  final boolean sendsBlocks;

  /** Whether the receive side has. */
  final boolean getsBlocks;

  final boolean uneven;

  Collective(boolean sendsBlocks, boolean getsBlocks, boolean uneven) {
    this.sendsBlocks = sendsBlocks;
    this.getsBlocks = getsBlocks;
    this.uneven = uneven;
  }

  /** Returns whether data of one rank reach the receive side of another. */
  boolean connects(int sender, int receiver, int root) {
    return switch (this) {
      case BCAST -> sender == root && receiver != root;
      case GATHER, GATHERV -> receiver == root;
      case SCATTER, SCATTERV -> sender == root;
      default -> true;
    };
  }

  void run(Object send, Layout out, Object recv, Layout in, int root) {
    int from = out.offset();
    int to = in.offset();
    Datatype outType = out.map().type();
    Datatype inType = in.map().type();
    switch (this) {
      case BCAST -> {
        if (World.rank() == root) {
          WORLD.Bcast(send, from, out.count(), outType, root);
        } else {
          WORLD.Bcast(recv, to, in.count(), inType, root);
        }
      }
      case GATHER ->
          WORLD.Gather(send, from, out.count(), outType, recv, to, in.count(), inType, root);
      case GATHERV ->
          WORLD.Gatherv(
              send, from, out.count(), outType, recv, to, in.counts(), in.displs(), inType, root);
      case SCATTER ->
          WORLD.Scatter(send, from, out.count(), outType, recv, to, in.count(), inType, root);
      case SCATTERV ->
          WORLD.Scatterv(
              send, from, out.counts(), out.displs(), outType, recv, to, in.count(), inType, root);
      case ALLGATHER ->
          WORLD.Allgather(send, from, out.count(), outType, recv, to, in.count(), inType);
      case ALLGATHERV ->
          WORLD.Allgatherv(
              send, from, out.count(), outType, recv, to, in.counts(), in.displs(), inType);
      case ALLTOALL ->
          WORLD.Alltoall(send, from, out.count(), outType, recv, to, in.count(), inType);
      case ALLTOALLV ->
          WORLD.Alltoallv(
              send,
              from,
              out.counts(),
              out.displs(),
              outType,
              recv,
              to,
              in.counts(),
              in.displs(),
              inType);
    }
  }
}
