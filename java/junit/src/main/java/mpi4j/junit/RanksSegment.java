package mpi4j.junit;

import org.junit.platform.engine.UniqueId;

/**
 * The segment that follows the test class in our identifiers, such as {@code [ranks:2 test-template
 * sums()]}. It holds Jupiter's segment, and does not stand in front of it, because JUnit's
 * listeners take each segment for one level of the tree.
 */
final class RanksSegment {
  private static final String TYPE = "ranks";

  private RanksSegment() {}

  static UniqueId append(UniqueId id, int ranks, UniqueId.Segment jupiters) {
    return id.append(TYPE, ranks + " " + jupiters.getType() + " " + jupiters.getValue());
  }

  /** Returns whether our identifier names this number of ranks, or none. */
  static boolean admits(UniqueId ours, int ranks) {
    return ours.getSegments().stream()
        .filter(segment -> segment.getType().equals(TYPE))
        .allMatch(segment -> words(segment)[0].equals(Integer.toString(ranks)));
  }

  /** Appends Jupiter's part of one of our segments. A bare {@code [ranks:2]} has none. */
  static UniqueId appendJupitersPart(UniqueId id, UniqueId.Segment ours) {
    if (!ours.getType().equals(TYPE)) {
      return id.append(ours);
    }
    String[] words = words(ours);
    return words.length < 3 ? id : id.append(words[1], words[2]);
  }

  private static String[] words(UniqueId.Segment segment) {
    return segment.getValue().split(" ", 3);
  }
}
