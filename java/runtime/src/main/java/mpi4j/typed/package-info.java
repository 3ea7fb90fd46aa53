/** Calls that take and return values, on a communicator of either API. */
package mpi4j.typed;
