package mpi4j.docs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import mpi4j.support.Suite;

/** A Markdown page of the checkout. */
record Page(Path file) {
  private static final String FENCE = "(?ms)^```(\\w*)\\R(.*?)^```";

  static Page named(String path) {
    return new Page(Suite.root().resolve(path));
  }

  /** Returns the pages at the top of the checkout and under docs. */
  static List<Page> all() throws IOException {
    try (Stream<Path> top = Files.list(Suite.root());
        Stream<Path> docs = Files.walk(Suite.root().resolve("docs"))) {
      return Stream.concat(top, docs)
          .filter(file -> file.toString().endsWith(".md"))
          .sorted()
          .map(Page::new)
          .toList();
    }
  }

  static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the first group of each match. */
  static Stream<String> matches(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1));
  }

  String text() {
    return read(file);
  }

  Stream<String> javaBlocks() {
    return Pattern.compile(FENCE)
        .matcher(text())
        .results()
        .filter(block -> block.group(1).equals("java"))
        .map(block -> block.group(2));
  }

  /** Returns the targets of the links that stay within the checkout. */
  Stream<String> links() {
    return matches("\\]\\((?!\\w+:)([^)\\s]+)\\)", prose().replaceAll("`[^`\n]*`", ""));
  }

  Stream<String> anchors() {
    return matches("(?m)^#+ (.*)", prose())
        .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'));
  }

  private String prose() {
    return text().replaceAll(FENCE, "");
  }

  @Override
  public String toString() {
    return Suite.root().relativize(file).toString();
  }
}
