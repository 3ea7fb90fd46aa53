package mpi4j.junit;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Map;
import org.junit.platform.engine.UniqueId;

/**
 * What a rank tells of its run.
 *
 * @param id Jupiter's identifier of the test or container, or null
 * @param detail what the kind says, or null
 */
record Event(Kind kind, UniqueId id, Object detail) implements Serializable {
  /** A rank waits at each kind up to {@link #ENDED} until all ranks have reached it. */
  enum Kind {
    /** Jupiter has made a test as it ran. The detail is its {@link Outline}. */
    REGISTERED,
    STARTED,
    /** The detail is the reason. */
    SKIPPED,
    /** The detail is the {@link Failure}, if any. */
    FINISHED,
    /** The detail is whether the rank has found leftovers of the test. */
    TIDIED,
    /** The rank has nothing to run. The detail is the {@link Failure} of Jupiter itself, if any. */
    ENDED,
    /** A {@link Failure}, told before the clean-up methods that may wait for other ranks. */
    FAILING,
    /** The detail is the map that a test gave its {@code TestReporter}. */
    PUBLISHED,
    /** The detail is the text of the rank's stacks. */
    STACKS,
    /** The rank has connected. The detail is its number. */
    CONNECTED,
    /** The rank's process is gone. */
    LOST
  }

  static Event of(Kind kind, Object detail) {
    return new Event(kind, null, detail);
  }

  static boolean anyFoundLeftovers(Event[] step) {
    return Arrays.stream(step).anyMatch(it -> it.kind == Kind.TIDIED && (Boolean) it.detail);
  }

  boolean isStep() {
    return kind.compareTo(Kind.ENDED) <= 0;
  }

  /** Returns the failure that this event tells of, or null. */
  Failure failure() {
    return detail instanceof Failure failure ? failure : null;
  }

  @SuppressWarnings("unchecked")
  Map<String, String> entries() {
    return (Map<String, String>) detail;
  }

  @Override
  public String toString() {
    return kind + (id == null ? "" : " " + id);
  }
}
