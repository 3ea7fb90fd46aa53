package mpi;

import mpi4j.Errors;
import mpi4j.Operation;

/** A send or receive that can be started again and again. It uses its buffer anew each time. */
public final class Prequest extends Request {
  Prequest(Operation operation) {
    super(operation);
  }

  /** Starts the transfer ({@code MPI_Start}). */
  public void start() throws MPIException {
    operation.start();
  }

  /** Starts each request that is not Java's null ({@code MPI_Startall}). */
  public static void startAll(Prequest[] requests) throws MPIException {
    for (Prequest request : Errors.require(requests, "requests")) {
      if (request != null) {
        request.start();
      }
    }
  }
}
