package mpi4j.internal;

import java.nio.ByteBuffer;

/**
 * Native copies that stand in for the heap segments of a one-sided call. MPI uses its buffers until
 * the epoch ends, and the collector may move a heap segment before that.
 */
final class StandIn implements OnComplete {
  /** The call on the copies. */
  final Call call;

  /** The program's side for what the call fetches, and the copy of that, or null. */
  private final Side result = new Side();

  private final ByteBuffer fetched;

  private StandIn(Call call) {
    this.call = call;
    result.copy(call.receiving());
    replace(call.sending());
    replace(call.target());
    fetched = replace(call.receiving());
    if (fetched != null) {
      // The program may free its datatype before the data arrive.
      result.retain();
    }
  }

  /** Takes over a call that has a heap segment, and returns null for any other. */
  static StandIn of(Call call) {
    boolean isNeeded =
        isOnHeap(call.sending()) || isOnHeap(call.receiving()) || isOnHeap(call.target());
    return isNeeded ? new StandIn(call.detach()) : null;
  }

  private static boolean isOnHeap(Side side) {
    Object buf = side.buffer();
    return Storage.isSegment(buf) && Segments.array(buf) != null;
  }

  /** Gives a side a copy in place of its heap segment, and returns that. */
  private ByteBuffer replace(Side side) {
    if (!isOnHeap(side) || side.longCount() <= 0) {
      return null;
    }
    Object segment = side.buffer();
    Datatype type = Datatype.require(side.type());
    double reach = Math.max(type.size(), Math.abs(type.extent())) * (double) side.longCount();
    if (reach + type.trueLowerBound() + type.trueExtent() >= Integer.MAX_VALUE) {
      String reason = "a one-sided call takes less than 2 GiB of a heap segment: use a native one";
      throw Errors.raise(call.owner(), ErrorClass.COUNT, reason, null);
    }
    byte[] data = pack(segment, side);
    ByteBuffer copy = ByteBuffer.allocateDirect(type.roomFor(side.count(), 1).length());
    unpack(data, copy, side);
    side.set(Segments.isReadOnly(segment) ? copy.asReadOnlyBuffer() : copy, 0, side.count(), type);
    return copy;
  }

  /** Stores what has been fetched. Call when the operation has finished. */
  @Override
  public void run(long bytes) {
    if (fetched != null) {
      unpack(pack(fetched, result), result.buffer(), result);
      result.free();
    }
  }

  private static byte[] pack(Object buf, Side items) {
    byte[] data = new byte[(int) (items.count() * items.type().size())];
    Call.of(Operation.PACK, Handles.SELF)
        .send(buf, 0, items.count(), items.type())
        .receive(data, 0, 0, null)
        .run();
    return data;
  }

  private static void unpack(byte[] data, Object buf, Side items) {
    Call.of(Operation.UNPACK, Handles.SELF)
        .send(data, 0, 0, null)
        .receive(buf, 0, items.count(), items.type())
        .run();
  }
}
