package bench;

import static bench.Table.format;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Measures the task pool against {@code mpi4py.futures}, each with one worker. */
final class Pool {
  private enum Work {
    MAP("Empty tasks, by `map`"),
    SUBMIT("Empty tasks, each submitted"),
    ONE_BY_ONE("Empty tasks, each awaited before the next"),
    LARGE_RESULTS("Results of 1 MiB, by `map`");

    final String title;

    Work(String title) {
      this.title = title;
    }
  }

  private static final int TARGET = 2;

  private Pool() {}

  static Table measure(Jobs jobs, List<Mpi> mpis, Jdk jdk) throws IOException {
    List<String> head = new ArrayList<>(List.of("Work"));
    Map<Mpi, Map<Work, Double>> ours = new EnumMap<>(Mpi.class);
    for (Mpi mpi : mpis) {
      System.err.println("Measuring the pool on " + mpi.title);
      List<String> main = List.of("bench.PoolRank");
      ours.put(mpi, rates(jobs.java(mpi, jdk, Api.OPENMPI, Jobs.jar(Api.OPENMPI), main)));
      head.add(mpi.title);
    }
    Map<Work, Double> theirs = Map.of();
    if (ours.containsKey(Mpi.OPENMPI) && Jobs.hasMpi4py()) {
      theirs = rates(jobs.python("pool.py", List.of()));
      head.addAll(List.of("mpi4py.futures, Open MPI", "Times as many", "Twice or more"));
    } else {
      System.err.println("mpi4py.futures is left out: it needs python3-mpi4py and Open MPI");
    }
    Table table = new Table("The task pool, in tasks a second", head);
    for (Work work : Work.values()) {
      List<String> cells = new ArrayList<>(List.of(work.title));
      mpis.forEach(mpi -> cells.add(format("%,.0f", ours.get(mpi).get(work))));
      if (!theirs.isEmpty()) {
        double ratio = ours.get(Mpi.OPENMPI).get(work) / theirs.get(work);
        cells.add(format("%,.0f", theirs.get(work)));
        cells.addAll(List.of(format("%.1f", ratio), ratio >= TARGET ? "yes" : "no"));
      }
      table.add(cells);
    }
    return table;
  }

  private static Map<Work, Double> rates(List<String> lines) {
    Map<Work, Double> rates = new EnumMap<>(Work.class);
    for (String line : lines) {
      String[] fields = line.split("\t");
      if (fields[0].equals("rate")) {
        rates.put(Work.valueOf(fields[1]), Double.valueOf(fields[2]));
      }
    }
    return rates;
  }
}
