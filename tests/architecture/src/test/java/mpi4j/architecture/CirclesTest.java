package mpi4j.architecture;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CirclesTest {
  @Test
  void aCircleFailsWithItsStepsAndNotTheWayToIt() {
    assertEquals(
        "there is a circle: b -> c -> d -> b\n  b uses c\n  c uses d\n  d uses b",
        failure("a uses b", "b uses c", "c uses e", "c uses d", "d uses b"));
  }

  @Test
  void theShortestCircleIsShown() {
    assertEquals(
        "there is a circle: c -> d -> c\n  c uses d\n  d uses c",
        failure("a uses b", "b uses c", "c uses a", "c uses d", "d uses c"));
  }

  @Test
  void twoWaysToOnePartAndAPartThatUsesItselfAreNoCircles() {
    List<Dependency> diamond = parse("a uses b", "a uses c", "b uses d", "c uses d", "d uses d");

    assertDoesNotThrow(() -> Circles.assertNone(diamond));
  }

  private static String failure(String... uses) {
    return assertThrows(AssertionError.class, () -> Circles.assertNone(parse(uses))).getMessage();
  }

  private static List<Dependency> parse(String... uses) {
    return Stream.of(uses)
        .map(use -> new Dependency(use.split(" ")[0], use.split(" ")[2], use))
        .toList();
  }
}
