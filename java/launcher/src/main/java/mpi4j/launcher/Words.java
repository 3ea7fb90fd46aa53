package mpi4j.launcher;

import java.util.ArrayList;
import java.util.List;

/** The words of a command line that have not been read yet. */
final class Words {
  private final List<String> words;

  Words(String... args) {
    words = new ArrayList<>(List.of(args));
  }

  boolean isEmpty() {
    return words.isEmpty();
  }

  /** Returns whether an option is next, or a file of options for the JVM. */
  boolean hasOption() {
    return !isEmpty() && (words.get(0).startsWith("-") || words.get(0).startsWith("@"));
  }

  /** Reads a word that must be there, and that the error calls {@code what}. */
  String next(String what) {
    if (isEmpty()) {
      throw new UsageException(what + " is missing");
    }
    return words.remove(0);
  }

  /** Reads an option. Of {@code --name=value} it leaves the value to be read next. */
  String option(String... withValues) {
    String word = next("an option");
    for (String name : withValues) {
      if (word.startsWith(name + "=")) {
        words.add(0, word.substring(name.length() + 1));
        return name;
      }
    }
    return word;
  }

  String valueOf(String option) {
    return next("the value of " + option);
  }

  /** Reads all that is left. */
  List<String> rest() {
    List<String> rest = new ArrayList<>(words);
    words.clear();
    return rest;
  }

  /** Returns a count of at least 1, which the error calls {@code what}. */
  static int count(String what, String text) {
    if (!text.matches("0*[1-9][0-9]{0,8}")) {
      throw new UsageException(what + " must be a whole number from 1, but is '" + text + "'");
    }
    return Integer.parseInt(text);
  }
}
