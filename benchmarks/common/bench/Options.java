package bench;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** Arguments such as {@code rows=put,get sizes=small}, and the cases that they choose. */
final class Options {
  private static final int DEFAULT_ROUNDS = 21;

  private final Map<String, String> values = new HashMap<>();

  /** Skips arguments of other forms, since MPJ Express adds some of its own. */
  Options(String... args) {
    for (String arg : args) {
      String[] parts = arg.split("=", 2);
      if (parts.length == 2) {
        values.put(parts[0], parts[1]);
      }
    }
  }

  /** Returns the name by which a constant is chosen. */
  static String name(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  boolean has(String option) {
    return values.containsKey(option);
  }

  String get(String option) {
    return values.get(option);
  }

  int rounds() {
    String rounds = values.getOrDefault("rounds", Integer.toString(DEFAULT_ROUNDS));
    if (!rounds.matches("[1-9][0-9]{0,6}")) {
      throw new IllegalArgumentException("rounds is " + rounds + ", but must be 1 to 9999999");
    }
    return Integer.parseInt(rounds);
  }

  <T extends Enum<T>> List<T> chosen(String option, T[] all) {
    return chosen(option, List.of(all), Options::name);
  }

  /** Returns those that an option names, or all if it is absent. Refuses an unknown name. */
  <T> List<T> chosen(String option, List<T> all, Function<T, String> name) {
    if (!has(option)) {
      return all;
    }
    List<String> known = all.stream().map(name).toList();
    List<String> wanted = List.of(get(option).split(",", -1));
    for (String one : wanted) {
      if (!known.contains(one)) {
        throw new IllegalArgumentException(
            option + " has '" + one + "', but the names are " + String.join(", ", known));
      }
    }
    return all.stream().filter(one -> wanted.contains(name.apply(one))).toList();
  }

  /** Returns those of {@link #cases(Api)} whose storage a JDK has. */
  List<Case> cases(Api api, int jdk) {
    return cases(api).stream().filter(one -> one.storage().existsIn(api, jdk)).toList();
  }

  /** Returns the chosen cases that an API has. A chosen storage need not be a row's usual one. */
  List<Case> cases(Api api) {
    List<Target> targets = chosen("groups", Target.values());
    List<Storage> storages = chosen("storages", Storage.values());
    List<Size> sizes = chosen("sizes", Size.values());
    List<Case> cases = new ArrayList<>();
    for (Row row : chosen("rows", Rows.ALL, Row::name)) {
      if (row.apis.contains(api) && targets.contains(row.target)) {
        for (Storage storage : has("storages") ? row.possibleStorages : row.storages) {
          for (Size size : row.sizes) {
            boolean isDue = Size.USUAL.contains(size) || storage.element == Element.DOUBLE;
            if (isDue && storages.contains(storage) && sizes.contains(size)) {
              cases.add(new Case(row, storage, size));
            }
          }
        }
      }
    }
    return cases;
  }
}
