package mpi4j.internal;

import java.util.Objects;

/** The one place where a failure becomes the API's exception, or the end of the job. */
public final class Errors {
  /** The cause of the exception with which another thread's Finalize ends a wait. */
  static final class Interruption extends Exception {
    private static final long serialVersionUID = 1L;

    Interruption() {
      super("Finalize was called on another thread", null, false, false);
    }
  }

  /** The methods with which a thread listens for messages. */
  private static final String LISTENING = "(?i)[im]*(recv|receive.*|probe)|a?wait.*|test.*";

  private Errors() {}

  /** As {@link #raise(long, int, String, Throwable)}, under the world's handler. */
  public static RuntimeException raise(int errorClass, String message) {
    return raise(Handles.NULL, errorClass, message, null);
  }

  /**
   * Returns the exception to throw, with the call's name in front of the message. If the handler of
   * {@code owner} makes errors fatal, it ends the job instead.
   */
  public static RuntimeException raise(
      long owner, int errorClass, String message, Throwable cause) {
    if (errorClass == ErrorClass.INTERRUPTED) {
      return raise(owner, ErrorClass.OTHER, message, new Interruption());
    }
    String call = call();
    boolean isCutOff = errorClass == ErrorClass.STATE && Lifecycle.isFinalizedByAnother();
    if (isCutOff && call != null && call.matches(LISTENING)) {
      // Whether Finalize finds a listener in its call or just before it is a matter of luck.
      return Api.current().exception(errorClass, call, message, new Interruption());
    }
    RuntimeException error = Api.current().exception(errorClass, call, message, cause);
    if (Lifecycle.isRunning() && Environment.isFatal(owner)) {
      UncaughtHandler.abort("MPI errors are fatal", error, errorClass);
    }
    return error;
  }

  /** Returns the argument, unless it is null. */
  public static <T> T require(T argument, String name) {
    if (argument == null) {
      throw raise(ErrorClass.ARG, name + " is null");
    }
    return argument;
  }

  /** Throws what a user's function threw, unchanged. */
  public static RuntimeException rethrow(Throwable failure) {
    if (failure instanceof Error error) {
      throw error;
    }
    throw failure instanceof RuntimeException exception
        ? exception
        : raise(Handles.NULL, ErrorClass.OTHER, failure.toString(), failure);
  }

  /** Returns a failure's text, or its class's name if the program's code gives none. */
  public static String textOf(Throwable failure) {
    try {
      return Objects.requireNonNull(failure.toString());
    } catch (RuntimeException | Error e) {
      return failure.getClass().getName();
    }
  }

  /** Finds the API method that the program called. Looking it up on failure keeps calls free. */
  private static String call() {
    String call = null;
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      String owner = frame.getClassName();
      if (Site.raisesErrors(owner)) {
        call = Site.nameOf(frame);
      } else if (call != null && !owner.startsWith("mpi4j.")) {
        break;
      }
    }
    return call;
  }
}
