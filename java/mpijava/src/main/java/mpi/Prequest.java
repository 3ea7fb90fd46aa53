package mpi;

import mpi4j.Errors;
import mpi4j.Operation;

/** A send or receive that can be started again and again. It uses its buffer anew each time. */
public class Prequest extends Request {
  Prequest(Operation operation) {
    super(operation);
  }

  /** Starts the transfer ({@code MPI_Start}). */
  public void Start() throws MPIException {
    operation.start();
  }

  /** Starts each request that is not null ({@code MPI_Startall}). */
  public static void Startall(Prequest[] array_of_requests) throws MPIException {
    for (Prequest request : Errors.require(array_of_requests, "array_of_requests")) {
      if (request != null) {
        request.Start();
      }
    }
  }
}
