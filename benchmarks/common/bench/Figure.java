package bench;

import java.util.Locale;

/**
 * What a case measured, as medians of its rounds. Times are nanoseconds for the row's unit.
 *
 * @param added the difference between Java's time and C's in the same round
 * @param ratio their quotient
 * @param spread half of the range between the quartiles of that quotient
 */
record Figure(double c, double java, double added, double ratio, double spread) {
  private static final String FORMAT = "c %.2f java %.2f added %.2f ratio %.3f spread %.3f";

  /** Reads what {@link #toString} wrote. */
  static Figure parse(String text) {
    String[] words = text.split(" ");
    double[] numbers = new double[words.length / 2];
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] = Double.parseDouble(words[2 * i + 1]);
    }
    return new Figure(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]);
  }

  /** For a loop that ran without C: compares it with C's time in another job. */
  Figure against(double otherC) {
    return new Figure(otherC, java, java - otherC, java / otherC, spread * java / otherC);
  }

  @Override
  public String toString() {
    return String.format(Locale.ROOT, FORMAT, c, java, added, ratio, spread);
  }
}
