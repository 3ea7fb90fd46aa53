package mpi4j.grid;

import java.util.Arrays;

/** Turns a coordinate into the index of the nearest cell. */
final class Axis {
  /** Keeps the ends of a cell-centred range from rounding to the next cell out. */
  private static final double ALMOST_HALF = 0.5 - 1e-10;

  /** How far off its place rounding may put a coordinate of an even axis, at most, in steps. */
  private static final double MOST_ROUNDING = 0.01;

  /** The degrees after which longitudes repeat. */
  private static final double TURN = 360;

  /** Ends that are fewer steps apart than this, across the seam, have no cell missing between. */
  private static final double WIDEST_SEAM = 1.5;

  final int count;
  private final double first;
  private final double step;

  private final boolean isEven;

  // The quick formula holds for results from the one to the other. On an uneven axis, for none.
  private final double quickFrom;
  private final double quickTo;

  /** The file's coordinates times {@link #sign}, so that they rise. Null for 0, 1, 2 and so on. */
  private final double[] rising;

  private final double sign;

  /** Whether positions that differ by whole turns are the same. */
  private final boolean wraps;

  /** The way from the last cell on to the first, if the axis goes all round. Else infinite. */
  private final double seam;

  /** Makes the axis with the coordinates 0, 1, 2 and so on. */
  Axis(int count) {
    this(count, 0, 1, null, false);
  }

  private Axis(int count, double first, double step, double[] coordinates, boolean wraps) {
    this.count = count;
    this.first = first;
    this.step = count == 1 ? Double.POSITIVE_INFINITY : step;
    this.wraps = wraps;
    sign = Math.signum(step);
    rising = coordinates == null ? null : Arrays.stream(coordinates).map(c -> c * sign).toArray();
    seam = wraps ? seam(rising) : Double.POSITIVE_INFINITY;
    // Across a narrow seam, the cell at one end is nearest to a part of the other's half step.
    boolean isNarrow = seam > 0 && seam < (1 - MOST_ROUNDING) * Math.abs(step);
    isEven = coordinates == null || isEven(coordinates, step);
    quickFrom = isNarrow ? 0.5 : 0;
    quickTo = isEven ? count - quickFrom : 0;
  }

  /**
   * Returns the axis with these coordinates.
   *
   * @throws IllegalArgumentException unless they are finite, and all rise or all fall
   */
  static Axis of(double[] coordinates) {
    return of(coordinates, false);
  }

  private static Axis of(double[] coordinates, boolean wraps) {
    int count = coordinates.length;
    if (count == 1) {
      return new Axis(1);
    }
    int i = firstOutOfOrder(coordinates);
    if (i < count) {
      throw new IllegalArgumentException(
          "at index " + i + ", " + coordinates[i] + " follows " + coordinates[i - 1]);
    }
    double step = (coordinates[count - 1] - coordinates[0]) / (count - 1);
    return new Axis(count, coordinates[0], step, coordinates, wraps);
  }

  /** As {@link #of}, for degrees that wrap. They may cross the seam, as 350, 0, 10 do. */
  static Axis ofLongitudes(double[] degrees) {
    double[] continued = degrees.clone();
    for (int i = 1; i < degrees.length; i++) {
      continued[i] -= TURN * Math.rint((degrees[i] - continued[i - 1]) / TURN);
    }
    boolean crossesSeam =
        firstOutOfOrder(degrees) < degrees.length && firstOutOfOrder(continued) == degrees.length;
    return of(crossesSeam ? continued : degrees, true);
  }

  /** Returns the index at which coordinates stop rising or falling, or their count. */
  private static int firstOutOfOrder(double[] coordinates) {
    for (int i = 1; i < coordinates.length; i++) {
      double direction = Math.signum(coordinates[1] - coordinates[0]);
      double gap = (coordinates[i] - coordinates[i - 1]) * direction;
      if (!(gap > 0 && Double.isFinite(gap))) {
        return i;
      }
    }
    return coordinates.length;
  }

  private static double seam(double[] rising) {
    int last = rising.length - 1;
    double gap = TURN - (rising[last] - rising[0]);
    double step = Math.max(rising[1] - rising[0], rising[last] - rising[last - 1]);
    return gap < WIDEST_SEAM * step ? gap : Double.POSITIVE_INFINITY;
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
    return cell >= quickFrom && cell < quickTo ? (int) cell : search(position);
  }

  /** Serves uneven axes, and what lies at or beyond the ends of any. */
  private int search(double position) {
    if (Double.isNaN(position)) {
      return ~0;
    } else if (count == 1) {
      return 0;
    }
    double p = along(position);
    int last = count - 1;
    boolean isOnCircle = Double.isFinite(seam) && Double.isFinite(p);
    if (p <= at(0)) {
      return isOnCircle || p >= at(0) - 0.5 * endStep(0) ? 0 : ~0;
    } else if (p >= at(last)) {
      // Far from zero, the two sums can round to the same number.
      double end = endStep(last - 1);
      boolean isNear = p < at(last) + 0.5 * end || p <= at(last) + ALMOST_HALF * end;
      return isOnCircle || isNear ? last : ~last;
    }
    // Axes that are nearly even are common, and there the guess is right.
    int below = Math.max(0, Math.min(last - 1, (int) ((p - at(0)) / delta())));
    if (p < at(below) || p >= at(below + 1)) {
      int found = Arrays.binarySearch(rising, p);
      below = found >= 0 ? found : ~found - 1;
    }
    return p - at(below) < at(below + 1) - p ? below : below + 1;
  }

  /**
   * Returns a position as {@link #rising} has it. A longitude beyond the ends is moved by whole
   * turns to where it is nearest to the middle of the axis.
   */
  private double along(double position) {
    double p = position * sign;
    if (!wraps || p >= at(0) && p <= at(count - 1) || Double.isInfinite(p)) {
      return p;
    }
    double opposite = (at(0) + at(count - 1) - TURN) / 2;
    double reduced = p % TURN;
    return reduced - TURN * Math.floor((reduced - opposite) / TURN);
  }

  /** Returns the index on the other side of a position from its nearest, or that at an open end. */
  int opposite(double position, int nearest) {
    double p = along(position);
    int next = nearest + (int) Math.signum(p - at(nearest));
    if (next >= 0 && next < count) {
      return next;
    }
    return Double.isFinite(seam) && Double.isFinite(p) ? Math.floorMod(next, count) : nearest;
  }

  /** Returns how far a position is along the way from its nearest index to the opposite one. */
  double fraction(double position, int nearest) {
    int opposite = opposite(position, nearest);
    double offset = along(position) - at(nearest);
    double way = at(opposite) - at(nearest);
    boolean crossesSeam = offset * way < 0;
    return opposite == nearest ? 0 : crossesSeam ? Math.abs(offset) / seam : offset / way;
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
    return isEven ? delta() : at(lower + 1) - at(lower);
  }

  private double at(int index) {
    return rising == null ? index : rising[index];
  }
}
