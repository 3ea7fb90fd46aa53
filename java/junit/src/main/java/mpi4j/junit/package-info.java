/**
 * JUnit tests on several ranks. Users need only {@link mpi4j.junit.MpiTest}.
 *
 * <p>{@link mpi4j.junit.MpiEngine} takes such tests over from Jupiter, so that none of their code,
 * not even a static initializer, runs outside a rank. Each rank runs them in a Jupiter of its own
 * ({@code RankRun}) and stops at every event until all ranks have reached it. {@code Report} makes
 * one result of their events. The ranks meet in a {@code Supervisor} that has started them, or,
 * under a launcher, over MPI ({@code InPlace}).
 */
package mpi4j.junit;
