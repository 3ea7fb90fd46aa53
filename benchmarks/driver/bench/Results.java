package bench;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** What the jobs measured. A column is a jar on one JDK and one MPI. */
final class Results {
  private static final Comparator<Case> ORDER =
      Comparator.<Case, Target>comparing(one -> one.row().target)
          .thenComparing(one -> Rows.ALL.indexOf(one.row()))
          .thenComparing(Case::storage)
          .thenComparing(Case::size);

  final Map<String, Map<Case, Figure>> columns = new LinkedHashMap<>();

  /** The columns of our own jars, to which the targets apply. */
  final List<String> ours = new ArrayList<>();

  private final Map<Case, String> digests = new HashMap<>();

  /**
   * Takes the lines that a job printed for its cases. Every job must have received the same data,
   * which checks those that have no C to compare with.
   */
  void add(String column, List<Case> cases, List<String> lines) {
    for (Case one : cases) {
      String[] fields =
          lines.stream()
              .filter(line -> line.startsWith("case\t" + one + "\t"))
              .findFirst()
              .orElseThrow(() -> new IllegalStateException(column + " has no figure for " + one))
              .split("\t");
      if (!digests.computeIfAbsent(one, first -> fields[3]).equals(fields[3])) {
        throw new IllegalStateException(column + " received other data in " + one);
      }
      columns.computeIfAbsent(column, absent -> new HashMap<>()).put(one, Figure.parse(fields[2]));
    }
  }

  /** For a column whose loops ran without C: compares them with C's in the first column. */
  void useFirstBaseline(String column) {
    columns.get(column).replaceAll((one, figure) -> figure.against(first(one).c()));
  }

  /** Returns a case's figure in the first column that has it. */
  Figure first(Case one) {
    return columns.values().stream()
        .filter(figures -> figures.containsKey(one))
        .findFirst()
        .orElseThrow()
        .get(one);
  }

  /** Returns those of the measured cases that pass a test, in the order of the tables. */
  List<Case> cases(Predicate<Case> test) {
    return digests.keySet().stream().filter(test).sorted(ORDER).toList();
  }

  /** Returns a group's small cases in a column, from the least added time to the most. */
  List<Case> ranking(String column, Target target) {
    Map<Case, Figure> figures = columns.get(column);
    return figures.keySet().stream()
        .filter(one -> one.row().target == target && one.size() == Size.SMALL)
        .sorted(Comparator.comparingDouble(one -> figures.get(one).added()))
        .toList();
  }
}
