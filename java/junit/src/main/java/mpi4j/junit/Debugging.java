package mpi4j.junit;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import mpi4j.internal.loader.DebuggedRank;

/** What a run does for a debugger, wherever its ranks come from. */
final class Debugging {
  /** Build tools keep {@code System.err} for their reports, and would leave the user waiting. */
  private static final PrintStream TERMINAL =
      new PrintStream(new FileOutputStream(FileDescriptor.err));

  private Debugging() {}

  /**
   * Returns the rank that the user asks to debug, or null.
   *
   * @throws IllegalArgumentException if the property has a bad value, or no test has such a rank
   */
  static DebuggedRank requested(int mostRanks) {
    String value = System.getProperty(DebuggedRank.PROPERTY);
    if (value == null) {
      return null;
    }
    String option = "-D" + DebuggedRank.PROPERTY;
    DebuggedRank debugged = DebuggedRank.parse(option, value);
    if (debugged.rank() >= mostRanks) {
      throw new IllegalArgumentException(
          "%s names rank %d, but the largest of these tests has %s, counted from 0"
              .formatted(option, debugged.rank(), Node.count(mostRanks)));
    }
    return debugged;
  }

  static boolean hasAgent() {
    return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .anyMatch(option -> option.matches(DebuggedRank.AGENT));
  }

  /** Returns JUnit's configuration parameters with its own {@code @Timeout} turned off. */
  static Map<String, String> withoutTimeouts(Map<String, String> settings) {
    Map<String, String> changed = new HashMap<>(settings);
    changed.put("junit.jupiter.execution.timeout.mode", "disabled");
    return changed;
  }

  /** A failure that strands other ranks ends no test under a debugger, so it is told at once. */
  static void tellFailure(int rank, Failure failure) {
    if (!failure.isAssumption()) {
      say("rank " + rank + " has failed: " + failure.text());
    }
  }

  static void say(String sentence) {
    // One write, so that the texts of several ranks do not mingle.
    TERMINAL.writeBytes(("mpi4j: " + sentence + "\n").getBytes());
  }
}
