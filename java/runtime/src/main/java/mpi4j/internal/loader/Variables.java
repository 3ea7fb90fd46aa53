package mpi4j.internal.loader;

/** The environment, in which an empty variable counts as unset. */
public final class Variables {
  private Variables() {}

  /** Returns the value of the first of these that is set, or null. */
  public static String first(String... names) {
    for (String name : names) {
      String value = System.getenv(name);
      if (value != null && !value.isEmpty()) {
        return value;
      }
    }
    return null;
  }
}
