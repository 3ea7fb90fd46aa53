package mpi4j.internal;

import jdk.jfr.FlightRecorder;

/**
 * One call of the program, for a profile or a flight recording. Whatever its thread asks of the
 * engine until it is closed is a part of it, and so is a span within it:
 *
 * <pre>try (Span span = Span.of("sum")) { ... }</pre>
 *
 * <p>While neither runs, every span is null. So may be one that is within another.
 */
public final class Span implements AutoCloseable {
  static final boolean PROFILES = Settings.profile() != null;

  private static final boolean HAS_FLIGHT_RECORDER = hasFlightRecorder();
  private static final Span WITHOUT_EVENT = new Span(null);

  /** Whether the thread that called Init is in a span, which spares it opening those within. */
  private static boolean isOpen;

  /** The {@link CallEvent}, whose class must not be loaded before the recorder has been. */
  private final Object event;

  private Span(Object event) {
    this.event = event;
  }

  /** Begins a call with a name. */
  public static Span of(String name) {
    return areWanted() ? begun(Profile.enter(name)) : null;
  }

  /** Begins a call that Open MPI's API and the mpiJava API name differently. */
  static Span of(String openMpi, String mpiJava) {
    return areWanted() ? of(Profile.IS_MPIJAVA ? mpiJava : openMpi) : null;
  }

  /** Begins a collective of {@code TypedComm}. */
  public static Span of(TypedCall call, long comm) {
    return areWanted() ? of(call.code(), Dispatch.BLOCKING, comm, 0) : null;
  }

  /** Begins the call of a routine of the engine. */
  static Span of(int routine, int form, long owner, int tag) {
    return begun(Profile.enterCall(Frame.thread(), owner, routine, form, tag));
  }

  /** Begins a call that takes long anyway, so that its name can be looked up in the stack. */
  public static Span ofCaller() {
    return areWanted() ? begun(Profile.enterUnnamed(Frame.thread())) : null;
  }

  static boolean areWanted() {
    return (PROFILES || makesEvents()) && !(isOpen && Lifecycle.isInitThread());
  }

  /** Returns whether a flight recording may be running. */
  static boolean makesEvents() {
    return HAS_FLIGHT_RECORDER && FlightRecorder.isInitialized();
  }

  private static Span begun(boolean isOutermost) {
    if (Lifecycle.isInitThread()) {
      isOpen = true;
    }
    return isOutermost && makesEvents() ? new Span(CallEvent.start()) : WITHOUT_EVENT;
  }

  private static boolean hasFlightRecorder() {
    try {
      FlightRecorder.isInitialized();
      return true;
    } catch (LinkageError leftOutOfThisRuntime) {
      return false;
    }
  }

  @Override
  public void close() {
    try {
      if (event != null) {
        ((CallEvent) event).finish();
      }
    } finally {
      if (Lifecycle.isInitThread()) {
        isOpen = false;
      }
      Profile.leave(Frame.thread());
    }
  }
}
