/**
 * A pool of tasks over the ranks of a communicator.
 *
 * <p>On rank 0 the {@code Dispatcher} queues tasks and sends them in batches, each to a rank with a
 * free thread. There a {@code Worker} runs the batch and replies. Rank 0's own worker gets the same
 * messages, through memory.
 */
package mpi4j.pool;
