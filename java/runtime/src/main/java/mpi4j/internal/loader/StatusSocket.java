package mpi4j.internal.loader;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The abstract Unix socket on which a rank on this host tells its user what it is doing. */
public record StatusSocket(String name, String job, int rank) {
  /**
   * What came of a question.
   *
   * @param pid the process that listens
   * @param text its answer, which is empty if none came in time
   */
  public record Reply(long pid, String text) {}

  /** Returns the sockets that have this user's id in their names. Any user can make such a one. */
  public static List<StatusSocket> list() throws IOException {
    Object user = Files.getAttribute(Path.of("/proc/self"), "unix:uid");
    Pattern row =
        Pattern.compile(
            ".* @(mpi4j/" + Integer.toUnsignedString((Integer) user) + "/([!-.0-~]+)/(\\d{1,9}))");
    return Files.readAllLines(Path.of("/proc/net/unix"), StandardCharsets.ISO_8859_1).stream()
        .map(row::matcher)
        .filter(Matcher::matches)
        .map(it -> new StatusSocket(it.group(1), it.group(2), Integer.parseInt(it.group(3))))
        .distinct()
        .toList();
  }

  /**
   * Asks the rank, and waits some seconds at most. It needs no MPI library.
   *
   * @return null if no process of this user takes the connection
   */
  public Reply ask() {
    Loader.loadBoot();
    String answer = Boot.askStatus(name);
    if (answer == null) {
      return null;
    }
    String[] parts = answer.split("\n", 2);
    return new Reply(Long.parseLong(parts[0]), parts[1]);
  }
}
