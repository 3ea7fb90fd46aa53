package mpi4j;

import java.util.Arrays;
import java.util.Set;

/** For a test harness: what the program leaves behind in MPI from now on. */
public final class Leftovers {
  /** A library may look at only a few arrivals for each probe. */
  private static final int VAIN_PROBES = 16;

  private static final int LONGEST_READ = 1 << 26;

  private final Set<Transfer> earlier = Set.copyOf(Arrays.asList(Outstanding.allUnfinished()));

  /** Notes the transfers that are under way, and which are therefore to be left alone. */
  public Leftovers() {}

  /**
   * Cancels receives, and drops the messages that wait on the world and on self. Call it on all
   * ranks once they have stopped sending, and again for as long as it returns true on any of them.
   * Errors must not be fatal.
   */
  public boolean discard() {
    boolean found = dropMessages(Handles.WORLD) | dropMessages(Handles.SELF);
    for (Transfer transfer : Outstanding.allUnfinished()) {
      if (!earlier.contains(transfer) && !transfer.test()) {
        found = true;
        mayFail(transfer::cancel);
      }
    }
    return found;
  }

  private static boolean dropMessages(long comm) {
    boolean found = false;
    for (int vain = 0; vain < VAIN_PROBES; vain++) {
      var message = PointToPoint.probe(comm, Numbering.ANY_SOURCE, Numbering.ANY_TAG, false, true);
      if (message != null) {
        byte[] bin = new byte[(int) Math.min(message.bytes(), LONGEST_READ)];
        mayFail(
            () ->
                PointToPoint.receive(
                    message.message(),
                    bin,
                    0,
                    bin.length,
                    Type.BYTE,
                    message.source(),
                    message.tag(),
                    StatusFactory.NONE));
        found = true;
        vain = 0;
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
