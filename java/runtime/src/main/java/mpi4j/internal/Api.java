package mpi4j.internal;

import mpi4j.Communicator;

/** What the runtime needs of the API above it. Each API has one subclass, {@code mpi.Binding}. */
public abstract class Api {
  private static Api current;

  private static final class Objects {
    static final ObjectCalls CALLS = current().objectCalls();
  }

  /** For the two bindings. */
  protected Api() {}

  /** Returns the API on the class path. */
  public static synchronized Api current() {
    if (current == null) {
      try {
        var constructor = Class.forName("mpi.Binding").getDeclaredConstructor();
        constructor.setAccessible(true);
        current = (Api) constructor.newInstance();
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(
            "no MPI API is on the class path: add mpi4j-openmpi (mpi.jar) or mpi4j-mpijava"
                + " (mpj.jar)",
            e);
      }
    }
    return current;
  }

  /** Returns whether this is the mpiJava API, and not Open MPI's. */
  public abstract boolean isMpiJava();

  /** Returns the API's {@code MPIException}. The name of the call and the cause may be null. */
  public abstract RuntimeException exception(
      int errorClass, String call, String message, Throwable cause);

  /** Translates a destination from the API's numbering to {@link Numbering}. */
  public int destination(int rank) {
    return rank;
  }

  /** Translates a source likewise. */
  public int source(int rank) {
    return rank;
  }

  /** Translates a receive's tag likewise. */
  public int tag(int tag) {
    return tag;
  }

  /** Translates the source of a status to the API's numbering. */
  public int foundSource(int rank) {
    return rank;
  }

  /** Translates the tag of a status likewise. */
  public int foundTag(int tag) {
    return tag;
  }

  /** Returns what makes calls on objects, which stands on the runtime's own calls. */
  protected abstract ObjectCalls objectCalls();

  /** Returns a message with the name of its call in front, if that is known. */
  protected static String named(String call, String message) {
    return call == null ? message : call + ": " + message;
  }

  static ObjectCalls objects() {
    return Objects.CALLS;
  }

  /** Returns the API's object for an intracommunicator's handle, or its answer for none. */
  public abstract Communicator intracommunicator(long handle);
}
