package mpi4j.internal.objects;

import static mpi4j.internal.Operation.BSEND;
import static mpi4j.internal.Operation.RECV;
import static mpi4j.internal.Operation.SEND;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import mpi4j.internal.Call;
import mpi4j.internal.Communicators;
import mpi4j.internal.Datatype;
import mpi4j.internal.Handles;
import mpi4j.internal.Message;
import mpi4j.internal.Numbering;
import mpi4j.internal.ObjectCalls.Outcome;
import mpi4j.internal.OnComplete;
import mpi4j.internal.Operation;
import mpi4j.internal.Request;
import mpi4j.internal.Requests;
import mpi4j.internal.Side;
import mpi4j.internal.StatusFactory;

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

  private static final StatusFactory<Outcome> OUTCOME =
      new StatusFactory<>() {
        @Override
        public Outcome create(
            int source,
            int tag,
            long bytes,
            boolean cancelled,
            int index,
            Datatype type,
            int count) {
          return new Outcome(source, tag, bytes);
        }
      };

  private ObjectTransfers() {}

  static void send(Call call) {
    Request request = Requests.create();
    int length = startSend(call, request);
    if (call.operation() == SEND && !Requests.testTransfer(request)) {
      long comm = call.owner();
      boolean toSelf =
          call.destination() == Communicators.rank(comm) && !Communicators.isInter(comm);
      long deadline = System.nanoTime() + (toSelf ? 0 : PATIENCE_NANOS);
      while ((toSelf || length <= LONGEST_LEFT_BEHIND) && !Requests.testTransfer(request)) {
        if (System.nanoTime() - deadline >= 0) {
          Requests.free(request);
          return;
        }
        Thread.yield();
      }
    }
    Requests.await(request, StatusFactory.NONE);
  }

  /** Returns the length of the message. */
  static int startSend(Call call, Request request) {
    Object[] objects = ObjectSlots.of(call.owner(), "buf", call.sending()).read();
    checkEnvelope(call, call.operation());
    boolean isDropped = call.destination() == Numbering.PROC_NULL;
    ByteBuffer message =
        ObjectMessage.encode(call.owner(), isDropped ? new Object[0] : objects, false);
    int length = message.limit();
    Requests.whenComplete(request, new Release(message, null));
    call.again().send(message, 0, length, Datatype.ENCODED).start(request);
    return length;
  }

  static Outcome receive(Call call) {
    ObjectSlots slots = ObjectSlots.of(call.owner(), "buf", call.receiving());
    Message found = Message.probe(call.owner(), call.source(), call.receiveTag(), true);
    if (found.handle() != Handles.NULL) {
      // A message that is too long is received all the same, and fails as truncated.
      ByteBuffer room = Scratch.allocate((int) Math.min(found.bytes(), ObjectMessage.LONGEST));
      Request request = Requests.create();
      post(Call.of(RECV, found.handle()), room, slots, request);
      Requests.await(request, StatusFactory.NONE);
    }
    return new Outcome(found.source(), found.tag(), found.bytes());
  }

  static void startReceive(Call call, Request request) {
    ObjectSlots slots = ObjectSlots.of(call.owner(), "buf", call.receiving());
    checkEnvelope(call, RECV);
    ByteBuffer room =
        call.source() == Numbering.PROC_NULL ? Scratch.allocate(0) : Scratch.reserve();
    post(call.again(), room, slots, request);
  }

  /** Either side may also be of primitives. */
  static Outcome sendReceive(Call call) {
    Side sent = call.sending();
    receiving(call).check();
    // Direct buffers may overlap, so the send must work from a copy.
    Request send =
        Call.of(sent.buffer() instanceof Buffer ? BSEND : SEND, call.owner())
            .send(sent.buffer(), sent.offset(), sent.count(), sent.type())
            .to(call.destination(), call.sendTag())
            .start(Requests.create());
    try {
      return receiving(call).run(OUTCOME);
    } finally {
      Requests.await(send, StatusFactory.NONE);
    }
  }

  /** Checks the ranks and tags of a send or a receive, before anything is spent on its objects. */
  static void checkEnvelope(Call call, Operation operation) {
    Call.of(operation, call.owner())
        .send(null, 0, 0, Datatype.BYTE)
        .to(call.destination(), call.sendTag())
        .receive(null, 0, 0, Datatype.BYTE)
        .from(call.source(), call.receiveTag())
        .check();
  }

  private static Call receiving(Call call) {
    Side got = call.receiving();
    return Call.of(RECV, call.owner())
        .receive(got.buffer(), got.offset(), got.count(), got.type())
        .from(call.source(), call.receiveTag());
  }

  private static void post(Call receive, ByteBuffer room, ObjectSlots slots, Request request) {
    Requests.whenComplete(request, new Release(room, slots));
    receive.receive(room, 0, room.capacity(), Datatype.ENCODED).start(request);
  }

  /** Decodes what arrived, if there are slots for it, and gives the memory back. */
  private record Release(ByteBuffer memory, ObjectSlots slots) implements OnComplete {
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
