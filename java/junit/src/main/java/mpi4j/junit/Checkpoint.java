package mpi4j.junit;

import java.util.Arrays;
import java.util.List;
import mpi4j.internal.Call;
import mpi4j.internal.Communicators;
import mpi4j.internal.Handles;
import mpi4j.internal.testing.MessageDrain;

/** The state of MPI on this rank when a test or container starts, to which it returns after. */
final class Checkpoint {
  /** The rounds of {@link #restore} after which what is still there will not go away. */
  static final int MOST_ROUNDS = 100;

  private final boolean worldIsFatal = Communicators.isFatal(Handles.WORLD);
  private final boolean selfIsFatal = Communicators.isFatal(Handles.SELF);
  private final MessageDrain leftovers = new MessageDrain();
  private final List<Thread> inMpi = threadsInMpi();

  /** Call once all ranks have finished. Returns whether all must call it again. */
  boolean restore() {
    setFatal(false, false);
    boolean found = leftovers.discard() | !inMpi.containsAll(threadsInMpi());
    setFatal(worldIsFatal, selfIsFatal);
    return found;
  }

  private static void setFatal(boolean world, boolean self) {
    Communicators.setFatal(Handles.WORLD, world);
    Communicators.setFatal(Handles.SELF, self);
  }

  /** A thread that a test has left in a receive would take the messages of later tests. */
  private static List<Thread> threadsInMpi() {
    return Stacks.companions(Thread.currentThread()).stream().filter(Checkpoint::isInMpi).toList();
  }

  private static boolean isInMpi(Thread thread) {
    return Arrays.stream(thread.getStackTrace())
        .anyMatch(frame -> frame.getClassName().equals(Call.class.getName()) || isOurNative(frame));
  }

  private static boolean isOurNative(StackTraceElement frame) {
    return frame.isNativeMethod() && frame.getClassName().startsWith("mpi4j.");
  }
}
