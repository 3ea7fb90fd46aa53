package mpi4j.pool;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import mpi4j.internal.objects.Bundle;

/** One end of the connection between rank 0 and a worker. Messages keep their order. */
interface Link {
  /** Sends a message, which then is no longer the caller's. */
  void send(Bundle message);

  /** Returns the next message, or null if there is none and it must not wait. */
  Bundle receive(boolean blocks);

  static Link toRank(long comm, int rank) {
    return new Link() {
      @Override
      public void send(Bundle message) {
        message.send(rank);
      }

      @Override
      public Bundle receive(boolean blocks) {
        return Bundle.receive(comm, rank, blocks);
      }
    };
  }

  /** The end of rank 0's own worker. The thread that sends a reply also deals with it. */
  final class Local implements Link {
    private final BlockingQueue<Bundle> orders = new LinkedBlockingQueue<>();
    private final Consumer<Bundle> dispatcher;

    Local(Consumer<Bundle> dispatcher) {
      this.dispatcher = dispatcher;
    }

    /** Takes a message for the worker. */
    void post(Bundle order) {
      orders.add(order.flip());
    }

    @Override
    public void send(Bundle message) {
      dispatcher.accept(message.flip());
    }

    @Override
    public Bundle receive(boolean blocks) {
      while (blocks) {
        try {
          return orders.take();
        } catch (InterruptedException e) {
          // It was meant for a task that has ended.
        }
      }
      return orders.poll();
    }
  }
}
