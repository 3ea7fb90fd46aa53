/** A program on the module path. */
module example {
  requires mpi4j.openmpi;
}
