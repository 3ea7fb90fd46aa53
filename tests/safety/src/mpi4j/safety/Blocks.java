package mpi4j.safety;

import mpi.Datatype;

/** A side with a count and a displacement for each rank. */
record Blocks(Object buffer, int[] counts, int[] starts, Datatype type) {}
