package mpi;

import mpi4j.internal.Errors;
import mpi4j.internal.Requests;

/**
 * A message or a collective that can be started again and again. It uses its buffers anew each
 * time.
 */
public final class Prequest extends Request {
  Prequest() {}

  /** Starts the transfer ({@code MPI_Start}). */
  public void start() throws MPIException {
    Requests.start(this);
  }

  /** Starts each request that is not Java's null ({@code MPI_Startall}). */
  public static void startAll(Prequest[] requests) throws MPIException {
    Requests.startAll(Errors.require(requests, "requests"));
  }
}
