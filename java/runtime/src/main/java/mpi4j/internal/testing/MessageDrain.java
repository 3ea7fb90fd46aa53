package mpi4j.internal.testing;

import java.util.Set;
import mpi4j.internal.Communicators;
import mpi4j.internal.Datatype;
import mpi4j.internal.Handles;
import mpi4j.internal.Message;
import mpi4j.internal.Numbering;
import mpi4j.internal.Outstanding;
import mpi4j.internal.Request;
import mpi4j.internal.Requests;

/** Discards what the program leaves behind in MPI from now on. */
public final class MessageDrain {
  /** A library may look at only a few arrivals for each probe. */
  private static final int EMPTY_PROBES = 16;

  private static final int LONGEST_READ = 1 << 26;

  private final Set<Request> earlier = Outstanding.allUnfinished();

  /** Notes the requests that are under way, and which are therefore to be left alone. */
  public MessageDrain() {}

  /**
   * Cancels receives, and drops the messages that wait on the world and on self. Call it on all
   * ranks once they have stopped sending, and again for as long as it returns true on any of them.
   * Errors must not be fatal.
   */
  public boolean discard() {
    boolean found = dropMessages(Handles.WORLD) | dropMessages(Handles.SELF);
    // The bodies of long object messages.
    found |= Communicators.isWithinHidden(Handles.WORLD) && dropMessages(Handles.HIDDEN);
    for (Request request : Outstanding.allUnfinished()) {
      if (!earlier.contains(request) && !Requests.testTransfer(request)) {
        found = true;
        mayFail(() -> Requests.cancelTransfer(request));
      }
    }
    return found;
  }

  private static boolean dropMessages(long comm) {
    boolean found = false;
    for (int empty = 0; empty < EMPTY_PROBES; empty++) {
      Message message = Message.probe(comm, Numbering.ANY_SOURCE, Numbering.ANY_TAG, false);
      if (message != null) {
        byte[] bin = new byte[(int) Math.min(message.bytes(), LONGEST_READ)];
        mayFail(() -> message.receive(bin, bin.length, Datatype.BYTE).run());
        found = true;
        empty = 0;
      }
    }
    return found;
  }

  private static void mayFail(Runnable call) {
    try {
      call.run();
    } catch (RuntimeException expected) {
      // A truncated message is gone all the same, and a collective cannot be cancelled.
    }
  }
}
