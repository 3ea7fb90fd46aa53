package mpi4j.junit;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import mpi4j.internal.loader.DebuggedRank;
import mpi4j.junit.Event.Kind;
import mpi4j.junit.Ranks.News;

/** Keeps a job for each number of ranks, and replaces those that a test has spoilt. */
final class Supervisor implements Venue {
  private static final int START_SECONDS = 120;
  private static final int EXIT_SECONDS = 10;

  private final Map<String, String> settings;
  private final int mostRanks;
  private final Map<Integer, Ranks> ready = new HashMap<>();
  private final List<Ranks> started = new ArrayList<>();

  /** Why so many ranks did not start. Trying again for each class would only take as long again. */
  private final Map<Integer, String> refusals = new HashMap<>();

  Supervisor(Map<String, String> settings, int mostRanks) {
    this.settings = settings;
    this.mostRanks = mostRanks;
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
        Batch batch =
            report.batch(ranks.isDebugged() ? Debugging.withoutTimeouts(settings) : settings);
        if (new Attempt(ranks, report).run(batch)) {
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
      Ranks ranks = launch(size, report.javaClass());
      started.add(ranks);
      long deadline = ranks.after(1000L * START_SECONDS);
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
    } catch (IOException | IllegalArgumentException e) {
      refusals.put(size, e.getMessage());
      return null;
    }
  }

  private Ranks launch(int size, Class<?> testClass) throws IOException, InterruptedException {
    DebuggedRank debugged = Debugging.requested(mostRanks);
    if (debugged == null || debugged.rank() >= size) {
      return new Ranks(size, testClass, null);
    }
    endDebuggedJob();
    Ranks ranks = new Ranks(size, testClass, debugged);
    Debugging.say(
        "rank %d of %d waits for a debugger. Attach with: jdb -attach %s"
            .formatted(debugged.rank(), size, debugged.address()));
    return ranks;
  }

  /** All jobs use the one port that the user's debugger knows, so they must take turns. */
  private void endDebuggedJob() throws InterruptedException {
    for (Ranks ranks : started.stream().filter(Ranks::isDebugged).toList()) {
      if (ready.remove(ranks.size, ranks)) {
        ranks.send(Order.FINALIZE);
      }
      ranks.awaitExit(EXIT_SECONDS);
      ranks.output.show(true);
      started.remove(ranks);
      ranks.dispose();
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
