package mpi4j.compatibility;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;

/**
 * A class or a member, as one line of a {@link Listing}.
 *
 * @param key a class's name, a method's name and descriptor, or a field's with a colon between them
 * @param words its modifiers, and details such as {@code value=3}
 */
record Entry(String key, List<String> words) {
  private static final Map<String, Integer> MODIFIERS =
      new TreeMap<>(
          Map.of(
              "public", Opcodes.ACC_PUBLIC,
              "protected", Opcodes.ACC_PROTECTED,
              "static", Opcodes.ACC_STATIC,
              "final", Opcodes.ACC_FINAL,
              "abstract", Opcodes.ACC_ABSTRACT,
              "interface", Opcodes.ACC_INTERFACE,
              "annotation", Opcodes.ACC_ANNOTATION,
              "enum", Opcodes.ACC_ENUM,
              "varargs", Opcodes.ACC_VARARGS,
              "synthetic", Opcodes.ACC_SYNTHETIC));

  static Entry of(String key, int access, List<String> details) {
    Stream<String> modifiers =
        MODIFIERS.keySet().stream().filter(word -> (access & MODIFIERS.get(word)) != 0);
    return new Entry(key, Stream.concat(modifiers, details.stream()).toList());
  }

  static Entry parse(String line) {
    List<String> words = List.of(line.strip().split(" "));
    return new Entry(words.get(0), words.subList(1, words.size()));
  }

  int access() {
    return words.stream().mapToInt(word -> MODIFIERS.getOrDefault(word, 0)).sum();
  }

  boolean is(String modifier) {
    return words.contains(modifier);
  }

  boolean isVisible() {
    return is("public") || is("protected");
  }

  /** Returns the values of all details of one name. */
  List<String> all(String name) {
    return words.stream()
        .filter(word -> word.startsWith(name + "="))
        .map(word -> word.substring(name.length() + 1))
        .toList();
  }

  Optional<String> get(String name) {
    return all(name).stream().findFirst();
  }

  @Override
  public String toString() {
    return key + " " + String.join(" ", words);
  }
}
