package mpi4j.safety;

import mpi.Datatype;
import mpi.MPI;

/** The sending or the receiving side of a call. */
record Side(Object buffer, int count, Datatype type) {
  static Side ints(Object buffer, int count) {
    return new Side(buffer, count, MPI.INT);
  }
}
