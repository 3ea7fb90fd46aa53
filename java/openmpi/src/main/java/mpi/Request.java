package mpi;

import mpi4j.internal.Errors;
import mpi4j.internal.Numbering;
import mpi4j.internal.Requests;
import mpi4j.internal.StatusFactory;

/**
 * An operation under way. Completion makes it null, unless it is persistent. In an array of
 * requests, Java's null counts as an inactive one. If requests of an array fail, the call throws
 * the first failure with the others suppressed, and all that finished are complete even so.
 */
@SuppressWarnings("exports") // Its superclass has no member that a program could use.
public class Request extends mpi4j.internal.Request implements Freeable, AutoCloseable {
  Request() {}

  /** Waits for completion ({@code MPI_Wait}). */
  public final void waitFor() throws MPIException {
    Requests.await(this, StatusFactory.NONE);
  }

  /** As {@link #waitFor}, and returns the status. */
  public final Status waitStatus() throws MPIException {
    return Requests.await(this, Status.FACTORY);
  }

  /** Completes the request if it has finished, and returns whether it has ({@code MPI_Test}). */
  public final boolean test() throws MPIException {
    return testStatus() != null;
  }

  /** As {@link #test}, and returns the status or null. */
  public final Status testStatus() throws MPIException {
    return Requests.isReady(this) ? Requests.take(this, Numbering.UNDEFINED, Status.FACTORY) : null;
  }

  /** Returns the status or null, without completing ({@code MPI_Request_get_status}). */
  public final Status getStatus() throws MPIException {
    return Requests.peek(this, Status.FACTORY);
  }

  /** Asks for a receive to be cancelled. It must still be completed ({@code MPI_Cancel}). */
  public final void cancel() throws MPIException {
    Requests.cancel(this);
  }

  /** Makes this null. A transfer under way goes on ({@code MPI_Request_free}). */
  @Override
  public void free() throws MPIException {
    Requests.free(this);
  }

  /** Acts as {@link #free}. */
  @Override
  public void close() throws MPIException {
    free();
  }

  /** Returns whether this has been freed, or completed without being persistent. */
  public final boolean isNull() {
    return !Requests.isActive(this) && !Requests.isPersistent(this);
  }

  /**
   * Completes one request and returns its index, or UNDEFINED if none is active ({@code
   * MPI_Waitany}).
   */
  public static int waitAny(Request[] requests) throws MPIException {
    return waitAnyStatus(requests).getIndex();
  }

  /** As {@link #waitAny}, with the index in a status. */
  public static Status waitAnyStatus(Request[] requests) throws MPIException {
    return any(requests, true);
  }

  /** Completes a finished request and returns its index, or UNDEFINED ({@code MPI_Testany}). */
  public static int testAny(Request[] requests) throws MPIException {
    Status status = testAnyStatus(requests);
    return status == null ? MPI.UNDEFINED : status.getIndex();
  }

  /** As {@link #waitAnyStatus}, but returns null in place of waiting. */
  public static Status testAnyStatus(Request[] requests) throws MPIException {
    return any(requests, false);
  }

  /** Completes all requests ({@code MPI_Waitall}). */
  public static void waitAll(Request[] requests) throws MPIException {
    Requests.all(required(requests), true, StatusFactory.NONE);
  }

  /** As {@link #waitAll}, and returns the statuses in the order of the requests. */
  public static Status[] waitAllStatus(Request[] requests) throws MPIException {
    return all(requests, true);
  }

  /** Completes all requests, or returns false and changes none ({@code MPI_Testall}). */
  public static boolean testAll(Request[] requests) throws MPIException {
    return Requests.all(required(requests), false, StatusFactory.NONE) != null;
  }

  /** As {@link #testAll}, and returns the statuses or null. */
  public static Status[] testAllStatus(Request[] requests) throws MPIException {
    return all(requests, false);
  }

  /**
   * Completes one or more and returns their indices, or null if none is active ({@code
   * MPI_Waitsome}).
   */
  public static int[] waitSome(Request[] requests) throws MPIException {
    return indices(waitSomeStatus(requests));
  }

  /** As {@link #waitSome}, with each index in a status. */
  public static Status[] waitSomeStatus(Request[] requests) throws MPIException {
    return Requests.some(required(requests), true, Status.FACTORY);
  }

  /**
   * As {@link #waitSome}, but returns an empty array in place of waiting ({@code MPI_Testsome}).
   */
  public static int[] testSome(Request[] requests) throws MPIException {
    return indices(testSomeStatus(requests));
  }

  /** As {@link #testSome}, with each index in a status. */
  public static Status[] testSomeStatus(Request[] requests) throws MPIException {
    return Requests.some(required(requests), false, Status.FACTORY);
  }

  private static Status any(Request[] requests, boolean blocks) {
    int index = Requests.any(required(requests), blocks);
    if (index < 0) {
      return index == Requests.NONE ? Status.ofNoRequest() : null;
    }
    return Requests.take(requests[index], index, Status.FACTORY);
  }

  private static Status[] all(Request[] requests, boolean blocks) {
    Status[] statuses = Requests.all(required(requests), blocks, Status.FACTORY);
    for (int i = 0; statuses != null && i < statuses.length; i++) {
      if (statuses[i] == null) {
        statuses[i] = Status.FACTORY.empty();
      }
    }
    return statuses;
  }

  private static int[] indices(Status[] statuses) {
    int[] indices = statuses == null ? null : new int[statuses.length];
    for (int i = 0; indices != null && i < indices.length; i++) {
      indices[i] = statuses[i].getIndex();
    }
    return indices;
  }

  private static Request[] required(Request[] requests) {
    return Errors.require(requests, "requests");
  }
}
