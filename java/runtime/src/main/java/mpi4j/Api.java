package mpi4j;

/** What the runtime needs of the API above it. Each API has one subclass, {@code mpi.Binding}. */
public abstract class Api {
  private static Api current;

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

  /** Returns the API's {@code MPIException}. The cause may be null. */
  public abstract RuntimeException exception(int errorClass, String message, Throwable cause);

  /** Returns the API's object for an intracommunicator's handle, or its answer for none. */
  public abstract Communicator intracommunicator(long handle);
}
