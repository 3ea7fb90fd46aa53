package bench;

import static bench.Table.format;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Measures what {@code --profile} costs. */
final class Profiles {
  /** The rows, each with the calls that are made in its unit. */
  private static final Map<String, Integer> CALLS =
      Map.of(
          "ping-pong",
          2,
          "sendrecv",
          1,
          "self",
          1,
          "allreduce",
          1,
          "isend",
          2,
          "test",
          1,
          "put",
          2);

  private static final String[] SMALL = {
    "rows=" + String.join(",", CALLS.keySet()), "sizes=small", "storages=int"
  };
  private static final String[] HEAT = {"rows=heat"};

  /** Jobs differ by more than what is measured, so there are several with and without. */
  private static final int JOBS = 3;

  private final Results results = new Results();
  private final Jobs jobs;
  private final Mpi mpi;
  private final Jdk jdk;
  private final String baseline;

  private Profiles(Jobs jobs, Mpi mpi, Jdk jdk) throws IOException {
    this.jobs = jobs;
    this.mpi = mpi;
    this.jdk = jdk;
    baseline = "baseline=" + jobs.compileLoops(mpi);
  }

  static Table cost(Jobs jobs, Mpi mpi, Jdk jdk) throws IOException {
    Profiles profiles = new Profiles(jobs, mpi, jdk);
    Table table =
        new Table("What --profile adds, on " + mpi.title, List.of("Row", "Storage", "More"));
    for (Case one : profiles.run(Api.OPENMPI, SMALL)) {
      double more = profiles.median(true, one).added() - profiles.median(false, one).added();
      String cost = format("%.0f ns a call", more / CALLS.get(one.row().name()));
      table.add(List.of(one.row().title(), one.storage().title, cost));
    }
    for (Case one : profiles.run(Api.MPIJAVA, HEAT)) {
      double ratio = profiles.median(true, one).ratio() / profiles.median(false, one).ratio();
      table.add(
          List.of(one.row().title(), one.storage().title, format("%.1f%%", 100 * ratio - 100)));
    }
    return table;
  }

  /** The jobs with and without a profile each have C's loops to compare with. */
  private List<Case> run(Api api, String[] choice) throws IOException {
    List<Case> cases = new Options(choice).cases(api);
    for (int job = 0; job < 2 * JOBS; job++) {
      boolean profiles = job % 2 == 1;
      Object folder = profiles ? Jobs.OUTPUT.resolve("profile") : false;
      List<String> arguments =
          new ArrayList<>(List.of("-Dmpi4j.profile=" + folder, "bench.Rank", baseline));
      arguments.addAll(List.of(choice));
      results.add(
          profiles + " " + job / 2, cases, jobs.java(mpi, jdk, api, Jobs.jar(api), arguments));
    }
    return cases;
  }

  private Figure median(boolean profiles, Case one) {
    return IntStream.range(0, JOBS)
        .mapToObj(job -> results.columns.get(profiles + " " + job).get(one))
        .sorted(Comparator.comparingDouble(Figure::added))
        .toList()
        .get(JOBS / 2);
  }
}
