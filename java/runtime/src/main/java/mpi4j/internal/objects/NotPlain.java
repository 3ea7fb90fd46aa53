package mpi4j.internal.objects;

/** Ends the writing or reading of a plain stream, so that Java serialization does it instead. */
final class NotPlain extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final NotPlain INSTANCE = new NotPlain();

  private NotPlain() {
    super(null, null, false, false);
  }

  static void unless(boolean condition) {
    if (!condition) {
      throw INSTANCE;
    }
  }
}
