package mpi4j.internal;

/** Makes the calls whose datatype is of objects or records, as other calls on their bytes. */
public interface ObjectCalls {
  /**
   * What a blocking call has found.
   *
   * @param source the sender
   * @param tag the message's tag
   * @param bytes its length, or the position behind packed data
   */
  record Outcome(int source, int tag, long bytes) {
    /** Makes them in place of statuses. */
    public static final StatusFactory<Outcome> FACTORY =
        new StatusFactory<>() {
          @Override
          public Outcome create(
              int source,
              int tag,
              long bytes,
              boolean cancelled,
              int index,
              Datatype type,
              int count) {
            return new Outcome(source, tag, bytes);
          }
        };

    /** Returns the outcome of a call without a message. */
    public static Outcome of(long bytes) {
      return new Outcome(Numbering.ANY_SOURCE, Numbering.ANY_TAG, bytes);
    }
  }

  /** As {@link Call#run()}. */
  Outcome run(Call call);

  /** As {@link Call#start}. */
  void start(Call call, Request request);

  /** As {@link Call#check}. */
  void check(Call call);

  /** Returns the number of objects in a message of this length, or -1 if it cannot hold any. */
  int count(long bytes);
}
