/** Keeps the lines that ranks print to standard output and error whole. */
package mpi4j.internal.output;
