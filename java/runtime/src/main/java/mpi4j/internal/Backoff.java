package mpi4j.internal;

import java.util.concurrent.locks.LockSupport;

/** The engine's wait loop as far as it has come, for a virtual thread that pauses in Java. */
final class Backoff {
  private static final int BEGAN = Constants.word("frame.BEGAN");
  private static final int AWAKE_UNTIL = Constants.word("frame.AWAKE_UNTIL");
  private static final int SLEEP = Constants.word("frame.SLEEP");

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

  /** Makes the pause that the engine has chosen. An interrupted thread cannot park. */
  void pause() {
    if (sleep > 0 && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(sleep);
    } else {
      Thread.yield();
    }
  }
}
