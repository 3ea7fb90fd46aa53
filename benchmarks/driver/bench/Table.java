package bench;

import java.util.List;
import java.util.Locale;

/** A Markdown table under a heading. */
final class Table {
  private final StringBuilder text = new StringBuilder();
  private boolean hasRows;

  Table(String heading, List<String> columns) {
    text.append("\n### ").append(heading).append("\n\n");
    line(columns);
    text.append("|---".repeat(columns.size())).append("|\n");
  }

  static String format(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }

  void add(List<String> cells) {
    hasRows = true;
    line(cells);
  }

  private void line(List<String> cells) {
    text.append("| ").append(String.join(" | ", cells)).append(" |\n");
  }

  /** Returns the Markdown, which is empty if the table has no rows. */
  @Override
  public String toString() {
    return hasRows ? text.toString() : "";
  }
}
