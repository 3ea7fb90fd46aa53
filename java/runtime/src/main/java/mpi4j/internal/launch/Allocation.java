package mpi4j.internal.launch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import mpi4j.internal.loader.Host;
import mpi4j.internal.loader.Scheduler;
import mpi4j.internal.loader.Variables;

/** What a scheduler has given to this job. A variable that cannot be read is an error. */
final class Allocation {
  private static final Pattern COUNT = Pattern.compile("0*[1-9][0-9]{0,8}");

  /** One item of Slurm's lists by node, as in {@code 16(x3),8}. */
  private static final Pattern REPEATED = Pattern.compile("([0-9]+)(?:\\(x([0-9]+)\\))?");

  private Allocation() {}

  /** Returns how many ranks fill the allocation, or without one the cores of this process. */
  static int ranks() throws IOException {
    int tasks = number("SLURM_NTASKS", 0);
    if (tasks == 0) {
      tasks = sum(byNode("SLURM_TASKS_PER_NODE"), 1);
    }
    if (tasks == 0) {
      tasks = sum(byNode("SLURM_JOB_CPUS_PER_NODE"), number("SLURM_CPUS_PER_TASK", 1));
    }
    if (tasks == 0) {
      tasks = sum(List.copyOf(slots().values()), 1);
    }
    int cores = Runtime.getRuntime().availableProcessors();
    return tasks > 0 ? tasks : number("LSB_DJOB_NUMPROC", number("NSLOTS", cores));
  }

  /** Returns the slots of each host under PBS, LSF or Grid Engine, and none elsewhere. */
  static Map<String, Integer> slots() throws IOException {
    Map<String, Integer> slots = new LinkedHashMap<>();
    Scheduler scheduler = Scheduler.current();
    if (scheduler == Scheduler.PBS) {
      rows("PBS_NODEFILE").forEach(row -> slots.merge(row.get(0), 1, Integer::sum));
    } else if (scheduler == Scheduler.GRID_ENGINE) {
      for (List<String> row : rows("PE_HOSTFILE")) {
        addHost(slots, row, "PE_HOSTFILE");
      }
    } else if (scheduler == Scheduler.LSF) {
      List<String> pairs = words(Variables.first("LSB_MCPU_HOSTS"));
      for (int i = 0; i < pairs.size(); i += 2) {
        addHost(slots, pairs.subList(i, pairs.size()), "LSB_MCPU_HOSTS");
      }
      if (slots.isEmpty()) {
        words(Variables.first("LSB_HOSTS")).forEach(host -> slots.merge(host, 1, Integer::sum));
      }
    }
    return slots;
  }

  /** Returns this rank's share of its host's cores, in a job that another launcher has started. */
  static int coresOfThisRank() throws IOException {
    List<Integer> tasks = byNode("SLURM_STEP_TASKS_PER_NODE");
    String node = Variables.first("SLURM_NODEID");
    int ranks = node == null || tasks.isEmpty() ? 1 : tasks.get(Integer.parseInt(node));
    ranks = number("OMPI_COMM_WORLD_LOCAL_SIZE", number("MPI_LOCALNRANKS", ranks));
    int share = number("SLURM_CPUS_ON_NODE", Host.cores()) / ranks;
    return Math.max(1, Math.min(share, Runtime.getRuntime().availableProcessors()));
  }

  private static void addHost(Map<String, Integer> slots, List<String> words, String variable)
      throws IOException {
    String what = "the slots of " + words.get(0) + " in " + variable;
    slots.merge(words.get(0), count(what, words.size() > 1 ? words.get(1) : ""), Integer::sum);
  }

  private static int sum(List<Integer> counts, int divisor) {
    return counts.stream().mapToInt(count -> count / divisor).sum();
  }

  private static List<Integer> byNode(String variable) throws IOException {
    List<Integer> counts = new ArrayList<>();
    String list = Variables.first(variable);
    for (String item : list == null ? new String[0] : list.split(",")) {
      Matcher parts = REPEATED.matcher(item);
      if (!parts.matches()) {
        throw new IOException(variable + " must be a list like 16(x3),8, but is '" + list + "'");
      }
      int nodes = parts.group(2) == null ? 1 : count(variable, parts.group(2));
      counts.addAll(Collections.nCopies(nodes, count(variable, parts.group(1))));
    }
    return counts;
  }

  /** Returns the words of each line that has some, in the file that a variable names. */
  private static List<List<String>> rows(String variable) throws IOException {
    String file = Variables.first(variable);
    try {
      List<String> lines = file == null ? List.of() : Files.readAllLines(Path.of(file));
      return lines.stream().map(Allocation::words).filter(row -> !row.isEmpty()).toList();
    } catch (IOException e) {
      throw new IOException("cannot read the file that " + variable + " names (" + e + ")", e);
    }
  }

  private static List<String> words(String text) {
    return text == null || text.isBlank() ? List.of() : List.of(text.strip().split("\\s+"));
  }

  private static int number(String variable, int byDefault) throws IOException {
    String text = Variables.first(variable);
    return text == null ? byDefault : count(variable, text);
  }

  private static int count(String what, String text) throws IOException {
    if (!COUNT.matcher(text).matches()) {
      throw new IOException(what + " must be a whole number from 1, but is '" + text + "'");
    }
    return Integer.parseInt(text);
  }
}
