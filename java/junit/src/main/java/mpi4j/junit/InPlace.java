package mpi4j.junit;

import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import mpi4j.internal.Lifecycle;
import mpi4j.internal.loader.DebuggedRank;
import mpi4j.junit.Event.Kind;

/**
 * Runs tests on the job that this process is a rank of. Every rank hears every step of the others,
 * and so makes the same report. Nothing can replace these ranks, so trouble ends the job.
 */
final class InPlace implements Venue, Peers {
  /** How long a failed rank waits for the others, before it takes them to be stranded. */
  private static final int GRACE_SECONDS = 5;

  private final Map<String, String> settings;
  private final Thread thread = Thread.currentThread();
  private final World world = new World();
  private final Watchdog watchdog = new Watchdog();

  /** Whether any rank can be stopped by a debugger, in which case no time limit holds. */
  private final boolean isDebugged = List.of(world.exchange(Debugging.hasAgent())).contains(true);

  private Report report;
  private int tidyRounds;

  InPlace(Map<String, String> settings) {
    this.settings = isDebugged ? Debugging.withoutTimeouts(settings) : settings;
  }

  /** File systems list classes, and JUnit shuffles them, differently on each rank. */
  @Override
  public List<Node> order(List<Node> classes) {
    List<String> own = classes.stream().map(node -> node.getUniqueId().toString()).toList();
    Object[] all = world.exchange(own);
    List<?> first = (List<?>) all[0];
    if (first.size() != own.size() || !first.containsAll(own)) {
      watchdog.abort("the ranks have different test classes: " + first + " and " + own);
    }
    return classes.stream()
        .sorted(Comparator.comparing(node -> first.indexOf(node.getUniqueId().toString())))
        .toList();
  }

  @Override
  public void run(Report next) {
    if (next.ranks() != Lifecycle.worldSize()) {
      next.skipAll(
          "it needs " + Node.count(next.ranks()) + ", and this job has " + Lifecycle.worldSize());
      return;
    }
    if (!isDebugged && System.getProperty(DebuggedRank.PROPERTY) != null) {
      next.failAll(
          Failure.ofJob(
              "-Dmpi4j.debug comes too late for ranks that are running: leave mpirun out, or"
                  + " replace it with mpi4j run --debug"));
      return;
    }
    report = next;
    watch(Math.max(Attempt.OWN_STEP_SECONDS, report.timeoutSeconds()));
    Batch batch = (Batch) world.exchange(report.batch(settings))[0];
    PrintStream out = System.out;
    PrintStream err = System.err;
    try (PrintStream ownOut = Prefixed.stream(out, Lifecycle.worldRank());
        PrintStream ownErr = Prefixed.stream(err, Lifecycle.worldRank())) {
      System.setOut(ownOut);
      System.setErr(ownErr);
      RankRun.run(batch, this);
    } finally {
      watchdog.rest();
      System.setOut(out);
      System.setErr(err);
    }
  }

  @Override
  public Order reach(Event own) {
    tell(own);
    Object[] all = world.exchange(own);
    Event[] step = Arrays.copyOf(all, all.length, Event[].class);
    Throwable trouble = Report.disagreement(step);
    if (trouble != null) {
      watchdog.abort(report.position() + " failed: " + trace(trouble));
    }
    report.advance(step);
    watch(report.timeoutSeconds());
    tidyRounds = Event.anyFoundLeftovers(step) ? tidyRounds + 1 : 0;
    if (tidyRounds == Checkpoint.MOST_ROUNDS) {
      tidyRounds = 0;
      System.err.println(
          "mpi4j: a test of "
              + report.position()
              + " has left a thread or a request waiting in MPI, which may disturb later tests");
    }
    return tidyRounds > 0 ? Order.TIDY_AGAIN : Order.GO_ON;
  }

  @Override
  public void tell(Event event) {
    Failure failure = event.failure();
    if (event.kind() == Kind.PUBLISHED) {
      report.publish(Lifecycle.worldRank(), event.entries());
    } else if (failure != null && isDebugged) {
      if (event.kind() == Kind.FAILING) {
        Debugging.tellFailure(Lifecycle.worldRank(), failure);
      }
    } else if (failure != null && !failure.isAssumption()) {
      Failure[] byRank = new Failure[Lifecycle.worldSize()];
      byRank[Lifecycle.worldRank()] = failure;
      String words = " failed, and has stranded other ranks: " + trace(Failure.merge(byRank));
      String position = report.position();
      watchdog.insist(GRACE_SECONDS, () -> position + words);
    }
  }

  private void watch(int seconds) {
    if (isDebugged) {
      return;
    }
    String position = report.position();
    watchdog.set(
        seconds, () -> position + " timed out after " + seconds + " s:" + Stacks.of(thread));
  }

  private static String trace(Throwable thrown) {
    StringWriter text = new StringWriter();
    thrown.printStackTrace(new PrintWriter(text));
    return text.toString().stripTrailing();
  }

  @Override
  public void close() {
    watchdog.close();
    world.leave();
  }
}
