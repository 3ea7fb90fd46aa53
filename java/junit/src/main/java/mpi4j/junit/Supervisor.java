package mpi4j.junit;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import mpi4j.junit.Event.Kind;
import mpi4j.junit.Ranks.News;

/** Keeps a job for each number of ranks, and replaces those that a test has spoilt. */
final class Supervisor implements Venue {
  private static final int START_SECONDS = 120;
  private static final int EXIT_SECONDS = 10;

  private final Map<String, String> settings;
  private final Map<Integer, Ranks> ready = new HashMap<>();
  private final List<Ranks> started = new ArrayList<>();

  /** Why so many ranks did not start. Trying again for each class would only take as long again. */
  private final Map<Integer, String> refusals = new HashMap<>();

  Supervisor(Map<String, String> settings) {
    this.settings = settings;
  }

  @Override
  public void run(Report report) {
    int size = report.ranks();
    try {
      while (!report.isComplete() && !refusals.containsKey(size)) {
        Ranks ranks = ready.containsKey(size) ? ready.remove(size) : start(report);
        if (ranks == null) {
          break;
        }
        if (new Attempt(ranks, report).run(report.batch(settings))) {
          ready.put(size, ranks);
        } else {
          ranks.kill();
          report.finishExhausted();
        }
      }
      report.failAll(Failure.ofJob("cannot start " + Node.count(size) + ": " + refusals.get(size)));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      report.failAll(e);
    }
  }

  /** Returns ranks on which MPI is running, or notes the refusal and returns null. */
  private Ranks start(Report report) throws InterruptedException {
    int size = report.ranks();
    try {
      Ranks ranks = new Ranks(size, report.javaClass());
      started.add(ranks);
      long deadline = Attempt.after(1000L * START_SECONDS);
      for (int connected = 0; connected < size; connected++) {
        News news = ranks.next(deadline);
        if (news == null || news.event().kind() != Kind.CONNECTED) {
          String reason =
              news == null ? "MPI is not running after " + START_SECONDS + " s" : "the job ended";
          ranks.awaitExit(2);
          refusals.put(size, reason + ranks.output.recent());
          ranks.kill();
          return null;
        }
      }
      return ranks;
    } catch (IOException e) {
      refusals.put(size, e.getMessage());
      return null;
    }
  }

  @Override
  public void close() {
    ready.values().forEach(ranks -> ranks.send(Order.FINALIZE));
    try {
      for (Ranks ranks : started) {
        ranks.awaitExit(EXIT_SECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      ready.values().forEach(ranks -> ranks.output.show(true));
      started.forEach(Ranks::dispose);
    }
  }
}
