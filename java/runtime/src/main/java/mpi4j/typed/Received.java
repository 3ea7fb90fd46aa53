package mpi4j.typed;

/**
 * A value with its envelope.
 *
 * @param value what was sent
 * @param source the sender's rank
 * @param tag the message's tag
 * @param <T> the value's type
 */
public record Received<T>(T value, int source, int tag) {}
