import java.util.Arrays;
import java.util.Objects;

/** Compares results, without a library. */
final class Check {
  private Check() {}

  static void equal(Object expected, Object actual) {
    if (!Objects.deepEquals(expected, actual)) {
      throw new AssertionError(
          "these differ: " + Arrays.deepToString(new Object[] {expected, actual}));
    }
  }
}
