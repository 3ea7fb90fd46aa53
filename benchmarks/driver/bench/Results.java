package bench;

import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** What the jobs measured: for each row, a figure from each column that has one. */
final class Results {
  /** A case, what holds its data, and their number in doubles. */
  record Row(String title, String storage, int count) {
    String size() {
      int bytes = count * Double.BYTES;
      return bytes >= 1 << 20
          ? (bytes >> 20) + " MiB"
          : bytes >= 1 << 10 ? (bytes >> 10) + " KiB" : bytes + " B";
    }
  }

  /** The quartiles of a ratio, and the median nanoseconds of the loop and of its baseline. */
  record Figure(double low, double ratio, double high, double nanos, double baselineNanos) {}

  final Set<String> columns = new LinkedHashSet<>();
  final Map<Row, Map<String, Figure>> rows = new LinkedHashMap<>();

  /** Takes the rows that a job printed. */
  void add(String column, List<String> lines) {
    for (String line : lines) {
      String[] fields = line.split("\t");
      if (fields[0].equals("row")) {
        double[] all =
            Arrays.stream(fields[4].split(" ")).mapToDouble(Double::parseDouble).toArray();
        Row row = new Row(fields[1], fields[2], Integer.parseInt(fields[3]));
        columns.add(column);
        rows.computeIfAbsent(row, absent -> new HashMap<>())
            .put(column, new Figure(all[0], all[1], all[2], all[3], all[4]));
      }
    }
  }

  /** For a column whose loops had no baseline: divides its times by another column's baseline. */
  void rebase(String column, String on) {
    for (Map<String, Figure> figures : rows.values()) {
      Figure own = figures.get(column);
      if (own != null) {
        double baseline = figures.get(on).baselineNanos;
        double ratio = own.nanos / baseline;
        figures.put(
            column, new Figure(own.low * ratio, ratio, own.high * ratio, own.nanos, baseline));
      }
    }
  }

  /** Returns a Markdown table of the ratios in the rows of some storages. */
  String table(List<String> storages) {
    return table(
        row -> storages.contains(row.storage),
        figure ->
            String.format(
                Locale.ROOT,
                figure.ratio < 20 ? "%.2f ±%.2f" : "%,.0f ±%,.0f",
                figure.ratio,
                (figure.high - figure.low) / 2));
  }

  /** Returns a table of each job's own baseline in nanoseconds, and of what Java adds to it. */
  String costs(Predicate<Row> includes) {
    return table(
        includes,
        figure ->
            String.format(
                Locale.ROOT,
                "%,.0f %+,.0f",
                figure.baselineNanos,
                figure.baselineNanos * (figure.ratio - 1)));
  }

  /** Shows the columns that have any of the rows. */
  private String table(Predicate<Row> includes, Function<Figure, String> cell) {
    List<Row> chosen = rows.keySet().stream().filter(includes).toList();
    List<String> shown =
        columns.stream()
            .filter(column -> chosen.stream().anyMatch(row -> rows.get(row).containsKey(column)))
            .toList();
    StringBuilder table =
        new StringBuilder("| Case | Size | Baseline, us | " + String.join(" | ", shown) + " |\n");
    table.append("|---".repeat(shown.size() + 3)).append("|\n");
    for (Row row : chosen) {
      Map<String, Figure> figures = rows.get(row);
      Figure first =
          shown.stream().map(figures::get).filter(Objects::nonNull).findFirst().orElseThrow();
      table.append(
          String.format(
              Locale.ROOT,
              "| %s | %s | %,.2f |",
              row.title,
              row.size(),
              first.baselineNanos / 1e3));
      for (String column : shown) {
        Figure figure = figures.get(column);
        table.append(figure == null ? " |" : " " + cell.apply(figure) + " |");
      }
      table.append('\n');
    }
    return table.toString();
  }
}
