package bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Runs the chosen jobs, and writes the tables and charts. {@code build.gradle} lists the options.
 */
public final class Bench {
  /** A part of the benchmark. Gradle itself runs the grid's. */
  private enum Section {
    ROWS,
    MPJ,
    STOCK,
    START_UP,
    SCALING,
    TYPED,
    POOL,
    DIAGNOSIS,
    PROFILE,
    GRID
  }

  /** The rows that MPJ Express runs, and another {@code mpi.jar} unless rows are chosen. */
  private static final String BASIC_ROWS = "rows=ping-pong,allreduce,bcast,scatter";

  private final Results results = new Results();
  private final List<Jdk> jdks = new ArrayList<>();
  private final Options options;
  private final List<Section> sections;
  private final List<Api> apis;
  private final List<Mpi> mpis;
  private final Jobs jobs;

  /** Refuses wrong options before anything is started. */
  private Bench(Options options) throws IOException {
    this.options = options;
    sections = options.chosen("sections", Section.values());
    apis = options.chosen("apis", Api.values());
    mpis = options.chosen("mpi", Mpi.values()).stream().filter(Mpi::isInstalled).toList();
    jobs = new Jobs(options.rounds());
    for (String home : Jobs.property("jdks").split(",")) {
      jdks.add(Jdk.at(home));
    }
    if (mpis.isEmpty()) {
      throw new IllegalArgumentException("none of the chosen MPIs is installed");
    }
    if (apis.stream()
        .flatMap(api -> options.cases(api).stream())
        .allMatch(one -> jdksFor(mpis.get(0), one.row().threads).isEmpty())) {
      throw new IllegalArgumentException(
          "no chosen row has the chosen group, size, storage, API and JDK");
    }
  }

