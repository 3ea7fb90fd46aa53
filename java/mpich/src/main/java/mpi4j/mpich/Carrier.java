package mpi4j.mpich;

import mpi4j.internal.loader.EmbeddedMpich;

/**
 * Makes the JVM resolve this module, which no other requires, whenever it is on the module path.
 */
public final class Carrier implements EmbeddedMpich.Carrier {}
