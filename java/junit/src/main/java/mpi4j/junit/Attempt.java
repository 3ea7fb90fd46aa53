package mpi4j.junit;

import java.util.Arrays;
import java.util.Objects;
import mpi4j.junit.Event.Kind;
import mpi4j.junit.Ranks.News;

/** Leads ranks through a batch step by step, until it ends or they can no longer be trusted. */
final class Attempt {
  /** How long a failure waits for those of other ranks, and for their clean-up methods. */
  private static final long GRACE_MILLIS = 1000;

  /** How long ranks get to show their stacks, and a launcher to say why its job has ended. */
  private static final int ANSWER_SECONDS = 3;

  private static final int CLEAN_UP_SECONDS = 10;

  /** The time in which a rank must load Jupiter and find its tests. */
  static final int OWN_STEP_SECONDS = 60;

  private final Ranks ranks;
  private final Report report;
  private final Event[] step;
  private final Failure[] failures;

  Attempt(Ranks ranks, Report report) {
    this.ranks = ranks;
    this.report = report;
    step = new Event[ranks.size];
    failures = new Failure[ranks.size];
  }

  /** Returns whether the ranks are fit for more tests. */
  boolean run(Batch batch) throws InterruptedException {
    ranks.send(batch);
    int tidyRounds = 0;
    for (int seconds = OWN_STEP_SECONDS; ; ) {
      Throwable trouble = gather(seconds);
      ranks.output.show(true);
      trouble = trouble != null ? trouble : Report.disagreement(step);
      if (trouble != null) {
        if (!report.isComplete()) {
          report.finish(trouble);
        }
        return false;
      }
      report.advance(step);
      Kind kind = step[0].kind();
      if (kind == Kind.ENDED) {
        return true;
      }
      tidyRounds = Event.anyFoundLeftovers(step) ? tidyRounds + 1 : 0;
      if (isSpoilt() || tidyRounds == Checkpoint.MOST_ROUNDS) {
        cleanUp();
        return false;
      }
      if (kind == Kind.STARTED) {
        ranks.output.forget();
      }
      seconds = report.timeoutSeconds();
      ranks.send(tidyRounds > 0 ? Order.TIDY_AGAIN : Order.GO_ON);
    }
  }

  /** No probe finds what a failure leaves inside a collective, so any failure spoils the ranks. */
  private boolean isSpoilt() {
    boolean allAssumed = Arrays.stream(failures).allMatch(it -> it != null && it.isAssumption());
    return !allAssumed && hasFailure();
  }

  private boolean hasFailure() {
    return Arrays.stream(failures).anyMatch(Objects::nonNull);
  }

  /** Waits for the next step of every rank. Returns what prevented that, or null. */
  private Throwable gather(int seconds) throws InterruptedException {
    Arrays.fill(step, null);
    Arrays.fill(failures, null);
    long limit = ranks.after(1000L * seconds);
    long deadline = limit;
    while (Arrays.asList(step).contains(null)) {
      News news = ranks.next(deadline);
      if (news == null) {
        return deadline == limit ? timeout(seconds) : Failure.merge(failures);
      }
      Event event = news.event();
      if (event.kind() == Kind.LOST) {
        return withFailures(crash(news.rank()));
      }
      if (event.kind() == Kind.PUBLISHED) {
        report.publish(news.rank(), event.entries());
      }
      if (event.isStep()) {
        step[news.rank()] = event;
      }
      if (event.failure() != null) {
        boolean isFirst = !hasFailure();
        if (ranks.isDebugged() && failures[news.rank()] == null) {
          Debugging.tellFailure(news.rank(), event.failure());
        }
        failures[news.rank()] = event.failure();
        // When all have failed none is stranded by another, and their clean-up may take its time.
        boolean all = !Arrays.asList(failures).contains(null);
        deadline = all ? limit : isFirst ? ranks.after(GRACE_MILLIS) : deadline;
      }
    }
    return null;
  }

  private Throwable withFailures(Throwable trouble) {
    if (hasFailure()) {
      Throwable failure = Failure.merge(failures);
      if (failure instanceof AssertionError) {
        failure.addSuppressed(trouble);
        return failure;
      }
      trouble.addSuppressed(failure);
    }
    return trouble;
  }

  private Throwable crash(int rank) throws InterruptedException {
    Integer status = ranks.awaitExit(ANSWER_SECONDS);
    return Failure.ofJob(
        (rank == Ranks.UNKNOWN ? "the job" : "rank " + rank + " of " + ranks.size)
            + " ended during the test"
            + (status == null ? "" : ", and the launcher's exit status is " + status)
            + ranks.output.recent());
  }

  private Throwable timeout(int seconds) throws InterruptedException {
    String[] stacks = new String[ranks.size];
    ranks.send(Order.SHOW_STACKS);
    long deadline = ranks.after(1000L * ANSWER_SECONDS);
    for (News news;
        Arrays.asList(stacks).contains(null) && (news = ranks.next(deadline)) != null; ) {
      if (news.event().kind() == Kind.STACKS) {
        stacks[news.rank()] = (String) news.event().detail();
      }
    }
    StringBuilder text = new StringBuilder("timed out after " + seconds + " s");
    for (int rank = 0; rank < stacks.length; rank++) {
      text.append("\nrank ").append(rank).append(" of ").append(stacks.length).append(':');
      text.append(Objects.requireNonNullElse(stacks[rank], " does not answer"));
    }
    return withFailures(Failure.ofJob(text.toString()));
  }

  /** Lets spoilt ranks run their {@code @AfterAll} methods, whose outcome proves nothing. */
  private void cleanUp() throws InterruptedException {
    ranks.send(Order.STOP);
    gather(Math.min(CLEAN_UP_SECONDS, report.timeoutSeconds()));
  }
}