  /** Takes options such as {@code rows=put,get}. */
  public static void main(String[] args) throws IOException {
    Bench bench;
    try {
      bench = new Bench(new Options(args));
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage());
      System.exit(2);
      return;
    }
    bench.run();
  }

  private void run() throws IOException {
    Files.createDirectories(Jobs.OUTPUT);
    if (sections.contains(Section.ROWS)) {
      for (Mpi mpi : mpis) {
        rows(mpi);
      }
    }
    if (sections.contains(Section.MPJ)) {
      mpj();
    }
    if (sections.contains(Section.STOCK) && mpis.get(0) == Mpi.OPENMPI) {
      stock();
    }
    Report report = new Report(results);
    String text = report.figures() + report.summaries();
    text += ObjectMessages.againstMpi4py(jobs, results);
    if (sections.contains(Section.START_UP)) {
      for (Mpi mpi : mpis) {
        text += StartUp.measure(jobs, mpi, jdks.get(0), apis);
      }
    }
    boolean canStep = System.getProperty("os.arch").equals("amd64");
    if (sections.contains(Section.SCALING) && mpis.contains(Mpi.OPENMPI) && canStep) {
      text += Scaling.measure(jobs, jdks.get(0));
    }
    if (sections.contains(Section.TYPED)) {
      for (Mpi mpi : mpis) {
        for (Jdk jdk : jdksFor(mpi, Threads.ONE)) {
          text += TypedCalls.measure(jobs, mpi, jdk);
        }
      }
    }
    if (sections.contains(Section.POOL)) {
      text += Pool.measure(jobs, mpis, jdks.get(0));
    }
    if (sections.contains(Section.DIAGNOSIS)) {
      text += Diagnosis.alwaysOn(jobs);
      for (Mpi mpi : mpis) {
        text += Diagnosis.check(jobs, mpi, jdks.get(0));
      }
    }
    if (sections.contains(Section.PROFILE)) {
      for (Mpi mpi : mpis) {
        text += Profiles.cost(jobs, mpi, jdks.get(0));
      }
    }
    Files.writeString(Jobs.OUTPUT.resolve("results.md"), text);
    System.out.println(text + "\nThe tables and charts are in " + Jobs.OUTPUT);
    Charts.write(results, Jobs.OUTPUT);
  }

  /** Unless JDKs are chosen, an MPI after the first runs a row on one JDK only, to save time. */
  private List<Jdk> jdksFor(Mpi mpi, Threads threads) {
    return jdks.stream()
        .filter(jdk -> jdk.version() >= threads.firstJdk)
        .limit(mpi == mpis.get(0) || options.has("jdks") ? jdks.size() : 1)
        .toList();
  }

  private void rows(Mpi mpi) throws IOException {
    String baseline = "baseline=" + jobs.compileLoops(mpi);
    for (Threads threads : Threads.values()) {
      for (Jdk jdk : jdksFor(mpi, threads)) {
        for (Api api : apis) {
          List<Case> cases =
              options.cases(api, jdk.version()).stream()
                  .filter(one -> one.row().threads == threads)
                  .toList();
          if (!cases.isEmpty()) {
            String column =
                Jobs.jar(api).getFileName() + ", JDK " + jdk.version() + ", " + mpi.title;
            System.err.println("Measuring " + column + threads.titleSuffix);
            List<String> arguments = rankArguments(cases, baseline);
            if (threads == Threads.G1) {
              arguments.add(0, "-XX:+UseG1GC");
            }
            results.add(column, cases, jobs.java(mpi, jdk, api, Jobs.jar(api), arguments));
            if (!results.ours.contains(column)) {
              results.ours.add(column);
            }
          }
        }
      }
    }
    if (options.has("other") && mpi == mpis.get(0)) {
      other(mpi, baseline);
    }
  }

  private void other(Mpi mpi, String baseline) throws IOException {
    Path jar = Path.of(options.get("other"));
    System.err.println("Measuring " + jar);
    List<Row> basic = new Options(BASIC_ROWS).chosen("rows", Rows.ALL, Row::name);
    List<Case> cases =
        options.cases(Api.OPENMPI).stream()
            .filter(one -> one.row().threads == Threads.ONE)
            .filter(one -> one.storage() != Storage.SEGMENT)
            .filter(one -> options.has("rows") || basic.contains(one.row()))
            .toList();
    if (!cases.isEmpty()) {
      List<String> arguments = rankArguments(cases, baseline);
      results.add("Other mpi.jar", cases, jobs.java(mpi, jdks.get(0), Api.OPENMPI, jar, arguments));
    }
  }

  /** Returns the main class and the options with which a rank runs just these cases. */
  private List<String> rankArguments(List<Case> cases, String baseline) {
    String rows =
        cases.stream().map(one -> one.row().name()).distinct().collect(Collectors.joining(","));
    List<String> arguments = new ArrayList<>(List.of("bench.Rank", baseline, "rows=" + rows));
    for (String option : List.of("sizes", "storages", "rounds")) {
      if (options.has(option)) {
        arguments.add(option + "=" + options.get(option));
      }
    }
    return arguments;
  }

  /** mpi4j changes a setting of Open MPI, which C's loops inside its ranks share. */
  private void stock() throws IOException {
    String rows = "rows=ping-pong,sendrecv,bcast,scatter,allreduce,isend,exchange,iallreduce";
    List<Case> cases = new Options(rows, "storages=direct").cases(Api.OPENMPI);
    if (results.cases(cases::contains).size() < cases.size()) {
      System.err.println("C on stock settings is left out: it needs C's times for " + rows);
      return;
    }
    String column = "C, Open MPI's stock settings";
    System.err.println("Measuring " + column);
    List<String> arguments =
        List.of("bench.Rank", "stock=" + jobs.compileLoops(Mpi.OPENMPI), rows, "storages=direct");
    Path jar = Jobs.jar(Api.OPENMPI);
    results.add(column, cases, jobs.java(Mpi.OPENMPI, jdks.get(0), Api.OPENMPI, jar, arguments));
    results.useFirstBaseline(column);
  }

  private void mpj() throws IOException {
    String[] choice = {BASIC_ROWS, "storages=double", "sizes=small,middle,large"};
    List<Case> cases = new Options(choice).cases(Api.MPIJAVA);
    if (!Jobs.hasMpj()) {
      System.err.println("MPJ Express is left out: Debian's libmpj-java is missing");
    } else if (results.cases(cases::contains).size() < cases.size()) {
      System.err.println("MPJ Express is left out: it needs C's times for " + BASIC_ROWS);
    } else {
      System.err.println("Measuring MPJ Express");
      List<String> lines = jobs.mpj(List.of("bench.Rank", choice[0], choice[1], choice[2]));
      // Its launcher reports success whatever happens.
      List<String> causes = lines.stream().filter(line -> line.startsWith("Caused by")).toList();
      if (causes.isEmpty()) {
        results.add("MPJ Express", cases, lines);
        results.useFirstBaseline("MPJ Express");
      } else {
        System.err.println("MPJ Express is left out: " + String.join("\n", causes));
      }
    }
  }
}
