/** The API of mpiJava 1.2 and MPJ Express. */
module mpi4j.mpijava {
  requires transitive mpi4j.runtime;

  exports mpi;

  // The runtime makes the API's Binding.
  opens mpi to
      mpi4j.runtime;
}
