/**
 * The mpiJava 1.2 and MPJ Express API.
 *
 * <p>A buffer is a flat array of the datatype's base type, or a {@code java.nio} buffer. An offset
 * is an index into it, and a count is in items of the datatype. Displacements of collectives are in
 * extents of the datatype, from the offset on.
 */
package mpi;
