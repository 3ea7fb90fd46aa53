/** The API of Open MPI's Java bindings. */
module mpi4j.openmpi {
  requires transitive mpi4j.runtime;

  exports mpi;

  // The runtime makes the API's Binding.
  opens mpi to
      mpi4j.runtime;
}
