package pooling;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static pooling.Pools.assertContains;
import static pooling.Pools.range;
import static pooling.Pools.rank;
import static pooling.Pools.run;
import static pooling.Pools.workers;
import static pooling.Pools.world;

import java.io.IOException;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import mpi.MPI;
import mpi.MPIException;
import mpi4j.junit.MpiTest;
import mpi4j.pool.MpiExecutor;
import pooling.Pools.Events;

/** Where tasks run. */
class PoolWorkersTest {
  private static final AtomicInteger SET_UPS = new AtomicInteger();

  @MpiTest(ranks = {1, 2, 3, 4})
  void allRanksButTheFirstWorkUnlessItIsAlone() throws Exception {
    run(pool -> assertEquals(workers(), ranksOfAllThreads(pool)));
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void rankZeroCanWorkTooAndWorkersRunSeveralTasksAfterOneSetUp() throws Exception {
    SET_UPS.set(0);
    // Each rank has a number of its own.
    MpiExecutor.Builder options =
        MpiExecutor.on(MPI.COMM_WORLD)
            .rootWorks(true)
            .threads(2 + rank() % 2)
            .setUp(SET_UPS::incrementAndGet);
    run(
        options,
        pool -> {
          List<Integer> expected = new ArrayList<>();
          range(0, world().size()).forEach(r -> expected.addAll(Collections.nCopies(2 + r % 2, r)));
          assertEquals(Set.of(1), Set.copyOf(pool.map(range(0, 50), i -> SET_UPS.get())));
          assertEquals(expected, ranksOfAllThreads(pool));
        });
    assertEquals(1, SET_UPS.get());
  }

  private static List<Integer> ranksOfAllThreads(MpiExecutor pool) throws IOException {
    try (Events events = new Events()) {
      int threads = pool.parallelism();
      return pool.map(range(0, threads), i -> events.meet(threads)).stream().sorted().toList();
    }
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void aSetUpThatFailsIsThrownOnRankZeroAndReleasesAll() throws Exception {
    int last = world().size() - 1;
    MpiExecutor.Builder options =
        MpiExecutor.on(MPI.COMM_WORLD)
            .setUp(
                () -> {
                  if (rank() == last) {
                    throw new IOException("no model");
                  }
                });
    if (rank() == 0) {
      Exception thrown = assertThrows(CompletionException.class, () -> run(options, pool -> {}));
      assertEquals(
          "the set-up failed on rank " + last + ": java.io.IOException: no model",
          thrown.getMessage());
    } else {
      run(options, pool -> {});
    }
    assertEquals(last + 1, world().sum(1));
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void smallTasksTravelInBatchesAndLongOnesAlone() throws Exception {
    run(
        pool -> {
          assertTrue(mostAhead(pool, 600, 0) > 2 * pool.parallelism() + 1);
          assertTrue(mostAhead(pool, 4 * pool.parallelism(), 3) <= pool.parallelism() + 1);
        });
  }

  /** Returns the most inputs that have left rank 0 before their results have come back. */
  private static int mostAhead(MpiExecutor pool, int tasks, int millis) {
    Counted.AWAY.set(0);
    Counted.MOST.set(0);
    pool.map(
        range(0, tasks).stream().map(i -> new Counted("input")).toList(),
        input -> new Counted("result " + (millis > 0 ? sleep(millis) : 0)));
    return Counted.MOST.get();
  }

  /** Counts the inputs that a rank writes, less the results that it reads. */
  private record Counted(String role) implements Serializable {
    static final AtomicInteger AWAY = new AtomicInteger();
    static final AtomicInteger MOST = new AtomicInteger();

    private Object writeReplace() {
      MOST.accumulateAndGet(AWAY.addAndGet(role.equals("input") ? 1 : 0), Math::max);
      return this;
    }

    private Object readResolve() {
      AWAY.addAndGet(role.equals("input") ? 0 : -1);
      return this;
    }
  }

  /** Batches have grown by the time of the long task, which ends only after all the others. */
  @MpiTest(ranks = {1, 2, 3, 4})
  void noTaskWaitsBehindALongOneWhileAThreadIsFree() throws Exception {
    run(
        MpiExecutor.on(MPI.COMM_WORLD).threads(world().size() > 2 ? 1 : 2),
        pool -> {
          try (Events events = new Events()) {
            List<Integer> results =
                pool.map(
                    range(0, 300),
                    i -> {
                      if (i == 100) {
                        events.await("after", 5);
                      } else if (i > 100 && i <= 105) {
                        events.note("after");
                      }
                      return i;
                    });
            assertEquals(range(0, 300), results);
            assertEquals(5, events.count("after"));
          }
        });
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void aPoolsMessagesNeverMeetTheProgramsOwn() throws Exception {
    ownMessages();
  }

  /** Messages wait all through a pool, and the lambda waits in MPI for tasks that are queued. */
  static void ownMessages() throws Exception {
    int size = world().size();
    int before = (rank() + size - 1) % size;
    world().send("from " + rank(), (rank() + 1) % size, 0);
    run(
        pool -> {
          int tasks = 3 * pool.parallelism();
          range(0, tasks).forEach(i -> pool.execute(() -> world().send(i, 0, 1)));
          Set<Integer> got = new HashSet<>();
          range(0, tasks).forEach(i -> got.add(world().receive(Integer.class, MPI.ANY_SOURCE, 1)));
          assertEquals(Set.copyOf(range(0, tasks)), got);
        });
    assertEquals("from " + before, world().receive(String.class, MPI.ANY_SOURCE, MPI.ANY_TAG));
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void badOptionsAreRefusedAtOnce() {
    MpiExecutor.Builder options = MpiExecutor.on(MPI.COMM_WORLD);
    assertContains(
        "threads: a worker needs a thread, but has 0",
        assertThrows(MPIException.class, () -> options.threads(0)));
    assertContains(
        "run: comm is null",
        assertThrows(MPIException.class, () -> MpiExecutor.run(null, p -> {})));
    assertContains("the lambda is null", assertThrows(MPIException.class, () -> options.run(null)));
  }

  /** Rank 0 waits for one long task, and the other workers for any. */
  @MpiTest(ranks = 3)
  void idleRanksSleep() throws Exception {
    MpiExecutor.Builder options = MpiExecutor.on(MPI.COMM_WORLD).rootWorks(true);
    run(
        options,
        pool -> {
          List<Long> before = busyNanosByRank(pool);
          assertEquals(0, pool.submit(() -> sleep(200)).get());
          List<Long> after = busyNanosByRank(pool);
          for (int rank : range(0, world().size())) {
            long millis = (after.get(rank) - before.get(rank)) / 1_000_000;
            assertTrue(millis < 80, "rank " + rank + " was busy for " + millis + " ms");
          }
        });
  }

  private static int sleep(int millis) throws InterruptedException {
    Thread.sleep(millis);
    return 0;
  }

  private static List<Long> busyNanosByRank(MpiExecutor pool) throws IOException {
    try (Events events = new Events()) {
      int size = world().size();
      List<long[]> pairs = pool.map(range(0, size), i -> new long[] {events.meet(size), busy()});
      pairs.sort((a, b) -> Long.compare(a[0], b[0]));
      return pairs.stream().map(pair -> pair[1]).toList();
    }
  }

  private static long busy() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    return Arrays.stream(threads.getAllThreadIds()).map(threads::getThreadCpuTime).sum();
  }
}
