package mpi;

import static mpi4j.internal.Operation.ALLGATHER;
import static mpi4j.internal.Operation.BCAST;
import static mpi4j.internal.Operation.RECV;
import static mpi4j.internal.Operation.SCATTER;
import static mpi4j.internal.Operation.SEND;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import mpi4j.internal.Call;
import mpi4j.internal.Communicators;
import mpi4j.internal.Errors;
import mpi4j.internal.Operation;

/** Puts single objects and lists into the arrays in which the runtime moves objects. */
@SuppressWarnings("unchecked") // All ranks of a collective name the same type.
final class SingleObjects {
  private static final mpi4j.internal.Datatype OBJECT = mpi4j.internal.Datatype.OBJECT;

  private SingleObjects() {}

  /** Returns an array for one object, so that the runtime checks the class of what arrives. */
  static <T> T[] slot(Class<T> type) {
    if (Errors.require(type, "type").isPrimitive()) {
      throw Errors.raise(MPI.ERR_TYPE, type + " is not a class of objects: name its wrapper");
    }
    return (T[]) Array.newInstance(type, 1);
  }

  static void send(long comm, Object object, int dest, int tag) {
    Call.of(SEND, comm)
        .send(new Object[] {object}, 0, 1, OBJECT)
        .to(dest, tag)
        .named("sendObject")
        .run();
  }

  static <T> T receive(long comm, Class<T> type, int source, int tag) {
    T[] slot = slot(type);
    Call.of(RECV, comm).receive(slot, 0, 1, OBJECT).from(source, tag).named("recvObject").run();
    return slot[0];
  }

  static <T> T broadcast(long comm, T object, int root) {
    Object[] slot = {object};
    move(comm, BCAST, null, slot, root);
    return (T) slot[0];
  }

  static <T> List<T> gather(long comm, Operation operation, T object, int root) {
    boolean gets = operation == ALLGATHER || root == Communicators.rank(comm);
    Object[] all = new Object[gets ? Communicators.size(comm) : 0];
    move(comm, operation, new Object[] {object}, all, root);
    return new ArrayList<>(Arrays.asList((T[]) all));
  }

  static <T> T scatter(long comm, List<? extends T> objects, int root) {
    int ranks = Communicators.size(comm);
    boolean fits = objects != null && objects.size() == ranks;
    Object[] slot = new Object[1];
    try {
      // A root without a buffer fails on every rank, so that none is left waiting.
      move(comm, SCATTER, fits ? objects.toArray() : null, slot, root);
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

  private static String nameOf(Operation operation) {
    return switch (operation) {
      case BCAST -> "bcastObject";
      case GATHER -> "gatherObjects";
      case SCATTER -> "scatterObjects";
      default -> "allGatherObjects";
    };
  }

  private static void move(long comm, Operation operation, Object[] send, Object[] recv, int root) {
    Call.of(operation, comm)
        .send(send, 0, 1, OBJECT)
        .receive(recv, 0, 1, OBJECT)
        .root(root)
        .named(nameOf(operation))
        .run();
  }
}
