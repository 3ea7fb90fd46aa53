package mpi;

import mpi4j.Errors;
import mpi4j.Operation;

/** A send or receive under way. In an array of requests, null counts as an inactive one. */
public class Request {
  final Operation operation;

  Request(Operation operation) {
    this.operation = operation;
  }

  /** Waits for completion ({@code MPI_Wait}). */
  public Status Wait() throws MPIException {
    return operation.await(Status.FACTORY);
  }

  /** Returns the status if the request is complete, else null ({@code MPI_Test}). */
  public Status Test() throws MPIException {
    return operation.isReady() ? Wait() : null;
  }

  /** Gives up the request. Its transfer goes on ({@code MPI_Request_free}). */
  public void Free() throws MPIException {
    operation.free();
  }

  /** Asks for a receive to be cancelled. It must still be completed ({@code MPI_Cancel}). */
  public void Cancel() throws MPIException {
    operation.cancel();
  }

  /** Returns whether the request has been completed or freed, or never started. */
  public boolean Is_null() throws MPIException {
    return !operation.isActive();
  }

  /**
   * Waits for one request. With none active, the status has index UNDEFINED ({@code MPI_Waitany}).
   */
  public static Status Waitany(Request[] array_of_requests) throws MPIException {
    Status[] one = some(array_of_requests, true, 1);
    return one == null ? new Status() : one[0];
  }

  /** Completes one request, or returns null ({@code MPI_Testany}). */
  public static Status Testany(Request[] array_of_requests) throws MPIException {
    Status[] one = some(array_of_requests, false, 1);
    return one == null || one.length == 0 ? null : one[0];
  }

  /** Waits for all requests. The status of an inactive one is null ({@code MPI_Waitall}). */
  public static Status[] Waitall(Request[] array_of_requests) throws MPIException {
    return Operation.all(operations(array_of_requests), true, Status.FACTORY);
  }

  /** Completes all requests, or returns null and changes none ({@code MPI_Testall}). */
  public static Status[] Testall(Request[] array_of_requests) throws MPIException {
    return Operation.all(operations(array_of_requests), false, Status.FACTORY);
  }

  /** Waits for at least one request, or returns null if none is active ({@code MPI_Waitsome}). */
  public static Status[] Waitsome(Request[] array_of_requests) throws MPIException {
    return some(array_of_requests, true, Integer.MAX_VALUE);
  }

  /** Completes the requests that are ready, which may be none ({@code MPI_Testsome}). */
  public static Status[] Testsome(Request[] array_of_requests) throws MPIException {
    Status[] ready = some(array_of_requests, false, Integer.MAX_VALUE);
    return ready == null ? new Status[0] : ready;
  }

  /** Does nothing, so that the JVM need not track this object. */
  @Override
  @SuppressWarnings({"deprecation", "removal"})
  public void finalize() throws MPIException {}

  private static Status[] some(Request[] requests, boolean blocks, int most) {
    Operation[] operations = operations(requests);
    int[] finished = Operation.finished(operations, blocks, most);
    return finished == null ? null : Operation.takeAll(operations, finished, Status.FACTORY);
  }

  private static Operation[] operations(Request[] requests) {
    Operation[] operations = new Operation[Errors.require(requests, "array_of_requests").length];
    for (int i = 0; i < operations.length; i++) {
      operations[i] = requests[i] == null ? null : requests[i].operation;
    }
    return operations;
  }
}
