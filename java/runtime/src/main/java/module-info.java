/** The runtime under both of mpi4j's APIs. Programs use package {@code mpi}, and those exported. */
@SuppressWarnings("module") // The modules named below are built on this one, and so after it.
module mpi4j.runtime {
  requires java.management;
  requires static jdk.jfr;

  exports mpi4j;
  exports mpi4j.pool;
  exports mpi4j.topology;
  exports mpi4j.typed;
  exports mpi4j.internal to
      mpi4j.mpijava,
      mpi4j.openmpi,
      mpi4j.junit,
      mpi4j.grid;
  exports mpi4j.internal.loader to
      mpi4j.mpijava,
      mpi4j.openmpi,
      mpi4j.junit,
      mpi4j.mpich;
  exports mpi4j.internal.launch to
      mpi4j.junit;
  exports mpi4j.internal.objects to
      mpi4j.mpijava,
      mpi4j.openmpi;
  exports mpi4j.internal.records to
      mpi4j.openmpi;
  exports mpi4j.internal.testing to
      mpi4j.junit;

  uses mpi4j.internal.loader.EmbeddedMpich.Carrier;
}
