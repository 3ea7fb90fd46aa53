package mpi;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import mpi4j.internal.Errors;
import mpi4j.internal.Lifecycle;
import mpi4j.internal.objects.Snapshot;

/**
 * The name and the attributes of a communicator, datatype or window. Errors follow the handler of
 * the handle {@code owner}.
 */
final class Attributes {
  /** Keys below this are predefined. */
  private static final int FIRST_KEYVAL = 16;

  private static final AtomicInteger NEXT_KEYVAL = new AtomicInteger(FIRST_KEYVAL);

  /** The class whose objects each live key is for. */
  private static final Map<Integer, Class<?>> KINDS = new ConcurrentHashMap<>();

  private final Class<?> kind;
  private final Map<Integer, Snapshot> values = new ConcurrentHashMap<>();
  private volatile String name;

  Attributes(Class<?> kind, String name) {
    this.kind = kind;
    this.name = name;
  }

  static int createKeyval(Class<?> kind) {
    Lifecycle.ensureRunning();
    int keyval = NEXT_KEYVAL.getAndIncrement();
    KINDS.put(keyval, kind);
    return keyval;
  }

  static void freeKeyval(Class<?> kind, int keyval) {
    Lifecycle.ensureRunning();
    if (!KINDS.remove(keyval, kind)) {
      throw Errors.raise(MPI.ERR_KEYVAL, unknown(kind, keyval));
    }
  }

  String name() {
    return name;
  }

  /** Keeps as much of the name as MPI would. */
  void rename(String name) {
    int length = Math.min(Errors.require(name, "name").length(), MPI.MAX_OBJECT_NAME - 1);
    this.name = name.substring(0, length);
  }

  void set(long owner, int keyval, Object value) {
    values.put(check(owner, keyval), new Snapshot(owner, value));
  }

  Object get(long owner, int keyval) {
    Snapshot snapshot = values.get(check(owner, keyval));
    return snapshot == null ? null : snapshot.restore(owner);
  }

  void delete(long owner, int keyval) {
    values.remove(check(owner, keyval));
  }

  /** Gives a duplicate the attributes, but not the name. */
  void copyTo(Attributes duplicate) {
    duplicate.values.putAll(values);
  }

  /** A freed key lasts on the objects that have a value under it. */
  private int check(long owner, int keyval) {
    if (KINDS.get(keyval) != kind && !values.containsKey(keyval)) {
      throw Errors.raise(owner, MPI.ERR_KEYVAL, unknown(kind, keyval), null);
    }
    return keyval;
  }

  private static String unknown(Class<?> kind, int keyval) {
    return keyval + " is not a live key from " + kind.getSimpleName() + ".createKeyval";
  }
}
