/** Starting a job: the command of the MPI launcher, and the script of each rank. */
package mpi4j.internal.launch;
