package bench;

import static bench.Table.format;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Lays the results out as tables. */
final class Report {
  private static final String OVER = "**%s** !";

  private final Results results;

  Report(Results results) {
    this.results = results;
  }

  /** Returns a table for each size. */
  String figures() {
    StringBuilder text = new StringBuilder();
    for (Size size : Size.values()) {
      text.append(figures(size));
    }
    return text.toString();
  }

  private Table figures(Size size) {
    boolean small = size == Size.SMALL;
    List<Case> cases = results.cases(one -> one.size() == size);
    List<String> columns =
        results.columns.keySet().stream()
            .filter(column -> cases.stream().anyMatch(results.columns.get(column)::containsKey))
            .toList();
    List<String> head = new ArrayList<>(List.of("Row", "What is timed", "Storage"));
    head.add(small ? "Target" : "C, us");
    head.addAll(columns);
    Table table =
        new Table(
            size.title
                + (small
                    ? ": ns added to C's time, which is in brackets (! is over the target)"
                    : ": time over C's, with half of the range between the quartiles"),
            head);
    for (Case one : cases) {
      List<String> cells =
          new ArrayList<>(List.of(one.row().name(), one.row().title(), one.storage().title));
      cells.add(small ? target(one.row().target) : format("%,.2f", results.first(one).c() / 1e3));
      for (String column : columns) {
        Figure figure = results.columns.get(column).get(one);
        cells.add(figure == null ? "" : small ? added(column, one, figure) : ratio(figure));
      }
      table.add(cells);
    }
    return table;
  }

  /** Returns a table for each of our columns, with a line for each group of rows. */
  String summaries() {
    StringBuilder text = new StringBuilder();
    for (String column : results.ours) {
      Table table =
          new Table(
              column + ": ns added at " + Size.SMALL.title,
              List.of("Group", "Target", "Best", "Median", "Worst", "Worst row", "Over target"));
      for (Target target : Target.values()) {
        List<Case> ranking = results.ranking(column, target);
        if (target != Target.NONE && !ranking.isEmpty()) {
          table.add(summary(target, ranking, results.columns.get(column)));
        }
      }
      text.append(table);
    }
    return text.toString();
  }

  private static List<String> summary(
      Target target, List<Case> ranking, Map<Case, Figure> figures) {
    List<Double> added = ranking.stream().map(one -> figures.get(one).added()).toList();
    int number = added.size();
    Case worst = ranking.get(number - 1);
    long over = added.stream().filter(nanos -> nanos > target.nanos).count();
    return List.of(
        target.title,
        target(target),
        nanos(added.get(0)),
        nanos((added.get((number - 1) / 2) + added.get(number / 2)) / 2),
        nanos(added.get(number - 1)),
        worst.row().name() + ", " + Options.name(worst.storage()),
        format(over > 0 ? OVER : "%s", over + " of " + number));
  }

  private String added(String column, Case one, Figure figure) {
    boolean over = results.ours.contains(column) && figure.added() > one.row().target.nanos;
    String added = (figure.added() < 0 ? "" : "+") + nanos(figure.added());
    return format(over ? OVER : "%s", added) + " (" + nanos(figure.c()) + ")";
  }

  private static String ratio(Figure figure) {
    String pattern = figure.ratio() < 20 ? "%.2f ±%.2f" : "%,.0f ±%,.0f";
    return format(pattern, figure.ratio(), figure.spread());
  }

  private static String target(Target target) {
    return target == Target.NONE ? "" : format("%,.0f", target.nanos);
  }

  private static String nanos(double nanos) {
    return format(Math.abs(nanos) < 10 ? "%.1f" : "%,.0f", nanos);
  }
}
