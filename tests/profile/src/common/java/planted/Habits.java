package planted;

import java.util.LinkedList;
import java.util.List;
import java.util.function.IntConsumer;

/** What the programs of both APIs do without MPI. */
final class Habits {
  private Habits() {}

  /** Spends 350 ms in collections. */
  static void collect() {
    List<Integer> live = new LinkedList<>();
    for (int i = 0; i < 100_000; i++) {
      live.add(i);
    }
    for (long end = System.nanoTime() + 350_000_000; System.nanoTime() < end; ) {
      System.gc();
    }
    live.clear();
  }

  /** Has two threads do something at once, each with a tag of its own. */
  static void onTwoThreads(IntConsumer work) throws InterruptedException {
    Thread[] threads = {new Thread(() -> work.accept(10)), new Thread(() -> work.accept(11))};
    for (Thread thread : threads) {
      thread.start();
    }
    for (Thread thread : threads) {
      thread.join();
    }
  }
}
