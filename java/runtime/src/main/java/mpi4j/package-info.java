/** What programs may use with either of mpi4j's APIs, which are both package {@code mpi}. */
package mpi4j;
