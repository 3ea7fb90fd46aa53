package mpi4j.typed;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CancellationException;
import mpi4j.internal.Errors;
import mpi4j.internal.Request;
import mpi4j.internal.Requests;
import mpi4j.internal.Span;
import mpi4j.internal.StatusFactory;

/**
 * A send or a receive that is under way. It keeps its outcome, so it may be asked again. One thread
 * at a time may use it.
 *
 * @param <T> the type that it receives, or {@code Void} for a send
 */
@SuppressWarnings("try") // A span is only closed.
public final class Pending<T> {
  private final Request request;
  private final StatusFactory<Received<T>> factory;
  private Received<T> outcome;
  private Throwable failure;

  Pending(Request request, StatusFactory<Received<T>> factory) {
    this.request = request;
    this.factory = factory;
  }

  /** Waits until it has finished, and returns the value, or null for a send ({@code MPI_Wait}). */
  public T await() {
    return awaitWithStatus().value();
  }

  /**
   * As {@link #await}, with a receive's sender and tag.
   *
   * @throws CancellationException if it was cancelled
   */
  public Received<T> awaitWithStatus() {
    try (Span span = Span.of("await")) {
      if (!finish()) {
        throw new CancellationException("the receive was cancelled");
      }
      return outcome;
    }
  }

  /** Returns whether {@link #await} would return at once ({@code MPI_Test}). */
  public boolean test() {
    try (Span span = Span.of("test")) {
      return Requests.isReady(request);
    }
  }

  /**
   * Ends a receive, and returns true unless a message had matched it, which {@link #await} then
   * gives. A send is never cancelled ({@code MPI_Cancel}).
   */
  public boolean cancel() {
    try (Span span = Span.of("cancel")) {
      if (!(factory instanceof Slot)) {
        return false;
      }
      Requests.cancel(request);
      return !finish();
    }
  }

  /** Waits for all, and returns their values in the same order ({@code MPI_Waitall}). */
  public static <T> List<T> awaitAll(Collection<? extends Pending<? extends T>> all) {
    try (Span span = Span.of("awaitAll")) {
      // All have finished before the first failure is thrown.
      for (Pending<?> each : Errors.require(all, "all")) {
        Errors.<Pending<?>>require(each, "an entry").settle();
      }
      List<T> values = new ArrayList<>();
      for (Pending<? extends T> each : all) {
        values.add(each.await());
      }
      return values;
    }
  }

  /**
   * Waits until one has finished that was not waited for before, and returns it. Returns null if
   * there is none left ({@code MPI_Waitany}).
   */
  public static <P extends Pending<?>> P awaitAny(Collection<P> all) {
    try (Span span = Span.of("awaitAny")) {
      List<P> candidates = new ArrayList<>(Errors.require(all, "all"));
      int index = Requests.any(requestsOf(candidates), true);
      if (index == Requests.NONE) {
        return null;
      }
      P found = candidates.get(index);
      ((Pending<?>) found).settle();
      return found;
    }
  }

  private static Request[] requestsOf(List<? extends Pending<?>> all) {
    Request[] requests = new Request[all.size()];
    for (int i = 0; i < requests.length; i++) {
      Pending<?> each = Errors.require(all.get(i), "an entry");
      requests[i] = each.request;
    }
    return requests;
  }

  /** Waits, and returns false if it was cancelled. */
  private boolean finish() {
    settle();
    if (failure != null) {
      throw Errors.rethrow(failure);
    }
    return outcome != null;
  }

  private void settle() {
    try {
      if (Requests.isActive(request)) {
        outcome = Requests.await(request, factory);
      }
    } catch (RuntimeException | Error e) {
      if (Requests.isActive(request)) {
        // The wait was refused, and may be made again.
        throw e;
      }
      failure = e;
    }
  }
}
