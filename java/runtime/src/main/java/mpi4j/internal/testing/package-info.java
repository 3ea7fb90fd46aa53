/** What a test harness needs, and no program does. */
package mpi4j.internal.testing;
