package mpi4j.internal.objects;

import java.io.ObjectStreamClass;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.HashMap;
import mpi4j.internal.Jdk;

/** The private fields of the JDK that plain streams need. Where one is missing, they give up. */
final class PrivateFields {
  private static final Field CONSTRUCTOR = field(ObjectStreamClass.class, "cons");
  private static final Field LOAD_FACTOR = field(HashMap.class, "loadFactor");
  private static final Field THRESHOLD = field(HashMap.class, "threshold");
  private static final Field TABLE = field(HashMap.class, "table");

  private PrivateFields() {}

  /** Returns what deserialization makes a class's objects with, or null. */
  static Constructor<?> constructor(ObjectStreamClass description) throws IllegalAccessException {
    return CONSTRUCTOR == null ? null : (Constructor<?>) CONSTRUCTOR.get(description);
  }

  static boolean showsHashMaps() {
    return LOAD_FACTOR != null && THRESHOLD != null && TABLE != null;
  }

  static float loadFactor(HashMap<?, ?> map) throws IllegalAccessException {
    return LOAD_FACTOR.getFloat(map);
  }

  static int threshold(HashMap<?, ?> map) throws IllegalAccessException {
    return THRESHOLD.getInt(map);
  }

  /** Returns null for a map that has never had an entry. */
  static Object[] table(HashMap<?, ?> map) throws IllegalAccessException {
    return (Object[]) TABLE.get(map);
  }

  private static Field field(Class<?> owner, String name) {
    try {
      return Jdk.field(owner.getName(), name);
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }
}
