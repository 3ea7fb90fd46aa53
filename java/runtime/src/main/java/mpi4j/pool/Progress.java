package mpi4j.pool;

import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/** The line on standard error that shows how far a long {@code map} has come. */
final class Progress implements Runnable, AutoCloseable {
  private static final long FIRST_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final Team team;
  private final int total;
  private final IntSupplier finished;
  private final long began = System.nanoTime();

  /** Null leaves it to whether there is a terminal. */
  private Boolean shows;

  private long due = FIRST_NANOS;
  private String shown = "";

  Progress(Team team, int total, IntSupplier finished, Boolean shows) {
    this.team = team;
    this.total = total;
    this.finished = finished;
    this.shows = shows;
    team.chores.add(this);
  }

  @Override
  public synchronized void run() {
    long nanos = System.nanoTime() - began;
    if (nanos < due) {
      return;
    }
    due = nanos + EVERY_NANOS;
    if (shows == null) {
      shows = Terminal.showsErrors();
    }
    if (shows) {
      int done = finished.getAsInt();
      long left = (long) ((double) nanos / Math.max(done, 1) * (total - done));
      show(done, done == 0 ? "" : ", about " + clock(left) + " left");
    }
  }

  @Override
  public synchronized void close() {
    team.chores.remove(this);
    shows = false;
    if (!shown.isEmpty()) {
      show(finished.getAsInt(), " in " + clock(System.nanoTime() - began));
      System.err.println();
    }
  }

  private void show(int done, String time) {
    String line = "map: " + done + "/" + total + " (" + 100L * done / total + "%)" + time;
    if (!line.equals(shown)) {
      System.err.print("\r" + line + " ".repeat(Math.max(0, shown.length() - line.length())));
      System.err.flush();
      shown = line;
    }
  }

  private static String clock(long nanos) {
    long seconds = Math.round(nanos / 1e9);
    return seconds < 100
        ? seconds + " s"
        : seconds < 6000
            ? seconds / 60 + " min"
            : seconds / 3600 + " h " + seconds / 60 % 60 + " min";
  }
}
