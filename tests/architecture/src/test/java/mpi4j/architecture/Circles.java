package mpi4j.architecture;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.fail;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;

/** Finds circles among dependencies. A part that uses itself is not one. */
final class Circles {
  private Circles() {}

  /** Fails with the shortest circle, if there is any, and the evidence for each of its steps. */
  static void assertNone(List<Dependency> dependencies) {
    dependencies.stream()
        .map(Dependency::from)
        .distinct()
        .flatMap(start -> shortestThrough(start, dependencies).stream())
        .min(Comparator.comparingInt(List::size))
        .ifPresent(circle -> fail(describe(circle)));
  }

  /** Searches breadth first for a way back to the start. */
  private static Optional<List<Dependency>> shortestThrough(String start, List<Dependency> all) {
    Queue<List<Dependency>> ways = new ArrayDeque<>(List.of(List.of()));
    Set<String> reached = new HashSet<>();
    while (!ways.isEmpty()) {
      List<Dependency> way = ways.remove();
      String end = way.isEmpty() ? start : way.get(way.size() - 1).to();
      for (Dependency step : all) {
        if (step.from().equals(end) && !step.to().equals(end) && reached.add(step.to())) {
          List<Dependency> longer = new ArrayList<>(way);
          longer.add(step);
          if (step.to().equals(start)) {
            return Optional.of(longer);
          }
          ways.add(longer);
        }
      }
    }
    return Optional.empty();
  }

  private static String describe(List<Dependency> circle) {
    String names = circle.stream().map(step -> " -> " + step.to()).collect(joining());
    String evidence = circle.stream().map(step -> "\n  " + step.evidence()).collect(joining());
    return "there is a circle: " + circle.get(0).from() + names + evidence;
  }
}
