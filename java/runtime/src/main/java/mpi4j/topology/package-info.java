/** Where the ranks of a communicator run. It works with either API. */
package mpi4j.topology;
