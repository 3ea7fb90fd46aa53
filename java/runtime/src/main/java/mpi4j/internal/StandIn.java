package mpi4j.internal;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Native copies that stand in for the heap segments of a one-sided call. MPI uses its buffers until
 * the epoch ends, and the collector may move a heap segment before that.
 */
final class StandIn implements OnComplete {
  /** The call on the copies. */
  final Call call;

  /** The program's side for what the call fetches. */
  private final Side result = new Side();

  private final List<ByteBuffer> copies = new ArrayList<>();

  /** The copy of {@link #result}, or null. */
  private ByteBuffer fetched;

  private StandIn(Call call) {
    this.call = call;
    result.copy(call.receiving());
    try {
      replace(call.sending());
      replace(call.target());
      ByteBuffer copy = replace(call.receiving());
      if (copy != null) {
        // The program may free its datatype before the data arrive.
        result.retain();
        fetched = copy;
      }
    } catch (RuntimeException | Error e) {
      free();
      throw e;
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
    ByteBuffer copy = NativeMemory.allocate(type.roomFor(side.count(), 1).length());
    copies.add(copy);
    move(segment, copy, side);
    side.set(Segments.isReadOnly(segment) ? copy.asReadOnlyBuffer() : copy, 0, side.count(), type);
    return copy;
  }

  /** Stores what has been fetched. Call when the operation has finished. */
  @Override
  public void run(long bytes) {
    try {
      if (fetched != null) {
        move(fetched, result.buffer(), result);
      }
    } finally {
      free();
    }
  }

  /** Gives back the copies, which MPI must not be using. */
  void free() {
    copies.forEach(copy -> NativeMemory.release(copy, 0));
    copies.clear();
    if (fetched != null) {
      result.free();
      fetched = null;
    }
  }

  /** Copies the bytes of some items, and none between them. */
  private static void move(Object from, Object to, Side items) {
    ByteBuffer packed = NativeMemory.allocate((int) (items.count() * items.type().size()));
    try {
      Call.of(Operation.PACK, Handles.SELF)
          .send(from, 0, items.count(), items.type())
          .receive(packed, 0, 0, null)
          .run();
      Call.of(Operation.UNPACK, Handles.SELF)
          .send(packed, 0, 0, null)
          .receive(to, 0, items.count(), items.type())
          .run();
    } finally {
      NativeMemory.release(packed, 0);
    }
  }
}
