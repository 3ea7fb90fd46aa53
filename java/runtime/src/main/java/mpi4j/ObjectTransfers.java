package mpi4j;

import java.nio.ByteBuffer;

/**
 * Objects from point to point. One send is one plain message, so MPI's own matching orders them. A
 * blocking receive learns the size by a matching probe, and any other is posted with room for the
 * longest message.
 */
final class ObjectTransfers {
  /** Programs cannot know the size of their objects, and so count on sends this long to return. */
  private static final int LONGEST_LEFT_BEHIND = 128 << 10;

  /** How long such a send waits for its receiver first, which paces a fast sender. */
  private static final long PATIENCE_NANOS = 10_000_000;

  private ObjectTransfers() {}

  static void send(
      long comm, Object buf, int offset, int count, Type type, int dest, int tag, SendMode mode) {
    ByteBuffer message =
        encode(comm, ObjectSlots.of(comm, "buf", buf, offset, count, type).read(), dest, tag);
    int length = message.limit();
    Transfer transfer = post(comm, message, dest, tag, mode);
    if (mode == SendMode.STANDARD && !transfer.isDone()) {
      boolean toSelf = dest == Communicators.rank(comm) && !Communicators.isInter(comm);
      long deadline = System.nanoTime() + (toSelf ? 0 : PATIENCE_NANOS);
      while ((toSelf || length <= LONGEST_LEFT_BEHIND) && !transfer.test()) {
        if (System.nanoTime() - deadline >= 0) {
          transfer.release(false);
          return;
        }
        Thread.yield();
      }
    }
    transfer.await();
  }

  static Transfer beginSend(long comm, Object[] objects, int dest, int tag, SendMode mode) {
    return post(comm, encode(comm, objects, dest, tag), dest, tag, mode);
  }

  private static ByteBuffer encode(long comm, Object[] objects, int dest, int tag) {
    PointToPoint.check(comm, null, 0, 0, Type.BYTE, dest, tag, true);
    return ObjectMessage.encode(comm, dest == Numbering.PROC_NULL ? new Object[0] : objects, false);
  }

  private static Transfer post(long comm, ByteBuffer message, int dest, int tag, SendMode mode) {
    Release release = new Release(message, null);
    Transfer transfer =
        PointToPoint.postSend(
            comm, message, 0, message.limit(), Type.OBJECT, dest, tag, mode, release);
    if (transfer == Transfer.SENT) {
      release.run(0);
    }
    return transfer;
  }

  static <S> S receive(
      long from,
      Object buf,
      int offset,
      int count,
      Type type,
      int source,
      int tag,
      StatusFactory<S> factory) {
    ObjectSlots slots = ObjectSlots.of(from, "buf", buf, offset, count, type);
    if (Handles.kind(from) != Handles.COMMUNICATOR) {
      return new Operation(beginReceive(from, slots, source, tag), type, count).await(factory);
    }
    PointToPoint.Found found = PointToPoint.probe(from, source, tag, true, true);
    if (found.message() != Handles.NULL) {
      // A message that is too long is received all the same, and fails as truncated.
      ByteBuffer room = Scratch.allocate((int) Math.min(found.bytes(), ObjectMessage.LONGEST));
      PointToPoint.postReceive(
              found.message(),
              room,
              0,
              room.capacity(),
              Type.OBJECT,
              source,
              tag,
              new Release(room, slots))
          .await();
    }
    return factory.create(
        found.source(), found.tag(), found.bytes(), false, Numbering.UNDEFINED, type, count);
  }

  static Transfer beginReceive(long from, ObjectSlots slots, int source, int tag) {
    if (Handles.kind(from) == Handles.COMMUNICATOR) {
      PointToPoint.check(from, null, 0, 0, Type.BYTE, source, tag, false);
      if (source == Numbering.PROC_NULL) {
        return Transfer.FROM_NOBODY;
      }
    }
    ByteBuffer room = Scratch.reserve();
    return PointToPoint.postReceive(
        from, room, 0, room.capacity(), Type.OBJECT, source, tag, new Release(room, slots));
  }

  /** Decodes what arrived, if there are slots for it, and gives the memory back. */
  private record Release(ByteBuffer memory, ObjectSlots slots) implements Transfer.Sequel {
    @Override
    public void run(long bytes) {
      try {
        if (slots != null && bytes >= 0) {
          slots.receive(memory.slice(0, (int) bytes));
        }
      } finally {
        Scratch.release(memory, bytes < 0 ? memory.capacity() : bytes);
      }
    }
  }
}
