package mpi4j.internal;

import java.util.HashMap;
import java.util.Map;

/**
 * The numbers on which the engine and the runtime must agree, by the engine's names. Those that a
 * program may use without loading a library stand in the runtime too, where a test compares them.
 */
public final class Constants {
  static {
    Bridge.bind(Constants.class);
  }

  private static final Map<String, Long> ALL = new HashMap<>();

  static {
    String[] names = names().split(" ");
    long[] values = values();
    for (int i = 0; i < names.length; i++) {
      ALL.put(names[i], values[i]);
    }
  }

  private Constants() {}

  /** Returns a constant. */
  public static long get(String name) {
    Long value = ALL.get(name);
    if (value == null) {
      throw new IllegalArgumentException("the engine has no constant " + name);
    }
    return value;
  }

  static int small(String name) {
    return Math.toIntExact(get(name));
  }

  /** Returns an offset in bytes as one in words. */
  static int word(String name) {
    return small(name) / Long.BYTES;
  }

  private static native String names();

  private static native long[] values();
}
