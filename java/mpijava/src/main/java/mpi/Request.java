package mpi;

import mpi4j.internal.Errors;
import mpi4j.internal.Numbering;
import mpi4j.internal.Requests;

/** A send or receive under way. In an array of requests, null counts as an inactive one. */
@SuppressWarnings("exports") // Its superclass has no member that a program could use.
public class Request extends mpi4j.internal.Request {
  Request() {}

  /** Waits for completion ({@code MPI_Wait}). */
  public Status Wait() throws MPIException {
    return Requests.await(this, Status.FACTORY);
  }

  /** Returns the status if the request is complete, else null ({@code MPI_Test}). */
  public Status Test() throws MPIException {
    return Requests.isReady(this) ? Requests.take(this, Numbering.UNDEFINED, Status.FACTORY) : null;
  }

  /** Gives up the request. Its transfer goes on ({@code MPI_Request_free}). */
  public void Free() throws MPIException {
    Requests.free(this);
  }

  /** Asks for a receive to be cancelled. It must still be completed ({@code MPI_Cancel}). */
  public void Cancel() throws MPIException {
    Requests.cancel(this);
  }

  /** Returns whether the request has been completed or freed, or never started. */
  public boolean Is_null() throws MPIException {
    return !Requests.isActive(this);
  }

  /**
   * Waits for one request. With none active, the status has index UNDEFINED ({@code MPI_Waitany}).
   */
  public static Status Waitany(Request[] array_of_requests) throws MPIException {
    int index = Requests.any(required(array_of_requests), true);
    return index < 0
        ? new Status()
        : Requests.take(array_of_requests[index], index, Status.FACTORY);
  }

  /** Completes one request, or returns null ({@code MPI_Testany}). */
  public static Status Testany(Request[] array_of_requests) throws MPIException {
    int index = Requests.any(required(array_of_requests), false);
    return index < 0 ? null : Requests.take(array_of_requests[index], index, Status.FACTORY);
  }

  /** Waits for all requests. The status of an inactive one is null ({@code MPI_Waitall}). */
  public static Status[] Waitall(Request[] array_of_requests) throws MPIException {
    return Requests.all(required(array_of_requests), true, Status.FACTORY);
  }

  /** Completes all requests, or returns null and changes none ({@code MPI_Testall}). */
  public static Status[] Testall(Request[] array_of_requests) throws MPIException {
    return Requests.all(required(array_of_requests), false, Status.FACTORY);
  }

  /** Waits for at least one request, or returns null if none is active ({@code MPI_Waitsome}). */
  public static Status[] Waitsome(Request[] array_of_requests) throws MPIException {
    return Requests.some(required(array_of_requests), true, Status.FACTORY);
  }

  /** Completes the requests that are ready, which may be none ({@code MPI_Testsome}). */
  public static Status[] Testsome(Request[] array_of_requests) throws MPIException {
    Status[] ready = Requests.some(required(array_of_requests), false, Status.FACTORY);
    return ready == null ? new Status[0] : ready;
  }

  /** Does nothing, so that the JVM need not track this object. */
  @Override
  @SuppressWarnings({"deprecation", "removal"})
  public void finalize() throws MPIException {}

  private static Request[] required(Request[] requests) {
    return Errors.require(requests, "array_of_requests");
  }
}
