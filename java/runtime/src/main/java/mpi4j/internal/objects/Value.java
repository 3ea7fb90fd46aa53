package mpi4j.internal.objects;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/**
 * Marks the one object of a message as the value of a typed call, which may be or hold plain
 * records that are not serializable. The receiver gets the value itself.
 */
public record Value(Object value) {
  /** Returns the array from which a value is sent, as one object. */
  public static Object[] of(Object value) {
    return new Object[] {new Value(value)};
  }

  /**
   * Returns whether an object is a list that may arrive as an {@code ArrayList}: it is one, or of a
   * class of the JDK that no program can name.
   */
  static boolean isOrdinaryList(Object object) {
    if (!(object instanceof List)) {
      return false;
    }
    Class<?> type = object.getClass();
    return type == ArrayList.class
        || type.getClassLoader() == null && !Modifier.isPublic(type.getModifiers());
  }
}
