package mpi4j.internal.objects;

import java.io.Serializable;
import java.util.List;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.records.RecordLayout;

/**
 * Finds ranks that give one collective records of different classes. Its type parameter is erased,
 * so they would otherwise get lists that fail where they are used.
 */
final class RecordClasses {
  private RecordClasses() {}

  /** Returns the class of a plain record, or that which all in an array or a list have, or null. */
  static Class<?> of(Object value) {
    RawRecords raw = RawRecords.of(value);
    return raw == null ? null : raw.layout().type();
  }

  /** Throws if a value is of other records than this rank's own, which may be null. */
  static void ensureAlike(ObjectExchange exchange, Class<?> own, Object arrived, int source) {
    Object first = arrived instanceof List<?> list && !list.isEmpty() ? list.get(0) : arrived;
    if (own == null || own.isInstance(first)) {
      return;
    }
    Class<?> other = of(arrived);
    if (other != null && other != own && !shareAnInterface(own, other)) {
      throw exchange.refusal(
          ErrorClass.TYPE,
          "the ranks' record classes differ: this one has "
              + RecordLayout.of(own).description()
              + ", but rank "
              + source
              + " gives "
              + RecordLayout.of(other).description());
    }
  }

  private static boolean shareAnInterface(Class<?> one, Class<?> other) {
    for (Class<?> face : one.getInterfaces()) {
      boolean counts = face != Serializable.class && face != Comparable.class;
      if (counts && face.isAssignableFrom(other) || shareAnInterface(face, other)) {
        return true;
      }
    }
    return false;
  }
}
