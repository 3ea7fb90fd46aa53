package mpi4j.architecture;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits Rust source into words and signs, without its comments, strings and characters. */
final class RustTokens {
  private static final Pattern TOKEN =
      Pattern.compile(
          String.join(
              "|",
              "//[^\\n]*",
              "(?<comment>/\\*)",
              "[bc]?r(?<hashes>#*)\".*?\"\\k<hashes>",
              "\"(?:[^\"\\\\]++|\\\\.)*+\"",
              "'(?:[^'\\\\]|\\\\.[^']*)'",
              "(?:r#)?(?<code>\\w+|::|\\S)"),
          Pattern.DOTALL);
  private static final Pattern COMMENT_MARK = Pattern.compile("/\\*|\\*/");

  private RustTokens() {}

  static Deque<String> of(String source) {
    Deque<String> tokens = new ArrayDeque<>();
    Matcher token = TOKEN.matcher(source);
    int position = 0;
    while (token.find(position)) {
      position = token.group("comment") == null ? token.end() : endOfComment(source, token.end());
      if (token.group("code") != null) {
        tokens.add(token.group("code"));
      }
    }
    return tokens;
  }

  /** Rust's block comments nest. */
  private static int endOfComment(String source, int position) {
    Matcher mark = COMMENT_MARK.matcher(source);
    for (int depth = 1; depth > 0 && mark.find(position); position = mark.end()) {
      depth += mark.group().equals("/*") ? 1 : -1;
    }
    return position;
  }
}
