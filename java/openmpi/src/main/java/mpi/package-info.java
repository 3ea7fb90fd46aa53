/**
 * Open MPI's Java API.
 *
 * <p>A buffer is a flat array of primitives or a {@code java.nio} buffer. Its data start at index
 * 0, whatever its position, limit and byte order are; {@link mpi.MPI#slice(double[], int)} moves
 * the start. A count is in items of the datatype. Arguments that a rank's part in a call does not
 * use may be null.
 */
package mpi;
