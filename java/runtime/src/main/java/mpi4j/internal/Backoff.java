package mpi4j.internal;

/** The engine's wait loop as far as it has come, for a virtual thread that pauses in Java. */
final class Backoff {
  private static final int BEGAN = Constants.word("frame.BEGAN");
  private static final int AWAKE_UNTIL = Constants.word("frame.AWAKE_UNTIL");
  private static final int SLEEP = Constants.word("frame.SLEEP");

  private long periodOfNextRest = Long.MAX_VALUE;
  private long began;
  private long awakeUntil;
  private long sleep;

  void writeTo(Frame frame) {
    frame.put(BEGAN, began);
    frame.put(AWAKE_UNTIL, awakeUntil);
    frame.put(SLEEP, sleep);
  }

  void readFrom(Frame frame) {
    began = frame.get(BEGAN);
    awakeUntil = frame.get(AWAKE_UNTIL);
    sleep = frame.get(SLEEP);
  }

  /** Makes the pause that the engine has chosen, unless a rest is due. */
  void pause() {
    long period = Rest.period();
    periodOfNextRest = Math.min(periodOfNextRest, period + 2);
    if (period >= periodOfNextRest) {
      Rest.join();
      periodOfNextRest = Rest.period() + 1;
    } else if (sleep > 0) {
      Rest.park(sleep);
    } else {
      Thread.yield();
    }
  }
}
