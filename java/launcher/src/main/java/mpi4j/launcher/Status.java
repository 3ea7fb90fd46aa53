package mpi4j.launcher;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Collectors;
import mpi4j.internal.loader.LoadException;
import mpi4j.internal.loader.Loader;
import mpi4j.internal.loader.StatusSocket;
import mpi4j.launcher.RankStatus.Activity;

/** {@code mpi4j status}: what the ranks of the user's jobs on this host are doing. */
final class Status {
  /** Ranks are asked together, so that those that do not answer cost their time only once. */
  private static final int MOST_AT_ONCE = 512;

  private static final int MOST_PIDS = 4;

  private Status() {}

  static int show() throws IOException {
    List<List<RankStatus>> jobs =
        group(askAll(), RankStatus::job).stream()
            .filter(ranks -> ranks.stream().anyMatch(RankStatus::isOwn))
            .toList();
    if (jobs.isEmpty()) {
      System.out.println("You have no job on this host. A rank shows between Init and its end.");
    }
    System.out.print(jobs.stream().map(Status::describe).collect(Collectors.joining("\n")));
    return 0;
  }

  private static List<RankStatus> askAll() throws IOException {
    try {
      Loader.loadBoot();
    } catch (LoadException e) {
      throw new IOException(e.getMessage(), e);
    }
    ExecutorService threads = Executors.newFixedThreadPool(MOST_AT_ONCE);
    try {
      List<CompletableFuture<RankStatus>> answers =
          StatusSocket.list().stream()
              .sorted(Comparator.comparing(StatusSocket::job).thenComparing(StatusSocket::rank))
              .map(socket -> CompletableFuture.supplyAsync(() -> RankStatus.ask(socket), threads))
              .toList();
      return answers.stream().map(CompletableFuture::join).toList();
    } finally {
      threads.shutdown();
    }
  }

  private static Collection<List<RankStatus>> group(
      List<RankStatus> ranks, Function<RankStatus, Object> key) {
    return ranks.stream()
        .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
        .values();
  }

  private static String describe(List<RankStatus> job) {
    List<List<String>> rows = new ArrayList<>();
    group(job, RankStatus::state).forEach(alike -> rows.addAll(rows(alike)));
    return heading(job) + "\n" + align(rows);
  }

  private static String heading(List<RankStatus> job) {
    List<Activity> all = job.stream().flatMap(rank -> rank.threads().stream()).toList();
    String heading = "job " + job.get(0).job();
    if (all.isEmpty()) {
      return heading;
    }
    int size = all.get(0).jobSize();
    return "%s: %s, %d %s%s"
        .formatted(
            heading,
            all.stream().map(Activity::program).distinct().collect(Collectors.joining(" and ")),
            size,
            size == 1 ? "rank" : "ranks",
            job.size() < size ? ", " + job.size() + " of them running on this host" : "");
  }

  /** Returns a row for each thread of ranks that are alike. */
  private static List<List<String>> rows(List<RankStatus> alike) {
    List<Activity> threads = alike.get(0).threads();
    if (threads.isEmpty()) {
      String silence = alike.size() == 1 ? "does not answer" : "do not answer";
      return List.of(List.of(ranks(alike), silence, "", "", pids(alike)));
    }
    List<List<String>> rows = new ArrayList<>();
    for (Activity thread : threads) {
      boolean isFirst = rows.isEmpty();
      rows.add(
          List.of(
              isFirst ? ranks(alike) : "",
              thread.call(),
              thread.place(),
              time(alike, rows.size()),
              isFirst ? pids(alike) : ""));
    }
    return rows;
  }

  /** Returns {@code rank 0} or {@code ranks 1-3, 7}. */
  private static String ranks(List<RankStatus> alike) {
    StringJoiner runs = new StringJoiner(", ", alike.size() == 1 ? "rank " : "ranks ", "");
    int first = alike.get(0).rank();
    for (int i = 0; i < alike.size(); i++) {
      int last = alike.get(i).rank();
      int next = i + 1 < alike.size() ? alike.get(i + 1).rank() : -1;
      if (next != last + 1) {
        runs.add(first == last ? Integer.toString(first) : first + "-" + last);
        first = next;
      }
    }
    return runs.toString();
  }

  private static String time(List<RankStatus> alike, int thread) {
    LongSummaryStatistics seconds =
        alike.stream().mapToLong(rank -> rank.threads().get(thread).seconds()).summaryStatistics();
    String least = seconds.getMin() == seconds.getMax() ? "" : seconds.getMin() + "-";
    return "for " + least + seconds.getMax() + " s";
  }

  private static String pids(List<RankStatus> alike) {
    List<String> pids =
        alike.stream().limit(MOST_PIDS).map(it -> it.isOwn() ? "" + it.pid() : "?").toList();
    return "pid " + String.join(", ", pids) + (alike.size() > MOST_PIDS ? ", ..." : "");
  }

  private static String align(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      for (int column = 0; column < widths.length; column++) {
        widths[column] = Math.max(widths[column], row.get(column).length());
      }
    }
    StringBuilder text = new StringBuilder();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < widths.length; column++) {
        if (widths[column] > 0) {
          line.append(("  %-" + widths[column] + "s").formatted(row.get(column)));
        }
      }
      text.append(line.toString().stripTrailing()).append('\n');
    }
    return text.toString();
  }
}
