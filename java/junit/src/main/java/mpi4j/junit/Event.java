package mpi4j.junit;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * What a rank tells of its run.
 *
 * @param id Jupiter's identifier of the test or container, or null
 * @param detail what the kind says, or null
 * @param registered the tests that Jupiter has made since the last step, which only rank 0 tells
 */
record Event(Kind kind, String id, Object detail, List<Outline> registered)
    implements Serializable {
  /** A rank waits at each kind up to {@link #ENDED} until all ranks have reached it. */
  enum Kind {
    STARTED,
    /** The detail is the reason. */
    SKIPPED,
    /** The detail is the {@link Failure}, if any. */
    FINISHED,
    /** There is a detail if the rank has found leftovers of the test. */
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
    return new Event(kind, null, detail, List.of());
  }

  static boolean anyFoundLeftovers(Event[] step) {
    return Arrays.stream(step).anyMatch(it -> it.kind == Kind.TIDIED && it.detail != null);
  }

  boolean isBareStep() {
    return id != null && detail == null && registered.isEmpty();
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
