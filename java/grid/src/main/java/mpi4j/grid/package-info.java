/**
 * Looks values up by coordinates in a NetCDF variable that the ranks of a job share. It works with
 * either API, and starts at {@link mpi4j.grid.Grid#builder}.
 */
package mpi4j.grid;
