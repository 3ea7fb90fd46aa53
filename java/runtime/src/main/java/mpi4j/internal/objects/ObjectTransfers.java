package mpi4j.internal.objects;

import static mpi4j.internal.Operation.BSEND;
import static mpi4j.internal.Operation.RECV;
import static mpi4j.internal.Operation.SEND;
import static mpi4j.internal.Operation.SSEND;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import mpi4j.internal.Call;
import mpi4j.internal.Communicators;
import mpi4j.internal.Datatype;
import mpi4j.internal.Environment;
import mpi4j.internal.Handles;
import mpi4j.internal.Lifecycle;
import mpi4j.internal.Message;
import mpi4j.internal.Numbering;
import mpi4j.internal.ObjectCalls.Outcome;
import mpi4j.internal.OnComplete;
import mpi4j.internal.Operation;
import mpi4j.internal.Request;
import mpi4j.internal.Requests;
import mpi4j.internal.Side;
import mpi4j.internal.StatusFactory;
import mpi4j.internal.objects.ObjectMessage.Announcement;

/**
 * Objects from point to point. One send is one message on its communicator, so MPI's own matching
 * orders them. A blocking receive learns the size by a matching probe.
 *
 * <p>Any other receive must be posted before the size is known. So a long message is only
 * announced, and its receiver then fetches the body from the hidden communicator. Where there is
 * none, a posted receive has room for the longest message.
 */
final class ObjectTransfers {
  /** The engine lets a standard send of this length return without its receiver. */
  private static final int LONGEST_UNANNOUNCED = 128 << 10;

  private static final AtomicInteger TAGS = new AtomicInteger();
  private static volatile Request lastBody;

  private ObjectTransfers() {}

  static void send(Call call) {
    Outgoing outgoing = prepare(call);
    try {
      outgoing.describe(call).run();
    } finally {
      Scratch.release(outgoing.message);
    }
  }

  static void startSend(Call call, Request request) {
    Outgoing outgoing = prepare(call);
    Requests.whenComplete(request, new Release(outgoing.message, null));
    outgoing.describe(call).start(request);
  }

  /** A message in scratch memory, and how it is to be sent. */
  private record Outgoing(ByteBuffer message, Operation operation) {
    Call describe(Call call) {
      return Call.of(operation, call.owner())
          .send(message, 0, message.limit(), Datatype.ENCODED)
          .to(call.destination(), call.sendTag());
    }
  }

  /**
   * Encodes a send's objects. If they are long, it starts their body and returns its announcement.
   */
  private static Outgoing prepare(Call call) {
    long comm = call.owner();
    int dest = call.destination();
    Object[] objects = ObjectSlots.of(comm, "buf", call.sending()).read();
    checkEnvelope(call, call.operation());
    // If it has finished, this message can use its memory, which is still in the cache.
    Request last = lastBody;
    if (last != null && Requests.testTransfer(last)) {
      lastBody = null;
    }
    ByteBuffer message =
        ObjectMessage.encode(comm, dest == Numbering.PROC_NULL ? new Object[0] : objects, false);
    Operation operation = call.operation();
    if (message.limit() <= LONGEST_UNANNOUNCED) {
      return new Outgoing(message, operation);
    }
    int length = ObjectMessage.unpadded(message);
    boolean isToSelf = dest == Communicators.rank(comm) && !Communicators.isInter(comm);
    if (operation == SEND && !isToSelf) {
      // As with primitives, a long standard send waits until its receive has been posted.
      operation = length > LONGEST_UNANNOUNCED ? SSEND : BSEND;
    }
    if (!Communicators.isWithinHidden(comm)) {
      return new Outgoing(message, operation);
    }
    int tag = newTag();
    startBody(message, length, Communicators.worldRank(comm, dest), tag);
    Announcement announcement =
        new Announcement(objects.length, length, Lifecycle.worldRank(), tag);
    return new Outgoing(announcement.encode(), operation);
  }

  /** Returns a tag that none of this rank's other messages on the hidden communicator has. */
  static int newTag() {
    return Math.floorMod(TAGS.getAndIncrement(), Environment.attribute(Numbering.TAG_UB)[0]);
  }

  /** Nobody waits for a body, since its receiver may be elsewhere. */
  private static void startBody(ByteBuffer body, int length, int dest, int tag) {
    Request request = Requests.whenComplete(Requests.create(), new Release(body, null));
    // A standard send of a short body would be made from a second copy.
    lastBody =
        Call.of(SSEND, Handles.HIDDEN)
            .send(body, 0, length, Datatype.ENCODED)
            .to(dest, tag)
            .start(request);
  }

  static Outcome receive(Call call) {
    ObjectSlots slots = ObjectSlots.of(call.owner(), "buf", call.receiving());
    Message found = Message.probe(call.owner(), call.source(), call.receiveTag(), true);
    if (found.handle() != Handles.NULL) {
      // A message that is too long is received all the same, and fails as truncated.
      ByteBuffer room = Scratch.allocate((int) Math.min(found.bytes(), ObjectMessage.LONGEST));
      try {
        Call.of(RECV, found.handle()).receive(room, 0, room.limit(), Datatype.ENCODED).run();
        deliver(room, slots);
      } finally {
        Scratch.release(room);
      }
    }
    return new Outcome(found.source(), found.tag(), found.bytes());
  }

  static void startReceive(Call call, Request request) {
    ObjectSlots slots = ObjectSlots.of(call.owner(), "buf", call.receiving());
    checkEnvelope(call, RECV);
    ByteBuffer room;
    if (call.source() == Numbering.PROC_NULL) {
      room = Scratch.allocate(0);
    } else if (!Handles.isCommunicator(call.owner())) {
      room = Scratch.allocate((int) Math.min(call.position(), ObjectMessage.LONGEST));
    } else if (Communicators.isWithinHidden(call.owner())) {
      long longest = Math.max(LONGEST_UNANNOUNCED, Announcement.longest(slots.room()));
      room = Scratch.allocate((int) Math.min(longest, ObjectMessage.LONGEST));
    } else {
      room = Scratch.reserve();
    }
    Requests.whenComplete(request, new Release(room, slots));
    call.again().receive(room, 0, room.limit(), Datatype.ENCODED).start(request);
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
      return receiving(call).run(Outcome.FACTORY);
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

  /** Decodes a message, or the body that it announces. */
  private static void deliver(ByteBuffer message, ObjectSlots slots) {
    Announcement announced = Announcement.of(message);
    if (announced == null) {
      slots.receive(message);
      return;
    }
    // A body that is too long is received all the same, and fails as truncated.
    ByteBuffer body = Scratch.allocate(Math.min(announced.length(), ObjectMessage.LONGEST));
    try {
      Call.of(RECV, Handles.HIDDEN)
          .receive(body, 0, body.limit(), Datatype.ENCODED)
          .from(announced.sender(), announced.tag())
          .run();
      slots.receive(body);
    } finally {
      Scratch.release(body);
    }
  }

  /** Decodes what arrived, if there are slots for it, and gives the memory back. */
  private record Release(ByteBuffer memory, ObjectSlots slots) implements OnComplete {
    @Override
    public void run(long bytes) {
      try {
        if (slots != null && bytes >= 0) {
          deliver(memory.slice(0, (int) bytes), slots);
        }
      } finally {
        Scratch.release(memory, bytes < 0 ? memory.capacity() : bytes);
      }
    }
  }
}
