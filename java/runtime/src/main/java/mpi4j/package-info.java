/**
 * The runtime under both of mpi4j's APIs: the loader, the native declarations and object messages.
 *
 * <p>Its classes are public so that package {@code mpi} can reach them. Programs use that package,
 * and these may change with any release.
 */
package mpi4j;
