package mpi4j.junit;

import mpi4j.Communicators;
import mpi4j.Handles;
import mpi4j.Numbering;
import mpi4j.PointToPoint;

/** The state of MPI on this rank when a test or container starts, to which it returns after. */
final class Checkpoint {
  private final boolean worldIsFatal = Communicators.isFatal(Handles.WORLD);
  private final boolean selfIsFatal = Communicators.isFatal(Handles.SELF);

  void restoreHandlers() {
    Communicators.setFatal(Handles.WORLD, worldIsFatal);
    Communicators.setFatal(Handles.SELF, selfIsFatal);
  }

  /** Call once all ranks have finished. Returns whether a later test could have met anything. */
  boolean discardLeftovers() {
    for (int i = 0; i < 16; i++) {
      for (long comm : new long[] {Handles.WORLD, Handles.SELF}) {
        if (PointToPoint.probe(comm, Numbering.ANY_SOURCE, Numbering.ANY_TAG, false, false)
            != null) {
          return true;
        }
      }
    }
    return false;
  }
}
