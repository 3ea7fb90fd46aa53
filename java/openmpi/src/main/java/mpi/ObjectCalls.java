package mpi;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import mpi4j.Collectives;
import mpi4j.Communicators;
import mpi4j.Errors;
import mpi4j.Movement;
import mpi4j.PointToPoint;
import mpi4j.SendMode;
import mpi4j.StatusFactory;
import mpi4j.Type;

/** Puts single objects and lists into the arrays in which the runtime moves objects. */
@SuppressWarnings("unchecked") // All ranks of a collective name the same type.
final class ObjectCalls {
  private ObjectCalls() {}

  /** Returns an array for one object, so that the runtime checks the class of what arrives. */
  static <T> T[] slot(Class<T> type) {
    if (Errors.require(type, "type").isPrimitive()) {
      throw Errors.raise(MPI.ERR_TYPE, type + " is not a class of objects: name its wrapper");
    }
    return (T[]) Array.newInstance(type, 1);
  }

  static void send(long comm, Object object, int dest, int tag) {
    PointToPoint.send(comm, new Object[] {object}, 0, 1, Type.OBJECT, dest, tag, SendMode.STANDARD);
  }

  static <T> T receive(long comm, Class<T> type, int source, int tag) {
    T[] slot = slot(type);
    PointToPoint.receive(comm, slot, 0, 1, Type.OBJECT, source, tag, StatusFactory.NONE);
    return slot[0];
  }

  static <T> T broadcast(long comm, T object, int root) {
    Object[] slot = {object};
    move(comm, Movement.BCAST, null, slot, root);
    return (T) slot[0];
  }

  static <T> List<T> gather(long comm, Movement movement, T object, int root) {
    boolean gets = movement == Movement.ALL_GATHER || root == Communicators.rank(comm);
    Object[] all = new Object[gets ? Communicators.size(comm) : 0];
    move(comm, movement, new Object[] {object}, all, root);
    return new ArrayList<>(Arrays.asList((T[]) all));
  }

  static <T> T scatter(long comm, List<? extends T> objects, int root) {
    int ranks = Communicators.size(comm);
    boolean fits = objects != null && objects.size() == ranks;
    Object[] slot = new Object[1];
    try {
      // A root without a buffer fails on every rank, so that none is left waiting.
      move(comm, Movement.SCATTER, fits ? objects.toArray() : null, slot, root);
    } catch (MPIException e) {
      if (fits || root != Communicators.rank(comm)) {
        throw e;
      }
      String given = objects == null ? "is null" : "has " + objects.size() + " entries";
      throw Errors.raise(
          comm,
          MPI.ERR_COUNT,
          "objects " + given + ", but " + ranks + " ranks need one each",
          null);
    }
    return (T) slot[0];
  }

  private static void move(long comm, Movement movement, Object[] send, Object[] recv, int root) {
    Collectives.move(comm, movement, send, 0, 1, Type.OBJECT, recv, 0, 1, Type.OBJECT, root);
  }
}
