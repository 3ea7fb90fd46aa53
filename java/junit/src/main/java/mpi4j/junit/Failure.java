package mpi4j.junit;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.opentest4j.AssertionFailedError;
import org.opentest4j.TestAbortedException;

/**
 * A throwable as plain data, which can travel whatever its class holds.
 *
 * @param isAssumption whether it aborts the test, and does not fail it
 * @param values the expected and the actual value, for tools that show their difference, or none
 * @param cause its cause, or null
 */
record Failure(
    boolean isAssumption,
    String text,
    List<String> values,
    StackTraceElement[] stack,
    Failure cause,
    List<Failure> suppressed)
    implements Serializable {
  static Failure of(Throwable thrown) {
    return of(thrown, thrown instanceof TestAbortedException);
  }

  static Failure of(Throwable thrown, boolean isAssumption) {
    return of(thrown, isAssumption, Collections.newSetFromMap(new IdentityHashMap<>()));
  }

  private static Failure of(Throwable thrown, boolean isAssumption, Set<Throwable> seen) {
    seen.add(thrown);
    Throwable cause = thrown.getCause();
    List<Failure> suppressed = new ArrayList<>();
    for (Throwable other : thrown.getSuppressed()) {
      if (!seen.contains(other)) {
        suppressed.add(of(other, false, seen));
      }
    }
    List<String> values =
        thrown instanceof AssertionFailedError error
                && error.isExpectedDefined()
                && error.isActualDefined()
            ? List.of(
                error.getExpected().getStringRepresentation(),
                error.getActual().getStringRepresentation())
            : List.of();
    boolean speaksForItself =
        (isAssumption || thrown instanceof AssertionError) && thrown.getMessage() != null;
    return new Failure(
        isAssumption,
        speaksForItself ? thrown.getMessage() : thrown.toString(),
        values,
        thrown.getStackTrace(),
        cause == null || seen.contains(cause) ? null : of(cause, false, seen),
        suppressed);
  }

  /** Returns a failure of the job as a whole, for which our own stack would only be noise. */
  static Throwable ofJob(String message) {
    Throwable failure = new AssertionFailedError(message);
    failure.setStackTrace(new StackTraceElement[0]);
    return failure;
  }

  /**
   * Returns one throwable for the failures of all ranks, or null if there is none. It is that of
   * the lowest rank, with the others suppressed, and any failure outweighs an assumption.
   */
  static Throwable merge(Failure[] byRank) {
    Throwable merged = null;
    for (boolean assumptions : new boolean[] {false, true}) {
      for (int rank = 0; rank < byRank.length; rank++) {
        if (byRank[rank] != null && byRank[rank].isAssumption == assumptions) {
          Throwable thrown = byRank[rank].revive("rank " + rank + " of " + byRank.length + ": ");
          if (merged == null) {
            merged = thrown;
          } else {
            merged.addSuppressed(thrown);
          }
        }
      }
    }
    return merged;
  }

  private Throwable revive(String prefix) {
    Throwable reason = cause == null ? null : cause.revive("");
    Throwable thrown =
        isAssumption
            ? new TestAbortedException(prefix + text, reason)
            : values.isEmpty()
                ? new AssertionFailedError(prefix + text, reason)
                : new AssertionFailedError(prefix + text, values.get(0), values.get(1), reason);
    thrown.setStackTrace(stack);
    suppressed.forEach(other -> thrown.addSuppressed(other.revive("")));
    return thrown;
  }
}
