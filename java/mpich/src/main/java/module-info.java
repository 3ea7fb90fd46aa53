/** The files of an MPICH, which the runtime unpacks on a machine that has no MPI. */
module mpi4j.mpich {
  requires mpi4j.runtime;

  provides mpi4j.internal.loader.EmbeddedMpich.Carrier with
      mpi4j.mpich.Carrier;
}
