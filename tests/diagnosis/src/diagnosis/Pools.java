package diagnosis;

import static diagnosis.Jobs.PAST_A_SUSPICION_MILLIS;
import static diagnosis.Outcome.CORRECT;
import static diagnosis.Outcome.DEADLOCK;
import static diagnosis.Outcome.HEALTHY;
import static diagnosis.Outcome.REFUSED;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.stream.IntStream;
import mpi4j.pool.MpiExecutor;
import mpi4j.typed.TypedComm;

/** Programs with a task pool, which are the same in both APIs. */
final class Pools extends Api {
  private static int pause() throws InterruptedException {
    Thread.sleep(PAST_A_SUSPICION_MILLIS);
    return 5;
  }

  @Program(
      is = DEADLOCK,
      quick = true,
      ranks = 3,
      says = {
        "rank 0 map(from ANY_SOURCE, tag 0, the pool) {B}",
        "rank 1 receive(from 0, tag 7, COMM_WORLD) {C} waiting for rank 0",
        "rank 2 run(from 0, tag 0, the pool) {A} waiting for rank 0"
      })
  static void aTaskWaitsForAMessage() {
    MpiExecutor.Mapper<Integer, String> task =
        tag -> TypedComm.of(world).receive(String.class, 0, tag); // C
    MpiExecutor.Body<RuntimeException> body = pool -> pool.map(List.of(7), task); // B
    MpiExecutor.run(world, body); // A
  }

  @Program(
      is = DEADLOCK,
      says = {"rank 0 barrier(COMM_WORLD) {B} waiting for rank 1", "rank 1 run(*the pool) {A}"})
  static void theLambdaCallsACollective() {
    MpiExecutor.Body<RuntimeException> body = pool -> TypedComm.of(world).barrier(); // B
    MpiExecutor.on(world).threads(3).run(body); // A
  }

  @Program(
      is = DEADLOCK,
      says = {"rank 0 run(COMM_WORLD) {A} waiting for rank 1", "rank 1 Finalize"})
  static void onlyRankZeroRuns() {
    if (rank == 0) {
      MpiExecutor.run(world, pool -> {}); // A
    }
  }

  @Program(
      is = REFUSED,
      says = {
        "rank 0 at {A}: *run: the ranks disagree*but rank 1 calls barrier() at {B}",
        "rank 1 at {B}: *but rank 0 calls run() at {A}"
      })
  static void aRankCallsAnotherCollective() {
    if (rank == 0) {
      MpiExecutor.run(world, pool -> {}); // A
    } else {
      TypedComm.of(world).barrier(); // B
    }
  }

  /** Rank 0 waits in MPI, and so do the worker's other thread and the other worker. */
  @Program(is = HEALTHY, ranks = 3)
  static void aLongTaskBesideAnIdleThread() {
    MpiExecutor.on(world).threads(2).run(pool -> assertEquals(5, pool.supply(Pools::pause).join()));
  }

  @Program(is = HEALTHY, check = true)
  static void longTasksOnAllRanks() {
    MpiExecutor.on(world)
        .rootWorks(true)
        .run(pool -> assertEquals(List.of(5, 5), pool.map(List.of(0, 1), any -> pause())));
  }

  @Program(is = HEALTHY, check = true)
  static void aLongSetUpAndThenAnIdleRankZero() throws InterruptedException {
    MpiExecutor.on(world)
        .setUp(Pools::pause)
        .run(
            pool -> {
              assertEquals(1, pool.supply(() -> 1).join());
              pause();
              assertEquals(2, pool.supply(() -> 2).join());
            });
  }

  @Program(is = CORRECT, ranks = 4)
  static void shortAndLongResults() {
    List<Integer> lengths = IntStream.range(0, 18).mapToObj(bits -> 1 << bits).toList();
    MpiExecutor.run(
        world,
        pool ->
            assertEquals(
                lengths, pool.map(lengths, int[]::new).stream().map(it -> it.length).toList()));
  }
}
