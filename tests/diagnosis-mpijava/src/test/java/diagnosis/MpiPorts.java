package diagnosis;

import mpi4j.support.Job;

/** The TCP ports that the MPI library is told to listen on, to tell its sockets from mpi4j's. */
final class MpiPorts {
  static final int FIRST = 20_000;
  static final int LAST = 20_099;

  private MpiPorts() {}

  static Job confine(Job job) {
    return job.environment("OMPI_MCA_btl_tcp_port_min_v4", "" + FIRST)
        .environment("OMPI_MCA_btl_tcp_port_min_v6", "" + FIRST)
        .environment("UCX_TCP_PORT_RANGE", FIRST + "-" + LAST)
        .environment("FI_TCP_PORT_LOW_RANGE", "" + FIRST)
        .environment("FI_TCP_PORT_HIGH_RANGE", "" + LAST);
  }
}
