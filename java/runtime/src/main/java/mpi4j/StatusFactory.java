package mpi4j;

/**
 * Makes an API's {@code Status}, so that a receive allocates nothing else.
 *
 * @param <S> the status class
 */
public interface StatusFactory<S> {
  /** Makes nulls, for calls that return no status. */
  StatusFactory<Object> NONE =
      new StatusFactory<>() {
        @Override
        public Object create(
            int source, int tag, long bytes, boolean cancelled, int index, Type type, int count) {
          return null;
        }

        @Override
        public Object[] newArray(int length) {
          return new Object[length];
        }
      };

  /**
   * Returns a status. {@code index} is a request's position in an array, or {@link
   * Numbering#UNDEFINED}. {@code type} and {@code count} are those of a receive, or null and 0.
   */
  S create(int source, int tag, long bytes, boolean cancelled, int index, Type type, int count);

  /** Returns an array for statuses. */
  S[] newArray(int length);

  /** Returns the status of no message. */
  default S empty() {
    return create(Numbering.ANY_SOURCE, Numbering.ANY_TAG, 0, false, Numbering.UNDEFINED, null, 0);
  }
}
