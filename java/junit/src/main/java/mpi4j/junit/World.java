package mpi4j.junit;

import java.util.Arrays;
import mpi4j.Collectives;
import mpi4j.Communicators;
import mpi4j.Handles;
import mpi4j.Lifecycle;
import mpi4j.Movement;
import mpi4j.Numbering;
import mpi4j.StatusFactory;
import mpi4j.Type;

/** Holds MPI for tests that run in place, with a duplicate of the world that they never see. */
final class World {
  /** Whether we called Init, and not a program that runs JUnit inside its own MPI session. */
  private static boolean owned;

  private static volatile boolean inUse;

  private final long comm;

  World() {
    start();
    Lifecycle.hold(true);
    inUse = true;
    comm = Communicators.duplicate(Handles.WORLD);
  }

  /** Starts MPI and holds it until the exit, unless it is running. */
  static void start() {
    if (!Lifecycle.isRunning()) {
      Lifecycle.init(Numbering.THREAD_MULTIPLE);
      Lifecycle.hold(true);
      owned = true;
      Runtime.getRuntime().addShutdownHook(new Thread(World::finish));
    }
  }

  /**
   * Finalize waits for the exit: JUnit may run more tests, and a rank that left with a failing
   * status would have the others killed before they had printed their reports.
   */
  private static void finish() {
    if (!inUse) {
      Lifecycle.hold(false);
      Lifecycle.finish();
    }
  }

  /** Returns what each rank has given. The calls are polled, so that ranks can share a core. */
  Object[] exchange(Object own) {
    byte[] bytes = Wire.encode(own);
    int size = Lifecycle.worldSize();
    int[] lengths = new int[size];
    int[] length = {bytes.length};
    Movement all = Movement.ALL_GATHER;
    Collectives.startMove(comm, all, length, 1, Type.INT, lengths, 1, Type.INT, 0)
        .await(StatusFactory.NONE);
    int[] starts = new int[size + 1];
    for (int rank = 0; rank < size; rank++) {
      starts[rank + 1] = Math.addExact(starts[rank], lengths[rank]);
    }
    byte[] joined = new byte[starts[size]];
    Collectives.startMoveUneven(
            comm,
            all,
            bytes,
            bytes.length,
            null,
            null,
            Type.BYTE,
            joined,
            0,
            lengths,
            starts,
            Type.BYTE,
            0)
        .await(StatusFactory.NONE);
    Object[] objects = new Object[size];
    Arrays.setAll(
        objects, at -> Wire.decode(Arrays.copyOfRange(joined, starts[at], starts[at + 1])));
    return objects;
  }

  void leave() {
    Communicators.free(comm);
    Lifecycle.hold(owned);
    inUse = false;
  }
}
