package bench;

import java.util.List;
import java.util.Locale;

/** Draws the ratios of one case against message size, as SVG with logarithmic axes. */
final class Plot {
  private static final List<String> COLOURS =
      List.of(
          "#0072b2", "#56b4e9", "#009e73", "#8fd0a8", "#cc79a7", "#7b3294", "#d55e00", "#e69f00");
  private static final int LEFT = 60;
  private static final int RIGHT = 440;
  private static final int TOP = 45;
  private static final int BOTTOM = 285;
  private static final double LOWEST = 0.5;
  private static final double HIGHEST = 16;

  private final StringBuilder svg = new StringBuilder();
  private final List<Results.Row> rows;
  private final double highest;

  private Plot(List<Results.Row> rows, double highest) {
    this.rows = rows;
    this.highest = highest;
  }

  static String of(Results results, String title, String storage) {
    List<Results.Row> rows =
        results.rows.keySet().stream()
            .filter(row -> row.title().equals(title) && row.storage().equals(storage))
            .toList();
    // MPJ Express would flatten all other lines.
    List<String> columns =
        results.columns.stream()
            .filter(
                column ->
                    rows.stream()
                        .map(row -> results.rows.get(row).get(column))
                        .allMatch(figure -> figure != null && figure.ratio() <= HIGHEST))
            .toList();
    double most =
        rows.stream()
            .flatMap(row -> columns.stream().map(results.rows.get(row)::get))
            .mapToDouble(Results.Figure::ratio)
            .max()
            .orElse(1);
    Plot plot = new Plot(rows, Math.max(2, most * 1.1));
    plot.draw(
        "<svg xmlns='http://www.w3.org/2000/svg' width='740' height='320' font-family='sans-serif'"
            + " font-size='13'>");
    plot.draw("<rect width='740' height='320' fill='white'/>");
    plot.draw(
        "<text x='%d' y='24' font-size='15'>%s on double[], two ranks: time over C's</text>",
        LEFT, title);
    plot.axes();
    int line = 0;
    for (String column : columns) {
      plot.series(
          column, line++, rows.stream().map(row -> results.rows.get(row).get(column)).toList());
    }
    plot.draw("</svg>");
    return plot.svg.toString();
  }

  private void axes() {
    for (double ratio = LOWEST; ratio <= highest; ratio *= 2) {
      draw(
          "<path d='M%d %.1fH%d' stroke='%s'/>",
          LEFT, y(ratio), RIGHT, ratio == 1 ? "black" : "#ddd");
      draw(
          "<text x='%d' y='%.1f' text-anchor='end'>%s</text>",
          LEFT - 8, y(ratio) + 4, ratio < 1 ? ratio : Integer.toString((int) ratio));
    }
    for (int i = 0; i < rows.size(); i++) {
      draw(
          "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>",
          x(i), BOTTOM + 20, rows.get(i).size());
    }
  }

  private void series(String name, int line, List<Results.Figure> figures) {
    String colour = COLOURS.get(line % COLOURS.size());
    StringBuilder points = new StringBuilder();
    for (int i = 0; i < figures.size(); i++) {
      points.append(String.format(Locale.ROOT, "%.1f,%.1f ", x(i), y(figures.get(i).ratio())));
    }
    draw("<polyline points='%s' fill='none' stroke='%s' stroke-width='2'/>", points, colour);
    draw(
        "<path d='M%d %dh18' stroke='%s' stroke-width='3'/>",
        RIGHT + 30, TOP + 22 * line + 6, colour);
    draw("<text x='%d' y='%d'>%s</text>", RIGHT + 54, TOP + 22 * line + 10, name);
  }

  private double x(int index) {
    double most = Math.log(rows.get(rows.size() - 1).count());
    return LEFT + (RIGHT - LEFT) * Math.log(rows.get(index).count()) / most;
  }

  private double y(double ratio) {
    return BOTTOM
        - (BOTTOM - TOP) * Math.log(Math.max(ratio, LOWEST) / LOWEST) / Math.log(highest / LOWEST);
  }

  private void draw(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
