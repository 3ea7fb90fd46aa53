package mpi4j.internal.launch;

import java.util.List;
import java.util.stream.Collectors;

/** Text for a POSIX shell. */
public final class Shell {
  private Shell() {}

  /** Returns a command that runs a script. */
  public static List<String> running(String script) {
    return List.of("/bin/sh", "-c", script);
  }

  /** Returns a line that a shell splits into exactly these words. */
  public static String join(List<String> words) {
    return words.stream().map(Shell::quote).collect(Collectors.joining(" "));
  }

  private static String quote(String word) {
    return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
