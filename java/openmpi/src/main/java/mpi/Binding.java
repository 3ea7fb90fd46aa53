package mpi;

import java.util.List;
import mpi4j.Api;
import mpi4j.Communicator;

/** Tells the runtime of this API. Their numberings are the same. */
final class Binding extends Api {
  @Override
  public boolean isMpiJava() {
    return false;
  }

  @Override
  public RuntimeException exception(int errorClass, String message, Throwable cause) {
    // Programs know these three by their exact words, and by their having no class.
    for (String state :
        List.of("MPI is not initialized.", "MPI is already initialized.", "MPI is finalized.")) {
      if (message.endsWith(state)) {
        return new MPIException(state);
      }
    }
    return new MPIException(errorClass, message, cause);
  }

  @Override
  public Communicator intracommunicator(long handle) {
    return new Intracomm(handle);
  }
}
