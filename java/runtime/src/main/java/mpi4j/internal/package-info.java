/** Describes calls to the engine, and keeps alive what they use. It may change with any release. */
package mpi4j.internal;
