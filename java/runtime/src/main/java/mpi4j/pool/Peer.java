package mpi4j.pool;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import mpi4j.internal.objects.Bundle;

/** A worker as rank 0 sees it. Its lock keeps an interrupt behind the batch that it is for. */
final class Peer {
  final int rank;

  private final Team team;
  private final Consumer<Bundle> link;

  /** That of the last batch, whose function the worker still has. */
  private Mapping known;

  private boolean isStopped;
  private boolean isReleased;

  Peer(Team team, int rank, Consumer<Bundle> link) {
    this.team = team;
    this.rank = rank;
    this.link = link;
  }

  /**
   * Sends as many of a batch's tasks as fit a message, and leaves only those in the batch. Adds the
   * rest to {@code left}, but for those that are done and those that it finds it cannot serialize.
   */
  synchronized void send(
      Batch batch, List<TaskFuture<?>> left, BiConsumer<TaskFuture<?>, Throwable> refused) {
    List<TaskFuture<?>> sent = new ArrayList<>(batch.tasks.size());
    Bundle order = new Bundle(team.comm).putInt(Protocol.BATCH).putInt(batch.number).putInt(0);
    order.putBytes(batch.mapping == known ? Protocol.SAME_FUNCTION : batch.mapping.function);
    int start = order.length();
    for (TaskFuture<?> task : batch.tasks) {
      if (isStopped || order.length() - start >= Protocol.FULL_BYTES) {
        left.add(task);
        continue;
      }
      // Either this sees that the task has been cancelled, or the canceller sees its place.
      task.place = new TaskFuture.Place(this, batch.number, sent.size());
      if (task.isDone()) {
        continue;
      }
      try {
        if (task.encoded != null) {
          order.putBytes(task.encoded);
        } else {
          order.putValue(task.input);
        }
        sent.add(task);
      } catch (RuntimeException | Error e) {
        refused.accept(task, e);
      }
    }
    batch.tasks = sent;
    link.accept(order.setInts(Protocol.BATCH, batch.number, sent.size()));
    known = batch.mapping;
  }

  /** Has the worker interrupt a task, or hand it back if it has not begun. */
  synchronized void interrupt(int batch, int index) {
    if (!isReleased) {
      link.accept(new Bundle(team.comm).putInt(Protocol.INTERRUPT).putInt(batch).putInt(index));
    }
  }

  /** Interrupts all its tasks, and sends no more. */
  synchronized void stop() {
    isStopped = true;
    interrupt(Protocol.ALL, Protocol.ALL);
  }

  synchronized void release() {
    isReleased = true;
    link.accept(new Bundle(team.comm).putInt(Protocol.RELEASE));
  }
}
