package mpi4j.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A file of hosts, in the form of MPJ Express, MPICH, Open MPI or LAM.
 *
 * @param slots how many ranks each host takes in one turn, in the order of the file
 */
record Machines(Map<String, Integer> slots) {
  static final Path DEFAULT_FILE = Path.of("machines");

  private static final Pattern LINE =
      Pattern.compile(
          " ?(?<host>[a-z0-9_][a-z0-9_.@-]*)"
              + "(?:(?: ?: ?| | (?:slots|cpu) ?= ?)(?<slots>[0-9]+))?"
              + "(?: max[_-]slots ?= ?[0-9]+)? ?");

  static Machines read(Path file) throws IOException {
    if (Files.isDirectory(file) || !Files.isReadable(file)) {
      throw new UsageException("cannot read the file of hosts " + file.toAbsolutePath());
    }
    String text = new String(Files.readAllBytes(file), UTF_8).replace("\uFEFF", "");
    if (text.contains("\0")) {
      throw new UsageException(file + " is not UTF-8 text: save it as that, and not as UTF-16");
    }
    Map<String, Integer> slots = new LinkedHashMap<>();
    List<String> lines = text.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i).replaceFirst("#.*", "").replaceAll("\\h+", " ");
      if (line.isBlank()) {
        continue;
      }
      String place = file + ", line " + (i + 1);
      Matcher entry = LINE.matcher(line.toLowerCase(Locale.ROOT));
      if (!entry.matches()) {
        throw new UsageException(
            place + ": '" + line.strip() + "' is not HOST, HOST:SLOTS or HOST slots=SLOTS");
      }
      String count = entry.group("slots");
      slots.merge(
          entry.group("host"),
          count == null ? 1 : Words.count(place + ": the slots", count),
          Integer::sum);
    }
    if (slots.isEmpty()) {
      throw new UsageException(file + " names no host");
    }
    return new Machines(slots);
  }

  static Machines thisHost() {
    return new Machines(Map.of("localhost", 1));
  }

  /**
   * Returns each host's number of ranks, when the slots are filled in turn until all are placed.
   */
  Map<String, Integer> place(int ranks) {
    Map<String, Integer> placed = new LinkedHashMap<>();
    int left = ranks;
    while (left > 0) {
      for (var host : slots.entrySet()) {
        int taken = Math.min(left, host.getValue());
        if (taken > 0) {
          placed.merge(host.getKey(), taken, Integer::sum);
          left -= taken;
        }
      }
    }
    return placed;
  }
}
