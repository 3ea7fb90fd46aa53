/**
 * The commands of the distribution. Each reads its own options into a {@code Launch}, which starts
 * the ranks with the machine's MPI launcher. Nothing here is an API for programs.
 */
package mpi4j.launcher;
