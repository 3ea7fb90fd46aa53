package mpi4j.grid;

import java.util.Arrays;

/** Turns a coordinate into the index of the nearest cell. */
final class Axis {
  /** Keeps the ends of a cell-centred range from rounding to the next cell out. */
  private static final double ALMOST_HALF = 0.5 - 1e-10;

  /** How far off its place rounding may put a coordinate of an even axis, at most, in steps. */
  private static final double MOST_ROUNDING = 0.01;

  final int count;
  private final double first;
  private final double step;

  /** The count as a double if the axis is even, else 0: the limit of the quick formula. */
  private final double evenCount;

  /** The file's coordinates times {@link #sign}, so that they rise. Null for 0, 1, 2 and so on. */
  private final double[] rising;

  private final double sign;

  /** Makes the axis with the coordinates 0, 1, 2 and so on. */
  Axis(int count) {
    this(count, 0, 1, null);
  }

  private Axis(int count, double first, double step, double[] coordinates) {
    this.count = count;
    this.first = first;
    this.step = count == 1 ? Double.POSITIVE_INFINITY : step;
    sign = Math.signum(step);
    evenCount = coordinates == null || isEven(coordinates, step) ? count : 0;
    rising = coordinates == null ? null : Arrays.stream(coordinates).map(c -> c * sign).toArray();
  }

  /**
   * Returns the axis with these coordinates.
   *
   * @throws IllegalArgumentException unless they are finite, and all rise or all fall
   */
  static Axis of(double[] coordinates) {
    int count = coordinates.length;
    if (count == 1) {
      return new Axis(1);
    }
    double direction = Math.signum(coordinates[1] - coordinates[0]);
    for (int i = 1; i < count; i++) {
      double gap = (coordinates[i] - coordinates[i - 1]) * direction;
      if (!(gap > 0 && Double.isFinite(gap))) {
        throw new IllegalArgumentException(
            "at index " + i + ", " + coordinates[i] + " follows " + coordinates[i - 1]);
      }
    }
    double step = (coordinates[count - 1] - coordinates[0]) / (count - 1);
    return new Axis(count, coordinates[0], step, coordinates);
  }

  /** Returns whether the coordinates are equally spaced but for the rounding of their type. */
  private static boolean isEven(double[] coordinates, double step) {
    double largest =
        Math.max(Math.abs(coordinates[0]), Math.abs(coordinates[coordinates.length - 1]));
    boolean areFloats = Arrays.stream(coordinates).allMatch(c -> c == (float) c);
    double rounding = areFloats ? 2 * Math.ulp((float) largest) : 64 * Math.ulp(largest);
    double tolerance = Math.min(rounding, MOST_ROUNDING * Math.abs(step));
    for (int i = 0; i < coordinates.length; i++) {
      if (Math.abs(coordinates[i] - (coordinates[0] + i * step)) > tolerance) {
        return false;
      }
    }
    return true;
  }

  /**
   * Returns the index of the nearest coordinate, and of two the higher. For NaN or a position
   * outside the axis it returns the complement of an end's index.
   */
  int index(double position) {
    double cell = (position - first) / step + 0.5;
    return cell >= 0 && cell < evenCount ? (int) cell : search(position, cell);
  }

  /** Serves uneven axes, and what lies at or beyond the ends of any. */
  private int search(double position, double guess) {
    if (Double.isNaN(position)) {
      return ~0;
    } else if (count == 1) {
      return 0;
    }
    double p = position * sign;
    int last = count - 1;
    if (p <= at(0)) {
      return p >= at(0) - 0.5 * endStep(0) ? 0 : ~0;
    } else if (p >= at(last)) {
      // Far from zero, the two sums can round to the same number.
      double end = endStep(last - 1);
      return p < at(last) + 0.5 * end || p <= at(last) + ALMOST_HALF * end ? last : ~last;
    }
    // Axes that are nearly even are common, and there the guess is right.
    int below = Math.max(0, Math.min(last - 1, (int) (guess - 0.5)));
    if (p < at(below) || p >= at(below + 1)) {
      int found = Arrays.binarySearch(rising, p);
      below = found >= 0 ? found : ~found - 1;
    }
    return p - at(below) < at(below + 1) - p ? below : below + 1;
  }

  /** Returns the index on the other side of a position from its nearest, or that at an end. */
  int opposite(double position, int nearest) {
    int side = (int) Math.signum(position * sign - at(nearest));
    return Math.max(0, Math.min(count - 1, nearest + side));
  }

  /** Returns how far a position is along the way from one index to another, from 0 to 1. */
  double fraction(double position, int from, int to) {
    return from == to ? 0 : (position * sign - at(from)) / (at(to) - at(from));
  }

  double min(ValuePosition values) {
    return count == 1 ? Double.NEGATIVE_INFINITY : Math.min(start(values), end(values));
  }

  double max(ValuePosition values) {
    return count == 1 ? Double.POSITIVE_INFINITY : Math.max(start(values), end(values));
  }

  /** Returns the mean distance between coordinates. */
  double delta() {
    return Math.abs(step);
  }

  private double start(ValuePosition values) {
    return (at(0) - margin(values) * endStep(0)) * sign + 0.0;
  }

  private double end(ValuePosition values) {
    return (at(count - 1) + margin(values) * endStep(count - 2)) * sign + 0.0;
  }

  private static double margin(ValuePosition values) {
    return values == ValuePosition.CELL_CENTERED ? ALMOST_HALF : 0;
  }

  /** Returns the width of the cell at an end, given the lower of the two indexes there. */
  private double endStep(int lower) {
    return evenCount > 0 ? delta() : at(lower + 1) - at(lower);
  }

  private double at(int index) {
    return rising == null ? index : rising[index];
  }
}
