package mpi4j.topology;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import mpi4j.internal.loader.Host;

/**
 * Where Linux runs a thread at one moment. What Linux does not tell is -1.
 *
 * @param cpu the logical CPU
 * @param core its physical core, numbered without gaps over the node
 * @param socket its package
 * @param numaNode its memory domain
 * @param confined whether the thread may run on that core only
 */
record Placement(int cpu, int core, int socket, int numaNode, boolean confined) {
  private static final int UNKNOWN = -1;

  /** Field 39 of {@code stat}, counted from the one after the name. It is {@code sched_getcpu}. */
  private static final int PROCESSOR_FIELD = 36;

  /** Reads the calling thread's placement from the {@code proc} and {@code sys} under a root. */
  static Placement read(Path root) {
    String stat = text(root.resolve("proc/thread-self/stat"));
    // The thread's name may hold spaces and parentheses.
    String[] fields = stat.substring(stat.lastIndexOf(')') + 1).trim().split(" ");
    int cpu = fields.length > PROCESSOR_FIELD ? number(fields[PROCESSOR_FIELD]) : UNKNOWN;
    Path cpus = root.resolve("sys/devices/system/cpu");
    Core own = Core.of(cpus, cpu);
    var cores = new TreeSet<Core>();
    for (int online : Host.cpus(text(cpus.resolve("online")))) {
      cores.add(Core.of(cpus, online));
    }
    boolean known = own.id != UNKNOWN && cores.contains(own);
    List<Integer> allowed = allowedCpus(root);
    boolean confined = !allowed.isEmpty();
    for (int other : allowed) {
      confined &= other == cpu || known && Core.of(cpus, other).equals(own);
    }
    return new Placement(
        cpu, known ? cores.headSet(own).size() : UNKNOWN, own.socket, numa(cpus, cpu), confined);
  }

  /** Linux's core numbers have gaps, and start again in each socket. */
  private record Core(int socket, int id) implements Comparable<Core> {
    static Core of(Path cpus, int cpu) {
      Path topology = cpus.resolve("cpu" + cpu).resolve("topology");
      return new Core(
          number(text(topology.resolve("physical_package_id"))),
          number(text(topology.resolve("core_id"))));
    }

    @Override
    public int compareTo(Core other) {
      return Arrays.compare(new int[] {socket, id}, new int[] {other.socket, other.id});
    }
  }

  private static List<Integer> allowedCpus(Path root) {
    String key = "Cpus_allowed_list:";
    for (String line : text(root.resolve("proc/thread-self/status")).split("\n")) {
      if (line.startsWith(key)) {
        return Host.cpus(line.substring(key.length()));
      }
    }
    return List.of();
  }

  private static int numa(Path cpus, int cpu) {
    try (var links = Files.newDirectoryStream(cpus.resolve("cpu" + cpu), "node[0-9]*")) {
      var link = links.iterator();
      return link.hasNext()
          ? number(link.next().getFileName().toString().substring("node".length()))
          : UNKNOWN;
    } catch (IOException untold) {
      return UNKNOWN;
    }
  }

  private static String text(Path file) {
    try {
      // Linux cuts a thread's name at 15 bytes, which may be within a character.
      return Files.readString(file, StandardCharsets.ISO_8859_1).trim();
    } catch (IOException untold) {
      return "";
    }
  }

  private static int number(String text) {
    return text.isEmpty() ? UNKNOWN : Integer.parseInt(text);
  }
}
