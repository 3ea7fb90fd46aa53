package mpi;

import mpi4j.internal.Communicators;

/** A communicator between two groups. Sources and destinations are ranks of the remote one. */
public class Intercomm extends Comm {
  Intercomm(long handle) {
    super(handle);
  }

  @Override
  public Object clone() throws MPIException {
    return new Intercomm(Communicators.duplicate(handle));
  }

  /** Returns the size of the remote group ({@code MPI_Comm_remote_size}). */
  public int Remote_size() throws MPIException {
    return Communicators.remoteSize(handle);
  }

  /** Returns the remote group ({@code MPI_Comm_remote_group}). */
  public Group Remote_group() throws MPIException {
    return new Group(Communicators.remoteGroup(handle));
  }

  /** Returns both groups as one, with the {@code high} one last ({@code MPI_Intercomm_merge}). */
  public Intracomm Merge(boolean high) throws MPIException {
    return new Intracomm(Communicators.merge(handle, high));
  }
}
