/** Plain records as the memory of C structs. */
package mpi4j.internal.records;
