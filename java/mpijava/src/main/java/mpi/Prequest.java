package mpi;

import mpi4j.internal.Errors;
import mpi4j.internal.Requests;

/** A send or receive that can be started again and again. It uses its buffer anew each time. */
public class Prequest extends Request {
  Prequest() {}

  /** Starts the transfer ({@code MPI_Start}). */
  public void Start() throws MPIException {
    Requests.start(this);
  }

  /** Starts each request that is not null ({@code MPI_Startall}). */
  public static void Startall(Prequest[] array_of_requests) throws MPIException {
    Requests.startAll(Errors.require(array_of_requests, "array_of_requests"));
  }
}
