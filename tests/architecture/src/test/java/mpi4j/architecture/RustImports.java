package mpi4j.architecture;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads which top-level modules of a crate use which others. */
final class RustImports {
  private static final Pattern EXPORTED_MACRO =
      Pattern.compile("# \\[ macro_export .*? macro_rules ! (\\w+)");

  /** A path such as {@code crate::a::B}, and the name that a {@code use} of it declares. */
  private record Import(List<String> segments, String name) {}

  /** For each name at the crate's root, the top-level module that it is or comes from. */
  private final Map<String, String> origins = new HashMap<>();

  private final List<Dependency> dependencies = new ArrayList<>();

  private RustImports() {}

  /** Returns the dependencies between the modules in a crate's {@code src} folder. */
  static List<Dependency> read(Path src) throws IOException {
    Path lib = src.resolve("lib.rs");
    List<Path> files;
    try (Stream<Path> all = Files.walk(src)) {
      files =
          all.filter(file -> file.toString().endsWith(".rs") && !file.equals(lib))
              .map(src::relativize)
              .sorted()
              .toList();
    }
    RustImports crate = new RustImports();
    for (Path file : files) {
      crate.readDeclarations(moduleOf(file), tokens(src.resolve(file)));
    }
    crate.readReexports(tokens(lib));
    for (Path file : files) {
      crate.readUses(file, tokens(src.resolve(file)));
    }
    return crate.dependencies;
  }

  /** A module puts its own name at the root, and those of the macros that it exports. */
  private void readDeclarations(String module, Deque<String> tokens) {
    origins.put(module, module);
    EXPORTED_MACRO
        .matcher(String.join(" ", tokens))
        .results()
        .forEach(macro -> origins.putIfAbsent(macro.group(1), module));
  }

  private void readReexports(Deque<String> tokens) {
    while (!tokens.isEmpty()) {
      if (tokens.remove().equals("use")) {
        for (Import path : readTree(List.of(), tokens)) {
          int first = List.of("crate", "self").contains(path.segments().get(0)) ? 1 : 0;
          String module = origins.get(path.segments().get(first));
          if (module != null) {
            origins.putIfAbsent(refuseGlob(path.name(), "lib.rs"), module);
          }
        }
      }
    }
  }

  private void readUses(Path file, Deque<String> tokens) {
    int fileDepth = file.getNameCount() - (file.endsWith("mod.rs") ? 1 : 0);
    // For each open brace, whether it opens an inline module, which is one more super away from the
    // root.
    Deque<Boolean> braces = new ArrayDeque<>();
    while (!tokens.isEmpty()) {
      switch (tokens.remove()) {
        case "mod" -> {
          tokens.remove();
          if (skip("{", tokens)) {
            braces.push(true);
          }
        }
        case "{" -> braces.push(false);
        case "}" -> braces.pop();
        case "crate" -> readPaths(file, "crate", 0, tokens);
        case "super" -> {
          int depth = fileDepth + Collections.frequency(braces, true);
          readPaths(file, "super", depth - 1, tokens);
        }
        default -> {}
      }
    }
  }

  /** Notes the paths after a keyword that reach the root, which is so many more supers away. */
  private void readPaths(Path file, String keyword, int supers, Deque<String> tokens) {
    if (!skip("::", tokens)) {
      return;
    }
    for (Import path : readTree(List.of(), tokens)) {
      List<String> segments = path.segments();
      if (segments.lastIndexOf("super") + 1 != supers || segments.size() == supers) {
        continue;
      }
      String module = origins.get(refuseGlob(segments.get(supers), file));
      if (module != null && !module.equals(moduleOf(file))) {
        String evidence = file + " uses " + keyword + "::" + String.join("::", segments);
        dependencies.add(new Dependency(moduleOf(file), module, evidence));
      }
    }
  }

  /** Reads a path, or all the paths of a group such as {@code a::{b, c::{d, e as f}}}. */
  private static List<Import> readTree(List<String> prefix, Deque<String> tokens) {
    if (skip("{", tokens)) {
      List<Import> paths = new ArrayList<>();
      while (!skip("}", tokens)) {
        paths.addAll(readTree(prefix, tokens));
        skip(",", tokens);
      }
      return paths;
    }
    String last = tokens.remove();
    List<String> path = Stream.concat(prefix.stream(), Stream.of(last)).toList();
    if (skip("::", tokens)) {
      return readTree(path, tokens);
    }
    String name = last.equals("self") && !prefix.isEmpty() ? prefix.get(prefix.size() - 1) : last;
    return List.of(new Import(path, skip("as", tokens) ? tokens.remove() : name));
  }

  private static String refuseGlob(String name, Object file) {
    if (name.equals("*")) {
      throw new IllegalArgumentException(
          file + " has a * that hides where the root's names come from: list the names");
    }
    return name;
  }

  private static boolean skip(String token, Deque<String> tokens) {
    return token.equals(tokens.peek()) && tokens.remove(token);
  }

  private static String moduleOf(Path file) {
    return file.getName(0).toString().replace(".rs", "");
  }

  private static Deque<String> tokens(Path file) throws IOException {
    return RustTokens.of(Files.readString(file));
  }
}
