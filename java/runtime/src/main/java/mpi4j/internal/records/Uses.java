package mpi4j.internal.records;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import mpi4j.internal.Call;
import mpi4j.internal.Communicators;
import mpi4j.internal.Datatype;
import mpi4j.internal.Numbering;
import mpi4j.internal.Operation;
import mpi4j.internal.Side;
import mpi4j.internal.Topology;

/**
 * The blocks of each side that this rank's part in a call names, and whether MPI reads or writes
 * them. An array of records has null where nothing has arrived yet, so it cannot be copied whole.
 * Arguments that make no sense give no block, and are left to the engine to refuse.
 */
public final class Uses {
  /**
   * Some items of a side.
   *
   * @param start extents of the type, or bytes if {@code isInBytes}
   */
  public record Block(
      long start,
      boolean isInBytes,
      long count,
      Datatype type,
      boolean isRead,
      boolean isWritten) {}

  private final List<Block> sent = new ArrayList<>();
  private final List<Block> received = new ArrayList<>();
  private final Side send;
  private final Side receive;

  /** Finds those of a call. */
  public Uses(Call call) {
    send = call.sending();
    receive = call.receiving();
    switch (call.operation()) {
      case BCAST, GATHER, GATHERV, SCATTER, SCATTERV, REDUCE -> addRooted(call);
      case ALLGATHER, ALLGATHERV, ALLTOALL, ALLTOALLV, ALLTOALLW -> addAllToAll(call);
      case NEIGHBOR_ALLGATHER, NEIGHBOR_ALLGATHERV, NEIGHBOR_ALLTOALL, NEIGHBOR_ALLTOALLV ->
          addNeighbors(call);
      case REDUCE_SCATTER, REDUCE_SCATTER_BLOCK -> addShares(call);
      case ALLREDUCE, SCAN, EXSCAN, REDUCE_LOCAL -> {
        Operation operation = call.operation();
        boolean gets = operation != Operation.EXSCAN || Communicators.rank(call.owner()) > 0;
        add(send, 0, true, false);
        add(receive, 0, send.isInPlace() || operation == Operation.REDUCE_LOCAL, gets);
      }
      default -> {
        add(send, 0, call.destination() != Numbering.PROC_NULL, false);
        add(receive, 0, false, true);
      }
    }
  }

  /** Returns the blocks of one of the call's sides. */
  public List<Block> of(Side side) {
    return side == send ? sent : received;
  }

  private void addRooted(Call call) {
    long comm = call.owner();
    int root = call.destination();
    int rank = Communicators.rank(comm);
    boolean isRoot = root == (Communicators.isInter(comm) ? Numbering.ROOT : rank);
    boolean isLeaf = root >= 0;
    boolean inPlace = send.isInPlace();
    int blocks = isRoot ? Communicators.remoteSize(comm) : 0;
    switch (call.operation()) {
      case BCAST -> {
        if (isRoot || isLeaf) {
          add(receive, 0, isRoot, !isRoot);
        }
      }
      case SCATTER, SCATTERV -> {
        for (int to = 0; to < blocks; to++) {
          add(inPlace ? receive : send, to, !inPlace || to != rank, false);
        }
        if (isLeaf && !(inPlace && isRoot)) {
          add(receive, 0, false, true);
        }
      }
      default -> {
        boolean reduces = call.operation() == Operation.REDUCE;
        for (int from = 0; from < (reduces ? Math.min(blocks, 1) : blocks); from++) {
          boolean isOwn = inPlace && (reduces || from == rank);
          add(receive, from, isOwn, reduces || !isOwn);
        }
        if (isLeaf && !(inPlace && isRoot)) {
          add(inPlace ? receive : send, 0, true, false);
        }
      }
    }
  }

  private void addAllToAll(Call call) {
    boolean gathers =
        call.operation() == Operation.ALLGATHER || call.operation() == Operation.ALLGATHERV;
    int rank = Communicators.rank(call.owner());
    for (int peer = 0; peer < Communicators.remoteSize(call.owner()); peer++) {
      if (!gathers || peer == 0) {
        add(send, peer, true, false);
      }
      boolean isKept = send.isInPlace() && gathers && peer == rank;
      add(receive, peer, isKept || send.isInPlace() && !gathers, !isKept);
    }
  }

  private void addNeighbors(Call call) {
    int[][] neighbors = neighbors(call.owner());
    for (int i = 0; i < neighbors[0].length; i++) {
      add(receive, i, false, neighbors[0][i] != Numbering.PROC_NULL);
    }
    if (call.operation() == Operation.NEIGHBOR_ALLGATHER
        || call.operation() == Operation.NEIGHBOR_ALLGATHERV) {
      add(send, 0, true, false);
      return;
    }
    for (int i = 0; i < neighbors[1].length; i++) {
      add(send, i, neighbors[1][i] != Numbering.PROC_NULL, false);
    }
  }

  /** Returns the sources and the destinations. */
  private static int[][] neighbors(long comm) {
    int kind = Topology.kind(comm);
    if (kind == Numbering.DIST_GRAPH) {
      return Topology.distGraphNeighbors(comm);
    }
    int[] both =
        kind == Numbering.GRAPH
            ? Topology.graphNeighbors(comm, Communicators.rank(comm))
            : new int[kind == Numbering.CART ? 2 * Topology.cartGet(comm)[0].length : 0];
    for (int i = 0; kind == Numbering.CART && i < both.length; i += 2) {
      long partners = Topology.cartShift(comm, i / 2, 1);
      both[i] = (int) (partners >> Integer.SIZE);
      both[i + 1] = (int) partners;
    }
    return new int[][] {both, both};
  }

  private void addShares(Call call) {
    int size = Communicators.size(call.owner());
    int[] counts = receive.counts();
    if (receive.hasBlocks() && (counts == null || counts.length < size)) {
      return;
    }
    long own = counts == null ? receive.count() : counts[Communicators.rank(call.owner())];
    long all = counts == null ? own * size : Arrays.stream(counts, 0, size).asLongStream().sum();
    of(send.isInPlace() ? receive : send)
        .add(new Block(0, false, all, receive.type(), true, false));
    received.add(new Block(0, false, own, receive.type(), false, true));
  }

  /** Adds a side's block for a rank, or the only one for 0. */
  private void add(Side side, int index, boolean isRead, boolean isWritten) {
    if (!side.hasBlocks()) {
      long start = (long) index * side.count();
      of(side).add(new Block(start, false, side.count(), side.type(), isRead, isWritten));
      return;
    }
    int[] counts = side.counts();
    int[] starts = side.displacements();
    Datatype[] types = side.types();
    boolean hasTypes = types != null;
    if (counts != null
        && starts != null
        && index < Math.min(counts.length, starts.length)
        && (!hasTypes || index < types.length)) {
      Datatype type = hasTypes ? types[index] : side.type();
      of(side).add(new Block(starts[index], hasTypes, counts[index], type, isRead, isWritten));
    }
  }
}
