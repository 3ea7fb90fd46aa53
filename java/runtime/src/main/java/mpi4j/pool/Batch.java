package mpi4j.pool;

import java.util.List;

/** Tasks of one function that rank 0 has given to one thread of a worker. */
final class Batch {
  final int number;
  final Peer peer;
  final Mapping mapping;

  /** Those that the worker has not handed back. */
  volatile List<TaskFuture<?>> tasks;

  /** How many of them have their outcome. */
  int answered;

  Batch(int number, Peer peer, List<TaskFuture<?>> tasks) {
    this.number = number;
    this.peer = peer;
    this.tasks = tasks;
    mapping = tasks.get(0).mapping;
  }
}
