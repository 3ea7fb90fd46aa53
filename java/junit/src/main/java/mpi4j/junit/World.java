package mpi4j.junit;

import java.util.Arrays;
import mpi4j.internal.Call;
import mpi4j.internal.Communicators;
import mpi4j.internal.Datatype;
import mpi4j.internal.Handles;
import mpi4j.internal.Lifecycle;
import mpi4j.internal.Numbering;
import mpi4j.internal.Operation;
import mpi4j.internal.Pinning;
import mpi4j.internal.Requests;
import mpi4j.internal.StatusFactory;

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
      Thread finisher = new Thread(World::finish);
      Pinning.disregard(finisher);
      Runtime.getRuntime().addShutdownHook(finisher);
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
    await(
        Call.of(Operation.ALLGATHER, comm)
            .send(length, 0, 1, Datatype.INT)
            .receive(lengths, 0, 1, Datatype.INT));
    int[] starts = new int[size + 1];
    for (int rank = 0; rank < size; rank++) {
      starts[rank + 1] = Math.addExact(starts[rank], lengths[rank]);
    }
    byte[] joined = new byte[starts[size]];
    await(
        Call.of(Operation.ALLGATHERV, comm)
            .send(bytes, 0, bytes.length, Datatype.BYTE)
            .receive(joined, 0, lengths, starts, Datatype.BYTE));
    Object[] objects = new Object[size];
    Arrays.setAll(
        objects, at -> Wire.decode(Arrays.copyOfRange(joined, starts[at], starts[at + 1])));
    return objects;
  }

  private static void await(Call call) {
    Requests.await(call.start(Requests.create()), StatusFactory.NONE);
  }

  void leave() {
    Communicators.free(comm);
    Lifecycle.hold(owned);
    inUse = false;
  }
}
