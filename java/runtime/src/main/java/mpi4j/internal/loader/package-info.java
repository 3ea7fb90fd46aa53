/** Finds MPI and its launchers, and loads the native libraries. */
package mpi4j.internal.loader;
