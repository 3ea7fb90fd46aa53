package mpi4j.internal;

/**
 * Makes an API's {@code Status}, so that a receive allocates nothing else.
 *
 * @param <S> the status class
 */
public interface StatusFactory<S> {
  /** Makes nulls, for calls that return no status. */
  StatusFactory<Object> NONE =
      new StatusFactory<>() {
        private final Object[] none = {};

        @Override
        public Object create(
            int source,
            int tag,
            long bytes,
            boolean cancelled,
            int index,
            Datatype type,
            int count) {
          return null;
        }

        @Override
        public Object[] newArray(int length) {
          return none;
        }
      };

  /**
   * Returns a status. {@code index} is a request's position in an array, or {@link
   * Numbering#UNDEFINED}. {@code type} and {@code count} are those of a receive, or null and 0.
   */
  S create(int source, int tag, long bytes, boolean cancelled, int index, Datatype type, int count);

  /** Returns an array for statuses. Those that are null are not stored in it. */
  default S[] newArray(int length) {
    throw new UnsupportedOperationException("this status is for single calls");
  }

  /** Returns the status of no message. */
  default S empty() {
    return create(Numbering.ANY_SOURCE, Numbering.ANY_TAG, 0, false, Numbering.UNDEFINED, null, 0);
  }
}
