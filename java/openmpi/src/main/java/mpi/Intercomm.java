package mpi;

import mpi4j.internal.Communicators;
import mpi4j.internal.Processes;

/** A communicator between two groups. Sources and destinations are ranks of the remote one. */
public final class Intercomm extends Comm {
  Intercomm(long handle) {
    super(handle);
  }

  @Override
  Comm wrap(long duplicate) {
    return new Intercomm(duplicate);
  }

  @Override
  public Intercomm dup() throws MPIException {
    return (Intercomm) super.dup();
  }

  @Override
  public Intercomm dupWithInfo(Info info) throws MPIException {
    return (Intercomm) super.dupWithInfo(info);
  }

  @Override
  public Intercomm iDup() throws MPIException {
    return (Intercomm) super.iDup();
  }

  @Override
  public Intercomm clone() {
    return dup();
  }

  /**
   * Returns the communicator to the ranks that spawned this one. If there are none it {@link
   * #isNull} ({@code MPI_Comm_get_parent}).
   */
  public static Intercomm getParent() throws MPIException {
    return new Intercomm(Processes.parent());
  }

  /** Returns the size of the remote group ({@code MPI_Comm_remote_size}). */
  public int getRemoteSize() throws MPIException {
    return Communicators.remoteSize(handle);
  }

  /** Returns the remote group ({@code MPI_Comm_remote_group}). */
  public Group getRemoteGroup() throws MPIException {
    return new Group(Communicators.remoteGroup(handle));
  }

  /** Returns both groups as one, with the {@code high} one last ({@code MPI_Intercomm_merge}). */
  public Intracomm merge(boolean high) throws MPIException {
    return new Intracomm(Communicators.merge(handle, high));
  }
}
