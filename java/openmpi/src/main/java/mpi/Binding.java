package mpi;

import mpi4j.Communicator;
import mpi4j.internal.Api;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.ObjectCalls;
import mpi4j.internal.objects.ObjectDispatch;

/** Tells the runtime of this API. Their numberings are the same. */
final class Binding extends Api {
  @Override
  public boolean isMpiJava() {
    return false;
  }

  @Override
  public RuntimeException exception(int errorClass, String call, String message, Throwable cause) {
    // Programs know that MPI has not started, or has ended, by exact words and by the lack of a
    // class.
    return errorClass == ErrorClass.STATE
        ? new MPIException(message)
        : new MPIException(errorClass, named(call, message), cause);
  }

  @Override
  protected ObjectCalls objectCalls() {
    return new ObjectDispatch();
  }

  @Override
  public Communicator intracommunicator(long handle) {
    return new Intracomm(handle);
  }
}
