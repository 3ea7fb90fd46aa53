package mpi4j.internal;

/**
 * A message that a matching probe has taken, so that it can be received only by its handle.
 *
 * @param source its sender
 * @param tag its tag
 * @param bytes its length
 * @param handle its handle, unless it is from {@code PROC_NULL}
 */
public record Message(int source, int tag, long bytes, long handle) {
  /** {@code MPI_Mprobe}, or {@code MPI_Improbe}, which returns null if there is none. */
  public static Message probe(long comm, int source, int tag, boolean blocks) {
    Call call = Call.of(Operation.MPROBE, comm).from(source, tag);
    StatusFactory<Message> factory =
        new StatusFactory<>() {
          @Override
          public Message create(
              int sender,
              int matched,
              long bytes,
              boolean cancelled,
              int index,
              Datatype type,
              int count) {
            return new Message(sender, matched, bytes, call.message());
          }
        };
    return blocks ? call.run(factory) : call.test(factory);
  }

  /** Returns it as an API's status. */
  public <S> S status(StatusFactory<S> factory) {
    return factory.create(source, tag, bytes, false, Numbering.UNDEFINED, null, 0);
  }

  /** Begins its receive. */
  public Call receive(Object buf, long count, Datatype type) {
    return Call.of(Operation.RECV, handle == Handles.NULL ? Handles.SELF : handle)
        .receive(buf, 0, count, type)
        .from(source, tag)
        .at(bytes);
  }
}
