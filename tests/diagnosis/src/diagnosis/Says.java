package diagnosis;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import mpi4j.support.Suite;

/** Matches the texts of {@link Program#says}. */
final class Says {
  private static final Pattern TOKEN = Pattern.compile("\\{(\\w)}| |\\*|[^{ *]+");

  private Says() {}

  static void assertAll(Case expected, String output, Object context) {
    assertAll(expected, output, context, expected.program().says());
  }

  static void assertAll(Case program, String output, Object context, String... texts) {
    for (String text : texts) {
      Pattern pattern = compile(program, text);
      assertTrue(
          pattern.matcher(output).find(),
          () ->
              "%s does not say \"%s\", that is %s: %s".formatted(program, text, pattern, context));
    }
  }

  private static Pattern compile(Case program, String text) {
    StringBuilder regex = new StringBuilder();
    for (Matcher token = TOKEN.matcher(text); token.find(); ) {
      if (token.group(1) != null) {
        regex.append(place(program, token.group(1))).append("\\b");
      } else {
        regex.append(
            switch (token.group()) {
              case " " -> " +";
              case "*" -> ".*";
              default -> token.group().replaceAll("\\W", "\\\\$0");
            });
      }
    }
    return Pattern.compile(regex.toString());
  }

  /** Returns the file and number of the method's line that has the marker. */
  private static String place(Case program, String marker) {
    Class<?> table = program.method().getDeclaringClass();
    String file = table.getSimpleName() + ".java";
    String sources =
        Case.SHARED_TABLES.contains(table) ? "diagnosis/src" : Api.SUITE + "/src/test/java";
    List<String> lines = read(Suite.root().resolve("tests/" + sources + "/diagnosis/" + file));
    boolean inside = false;
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i);
      inside =
          line.contains("void " + program.method().getName() + "(")
              || inside && !line.equals("  }");
      if (inside && line.endsWith("// " + marker)) {
        return file + ":" + (i + 1);
      }
    }
    throw new AssertionError(program + " has no line with the marker " + marker);
  }

  private static List<String> read(Path file) {
    try {
      return Files.readAllLines(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
